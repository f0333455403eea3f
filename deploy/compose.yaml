# Untested: see docs/operations.md. Run: POSTGRES_PASSWORD=… docker compose -f deploy/compose.yaml up
services:
  countersign:
    build: { context: .., dockerfile: deploy/Dockerfile }
    environment:
      COUNTERSIGN_DATABASE_URL: postgres://countersign:${POSTGRES_PASSWORD:?choose a password of letters and digits}@database/countersign
      COUNTERSIGN_PUBLIC_URL: ${COUNTERSIGN_PUBLIC_URL:-http://localhost:8080}
      # A proxy on the host arrives from the bridge's gateway, whose address the log names.
      COUNTERSIGN_TRUSTED_PROXY: ${COUNTERSIGN_TRUSTED_PROXY:-}
      COUNTERSIGN_SMTP_URL: ${COUNTERSIGN_SMTP_URL:-}
      COUNTERSIGN_MAIL_FROM: ${COUNTERSIGN_MAIL_FROM:-}
    ports: ["127.0.0.1:8080:8080"]
    volumes: ["indexes:/var/lib/countersign"]
    depends_on:
      database: { condition: service_healthy }
    restart: unless-stopped

  database:
    image: postgres:15
    environment:
      POSTGRES_USER: countersign
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username countersign
      interval: 2s
      retries: 30
    restart: unless-stopped

volumes:
  indexes:
  database:
