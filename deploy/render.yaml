# A Render blueprint. Put your own image in both services; the release workflow then
# deploys each new one by its digest. Temporal is outside it: Temporal Cloud, or your own cluster.
databases:
  - name: inquest
    plan: basic-1gb
    postgresMajorVersion: "17"
    ipAllowList: [] # nothing outside Render's private network

services:
  - type: web
    name: inquest-api
    plan: standard
    runtime: image
    image: {url: YOUR-IMAGE}
    preDeployCommand: inquest migrate
    dockerCommand: inquest serve --auth --listen 0.0.0.0:10000
    healthCheckPath: /readyz
    envVars:
      - {key: INQUEST_DATABASE_URL, fromDatabase: {name: inquest, property: connectionString}}
      - {key: INQUEST_ENCRYPTION_KEY, generateValue: true}
      - {key: INQUEST_PUBLIC_URL, sync: false}
      - {key: TEMPORAL_ADDRESS, sync: false}
      - {key: TEMPORAL_NAMESPACE, sync: false}
      - {key: TEMPORAL_API_KEY, sync: false}

  - type: worker
    name: inquest-worker
    plan: standard
    runtime: image
    image: {url: YOUR-IMAGE}
    preDeployCommand: inquest migrate # whichever service is deployed first
    dockerCommand: inquest worker
    envVars:
      - {key: INQUEST_DATABASE_URL, fromDatabase: {name: inquest, property: connectionString}}
      - {key: INQUEST_ENCRYPTION_KEY, fromService: {type: web, name: inquest-api, envVarKey: INQUEST_ENCRYPTION_KEY}}
      - {key: INQUEST_PUBLIC_URL, fromService: {type: web, name: inquest-api, envVarKey: INQUEST_PUBLIC_URL}}
      - {key: TEMPORAL_ADDRESS, fromService: {type: web, name: inquest-api, envVarKey: TEMPORAL_ADDRESS}}
      - {key: TEMPORAL_NAMESPACE, fromService: {type: web, name: inquest-api, envVarKey: TEMPORAL_NAMESPACE}}
      - {key: TEMPORAL_API_KEY, fromService: {type: web, name: inquest-api, envVarKey: TEMPORAL_API_KEY}}
