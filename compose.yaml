# Coppice on several processes, behind TLS. See docs/scaling.md.
name: coppice

services:
  app:
    build: .
    init: true
    restart: unless-stopped
    deploy:
      replicas: ${COPPICE_REPLICAS:-2}
    env_file: .env
    environment:
      # Where the volume is. A folder that .env names is the host's, and would be lost with the container.
      COPPICE_DATA_DIR: /data
      # What is set here overrides env_file, so each of these is only a default.
      COPPICE_PUBLIC_URL: ${COPPICE_PUBLIC_URL:-https://${COPPICE_DOMAIN}}
      COPPICE_TRUSTED_PROXIES: ${COPPICE_TRUSTED_PROXIES:-1}
      COPPICE_LOG_FORMAT: ${COPPICE_LOG_FORMAT:-json}
      COPPICE_LOG_LEVEL: ${COPPICE_LOG_LEVEL:-info}
      COPPICE_SHUTDOWN_GRACE_SECONDS: ${COPPICE_SHUTDOWN_GRACE_SECONDS:-45}
      DATABASE_URL: ${DATABASE_URL:-postgres://coppice:${POSTGRES_PASSWORD}@postgres/coppice}
      REDIS_URL: ${REDIS_URL:-redis://redis:6379/0}
    # The grace, and then 15 seconds to save what is still running. Compose adds the two.
    stop_grace_period: ${COPPICE_SHUTDOWN_GRACE_SECONDS:-45}s15s
    volumes:
      - data:/data
    depends_on:
      postgres:
        condition: service_healthy
      redis:
        condition: service_started

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: coppice
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, because the server that sets up a new database listens only on its socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, coppice]
      interval: 3s
      retries: 20

  redis:
    image: redis:7
    restart: unless-stopped
    # It only passes messages on, so there is nothing to save.
    command: [redis-server, --save, ""]

  proxy:
    image: caddy:2
    restart: unless-stopped
    environment:
      COPPICE_DOMAIN: ${COPPICE_DOMAIN:?Set COPPICE_DOMAIN in .env}
    ports:
      - "80:80"
      - "443:443"
    volumes:
      - ./deploy/Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data
    depends_on:
      - app

volumes:
  certificates:
  data:
  postgres:
