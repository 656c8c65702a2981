# Inquest for a team, on one machine. Put POSTGRES_PASSWORD in a file named .env, then:
#
#   docker compose up -d --build
#   docker compose run --rm api admin setup --org acme --project shop
#
# Any other variable in .env reaches Inquest too. docs/operations.md has the rest.
name: inquest

x-inquest: &inquest
  build: {context: ., dockerfile: deploy/Dockerfile}
  entrypoint: [inquest]
  env_file: [{path: .env, required: false}]
  environment:
    INQUEST_DATABASE_URL: postgres://inquest@postgres/inquest
    PGPASSWORD: ${POSTGRES_PASSWORD:?put one in .env}
    TEMPORAL_ADDRESS: temporal:7233
  read_only: true
  volumes: [/tmp]
  stop_grace_period: 30s

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: inquest
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?put one in .env}
    command: [postgres, -c, max_connections=200]
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, inquest]
      interval: 2s
      retries: 60

  temporal:
    image: temporalio/auto-setup:1.29.1
    restart: unless-stopped
    depends_on: {postgres: {condition: service_healthy}}
    environment:
      DB: postgres12
      DB_PORT: "5432"
      POSTGRES_SEEDS: postgres
      POSTGRES_USER: inquest
      POSTGRES_PWD: ${POSTGRES_PASSWORD:?put one in .env}
      DEFAULT_NAMESPACE_RETENTION: 9600h # its histories are the audit trail
      SKIP_ADD_CUSTOM_SEARCH_ATTRIBUTES: "true"
    # Temporal and its UI see every org, and ask for no credential.
    ports: ["127.0.0.1:7233:7233"]
    healthcheck:
      test: [CMD, temporal, operator, namespace, describe, --address, "temporal:7233", --namespace, default]
      interval: 3s
      retries: 60

  temporal-ui:
    image: temporalio/ui:2.34.0
    restart: unless-stopped
    depends_on: {temporal: {condition: service_healthy}}
    environment: {TEMPORAL_ADDRESS: "temporal:7233"}
    ports: ["127.0.0.1:8233:8080"]

  migrate:
    <<: *inquest
    command: [migrate]
    depends_on: {postgres: {condition: service_healthy}, temporal: {condition: service_healthy}}

  api:
    <<: *inquest
    command: [serve, --auth, --listen, "0.0.0.0:8230"]
    restart: unless-stopped
    depends_on: {migrate: {condition: service_completed_successfully}}
    # It speaks plain HTTP: put a proxy with TLS in front.
    ports: ["127.0.0.1:8230:8230"]

  worker:
    <<: *inquest
    command: [worker]
    restart: unless-stopped
    depends_on: {migrate: {condition: service_completed_successfully}}

volumes:
  postgres:
