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

  # Creates Temporal's two databases, or brings them up to its version. It is safe to repeat.
  temporal-schema:
    image: &temporal-tools temporalio/admin-tools:1.30.1
    depends_on: {postgres: {condition: service_healthy}}
    environment:
      SQL_PLUGIN: postgres12
      SQL_HOST: postgres
      SQL_PORT: "5432"
      SQL_USER: inquest
      SQL_PASSWORD: ${POSTGRES_PASSWORD:?put one in .env}
    entrypoint: [sh, -ec]
    command:
      - |
        prepare() {
          temporal-sql-tool --database "$$1" create-database
          temporal-sql-tool --database "$$1" setup-schema --version 0.0
          temporal-sql-tool --database "$$1" update-schema --schema-dir "/etc/temporal/schema/postgresql/v12/$$2/versioned"
        }
        prepare temporal temporal
        prepare temporal_visibility visibility

  temporal:
    image: temporalio/server:1.30.1 # keep the tools' version the same, and go up one minor version at a time
    restart: unless-stopped
    depends_on: {temporal-schema: {condition: service_completed_successfully}}
    environment:
      DB: postgres12
      DB_PORT: "5432"
      POSTGRES_SEEDS: postgres
      POSTGRES_USER: inquest
      POSTGRES_PWD: ${POSTGRES_PASSWORD:?put one in .env}
      BIND_ON_IP: 0.0.0.0
      DYNAMIC_CONFIG_FILE_PATH: /etc/temporal/dynamic.yaml
    configs: [{source: temporal-dynamic, target: /etc/temporal/dynamic.yaml}]
    # Temporal and its UI see every org, and ask for no credential.
    ports: ["127.0.0.1:7233:7233"]
    healthcheck:
      test: [CMD, nc, -z, 127.0.0.1, "7233"]
      interval: 3s
      retries: 60

  # Creates the namespace if it is missing. Its histories are the audit trail, so they are kept for 400 days.
  temporal-namespace:
    image: *temporal-tools
    depends_on: {temporal: {condition: service_healthy}}
    environment: {TEMPORAL_ADDRESS: "temporal:7233"}
    entrypoint: [sh, -ec]
    command:
      - |
        for try in $$(seq 60); do
          temporal workflow count --namespace default && exit
          temporal operator namespace create --namespace default --retention 9600h || sleep 2
        done
        exit 1

  temporal-ui:
    image: temporalio/ui:2.34.0
    restart: unless-stopped
    depends_on: {temporal: {condition: service_healthy}}
    environment: {TEMPORAL_ADDRESS: "temporal:7233"}
    ports: ["127.0.0.1:8233:8080"]

  migrate:
    <<: *inquest
    command: [migrate]
    depends_on: {postgres: {condition: service_healthy}, temporal-namespace: {condition: service_completed_successfully}}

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

configs:
  temporal-dynamic: {content: "{}"} # the server needs this file, and its image has none

volumes:
  postgres:
