# Pith and PostgreSQL, on 127.0.0.1:3000 for a proxy on the host. docs/install.md has the commands.
name: pith

services:
  pith:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    # Its name on the Machines page, which would otherwise change with each container.
    hostname: pith
    environment:
      # The password is part of a URL, so keep it to letters and digits.
      DATABASE_URL: postgres://pith:${POSTGRES_PASSWORD:?set it to a long random string}@postgres/pith
      PITH_BASE_URL: ${PITH_BASE_URL:-http://127.0.0.1:3000}
      # A proxy on the host arrives from the network's gateway.
      PITH_TRUSTED_PROXIES: ${PITH_TRUSTED_PROXIES:-172.29.30.1}
    ports:
      - 127.0.0.1:3000:3000
    volumes:
      - journal:/var/lib/pith
    # For the order of stopping. Pith waits for its database by itself.
    depends_on:
      - postgres
    restart: unless-stopped
    # Pith can take 5 s for requests under way, and 5 s more to count its journal.
    stop_grace_period: 30s
    read_only: true
    tmpfs:
      - /tmp
    cap_drop:
      - ALL
    security_opt:
      - no-new-privileges:true

  postgres:
    image: postgres:18
    environment:
      POSTGRES_USER: pith
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it to a long random string}
    volumes:
      - database:/var/lib/postgresql
    shm_size: 256mb
    restart: unless-stopped

networks:
  default:
    ipam:
      config:
        - subnet: 172.29.30.0/24
          gateway: 172.29.30.1

volumes:
  journal:
  database:
