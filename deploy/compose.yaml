# PostgreSQL, one web process and two workers. docs/install.md says how to start them.
name: secrev

x-environment: &environment
  DATABASE_URL: postgres://secrev:${POSTGRES_PASSWORD:?make one with openssl rand -hex 24}@database/secrev?sslmode=disable

x-settings: &settings
  type: bind
  source: ${SECREV_SETTINGS_DIR:-/srv/secrev}
  target: /etc/secrev
  read_only: true
  bind:
    create_host_path: false

x-secrevd: &secrevd
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  # A worker that the others took for dead exits, and must come back.
  restart: unless-stopped
  init: true
  stop_grace_period: 90s
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  networks: [default, store]
  depends_on:
    database:
      condition: service_healthy

x-worker: &worker
  <<: *secrevd
  environment:
    <<: *environment
    SECREV_ROLE: worker

services:
  database:
    image: postgres:17-bookworm
    restart: unless-stopped
    security_opt: ["no-new-privileges:true"]
    environment:
      POSTGRES_USER: secrev
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?make one with openssl rand -hex 24}
    networks: [store]
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, since the server that first makes the database listens only on its socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=secrev]
      interval: 5s
      retries: 12

  web:
    <<: *secrevd
    environment:
      <<: *environment
      SECREV_ROLE: web
    ports: ["127.0.0.1:8080:8080"]
    volumes: [*settings, "web:/var/lib/secrev"]

  # Each worker needs a volume of its own, so add one by name, and not with --scale.
  worker-1:
    <<: *worker
    volumes: [*settings, "worker-1:/var/lib/secrev"]

  worker-2:
    <<: *worker
    volumes: [*settings, "worker-2:/var/lib/secrev"]

networks:
  store:
    internal: true

volumes:
  database:
  web:
  worker-1:
  worker-2:
