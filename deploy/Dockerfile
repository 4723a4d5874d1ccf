# From the top of the repository: docker build --file deploy/Dockerfile --tag pith .

FROM rust:1.96-bookworm AS build
RUN rustup target add wasm32-unknown-unknown
WORKDIR /src
COPY . .
RUN cargo build --locked --release --package pith

FROM debian:12-slim
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates curl \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --home-dir /var/lib/pith --shell /usr/sbin/nologin pith \
    && install -d -o pith -g pith -m 750 /var/lib/pith
COPY --from=build /src/target/release/pith /usr/local/bin/pith
COPY LICENSE /usr/share/doc/pith/copyright
COPY NOTICE /usr/share/doc/pith/

ENV PITH_LISTEN=0.0.0.0:3000 PITH_DATA_DIR=/var/lib/pith
USER 10001:10001
WORKDIR /var/lib/pith
# The click journal is here even on PostgreSQL, so it must outlive the container.
VOLUME /var/lib/pith
EXPOSE 3000
HEALTHCHECK --start-period=1m CMD ["curl", "--fail", "--silent", "http://127.0.0.1:3000/api/ready"]
ENTRYPOINT ["pith"]
CMD ["serve"]
