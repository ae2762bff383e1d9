# docker compose up                  the first manager's link is in the log of `web`
# docker compose --profile gpu up    with a worker on the GPU as well
name: semblanza

x-semblanza: &semblanza
  build: .
  init: true
  restart: unless-stopped
  environment:
    DATABASE_URL_FILE: /secrets/database-url
    REDIS_URL_FILE: /secrets/redis-url
    SEMBLANZA_URL: ${SEMBLANZA_URL:-http://localhost:8000}
  env_file:
    - { path: .env, required: false }
  volumes:
    - data:/data
    - secrets:/secrets:ro
  depends_on:
    database: { condition: service_healthy }
    redis: { condition: service_healthy }

x-checks: &checks
  interval: 30s
  timeout: 20s
  start_period: 90s
  start_interval: 3s

services:
  secrets:
    build: .
    command: [make-secrets.sh, /secrets, "database:5432", "redis:6379"]
    volumes:
      - secrets:/secrets

  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: semblanza
      POSTGRES_PASSWORD_FILE: /secrets/postgres-password
    volumes:
      - database:/var/lib/postgresql/data
      - secrets:/secrets:ro
    depends_on:
      secrets: { condition: service_completed_successfully }
    healthcheck:
      <<: *checks
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, semblanza]

  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, /secrets/redis.conf]
    volumes:
      - secrets:/secrets:ro
    depends_on:
      secrets: { condition: service_completed_successfully }
    healthcheck:
      <<: *checks
      test: [CMD-SHELL, "REDISCLI_AUTH=$$(cat /secrets/redis-password) redis-cli ping | grep -q PONG"]

  web:
    <<: *semblanza
    command: [semblanza, serve, --no-workers, --host, 0.0.0.0, --port, "8000", --processes, "2"]
    ports:
      - ${SEMBLANZA_LISTEN:-127.0.0.1:8000}:8000
    healthcheck:
      <<: *checks
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/healthz')"]

  worker-short:
    <<: *semblanza
    command: [semblanza, worker, short]
    healthcheck:
      <<: *checks
      test: [CMD, semblanza, worker, short, --check]

  worker-training:
    <<: *semblanza
    command: [semblanza, worker, training]
    healthcheck:
      <<: *checks
      test: [CMD, semblanza, worker, training, --check]

  worker-gpu:
    <<: *semblanza
    profiles: [gpu]
    command: [semblanza, worker, gpu]
    healthcheck:
      <<: *checks
      test: [CMD, semblanza, worker, gpu, --check]
    deploy:
      resources:
        reservations:
          devices:
            - { driver: nvidia, count: 1, capabilities: [gpu] }

volumes:
  data:
  database:
  secrets:
