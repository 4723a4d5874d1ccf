#!/usr/bin/env bash
# Builds, runs, tests and measures Pith, installing what is missing.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"
# shellcheck source=scripts/tools.sh
source scripts/tools.sh

usage() {
  cat <<'END'
./x run [--postgres] [FLAGS]   build and start Pith; FLAGS go to `pith serve`
./x cluster [PORT]             start an example of HAProxy, three nodes, a primary, a replica and Valkey
./x build                      build target/release/pith
./x package [x86_64|aarch64]   make tarballs and .debs in target/package, for both or for one, and try each
./x check                      formatting and lints
./x test                       the lints, the suite on both databases and on shards, and the browser tests
./x test [--postgres] NAME...  only the tests with those names, such as stats::, on one database
./x fuzz-api [ARGS]            test the API against its OpenAPI document; ARGS go to `schemathesis run`
./x bench [PART...]            measure speed and memory; see docs/performance.md
END
}

# Starts a PostgreSQL that lasts as long as this script, and sets `postgres_url`.
start_postgres() {
  need_postgres
  postgres_folder=$1
  trap stop_postgres EXIT
  postgres_url=$(scripts/postgres.sh start "$@")
}

stop_postgres() {
  scripts/postgres.sh stop "$postgres_folder"
  if [[ $postgres_folder == "${scratch:-}" ]]; then rm -rf "$scratch"; fi
}

run() {
  need_rust
  cargo build --locked
  if [[ ${1:-} != --postgres ]]; then exec target/debug/pith serve "$@"; fi
  shift
  local folder=$PWD/data-postgres
  # Root's PostgreSQL runs as nobody, who may not be allowed in here.
  if ((EUID == 0)) && ! setpriv --reuid=nobody --regid=nogroup --clear-groups test -x "$PWD"; then folder=/var/lib/pith-postgres; fi
  echo "PostgreSQL keeps its data in $folder"
  start_postgres "$folder"
  DATABASE_URL=$postgres_url PITH_DATA_DIR=${PITH_DATA_DIR:-$folder/pith} target/debug/pith serve "$@" <&0 &
  local server=$!
  trap 'kill "$server" 2>/dev/null; wait "$server"; exit' INT TERM
  wait "$server"
}

cluster() {
  need_rust
  need_postgres
  need_from_conda valkey-server
  need_program haproxy haproxy
  cargo build --locked
  exec scripts/cluster.sh target/debug/pith "$@"
}

build() {
  need_rust
  cargo build --locked --release
}

package() {
  local architecture binary architectures=("$@")
  (($#)) || architectures=(x86_64 aarch64)
  need_rust
  need_program curl curl
  need_program openssl openssl
  rm -rf target/package
  for architecture in "${architectures[@]}"; do
    [[ $architecture =~ ^(x86_64|aarch64)$ ]] || fail "there are packages for x86_64 and aarch64"
    if [[ $architecture == "$(uname -m)" ]]; then
      build
      binary=target/release/pith
      EMULATOR=''
    else
      need_cross_compiler "$architecture"
      cargo build --locked --release --target "$architecture-unknown-linux-gnu"
      binary=target/$architecture-unknown-linux-gnu/release/pith
      EMULATOR="qemu-$architecture -L /usr/$architecture-linux-gnu"
    fi
    export EMULATOR
    scripts/package.sh "$binary" "$architecture"
    scripts/smoke.sh target/package/pith-*-linux-"$architecture".tar.gz
  done
  (cd target/package && sha256sum pith* >SHA256SUMS)
  printf '%s\n' target/package/*
}

# All but clippy.
check_source() {
  need_rust
  need_node
  need_from_conda shellcheck
  need_from_conda actionlint
  need_from_conda cargo-deny
  cargo fmt --all --check
  scripts/rust-version.sh
  shellcheck --external-sources x .ci/run scripts/*.sh deploy/*.sh deploy/debian/*
  actionlint
  scripts/dependencies.sh
  npx biome ci --error-on-warnings
  npx tsc
  npx tsx scripts/structure.ts
}

check() {
  check_source
  # This lints the wasm too, which server/build.rs builds.
  cargo clippy --locked --all-targets -- -D warnings
}

need_test_servers() {
  need_program openssl openssl
  need_program haproxy haproxy
  need_program pgbouncer pgbouncer
  need_program dnsmasq dnsmasq-base
  need_program nginx nginx-light
  need_program pebble pebble
  need_program pdftoppm poppler-utils
  need_program systemd-socket-activate systemd
  need_from_conda caddy
  need_from_conda valkey-server
  need_from_conda mailpit
  need_python_clients
  # Most tests wait on a server, so more can run at once than there are cores.
  export RUST_TEST_THREADS=${RUST_TEST_THREADS:-4}
}

start_test_postgres() {
  scratch=$(mktemp -d)
  # Each test logs in many times, and SCRAM is made to be slow. The servers that tests start for themselves
  # still ask for it. Autovacuum would go on visiting the hundreds of databases that tests leave behind.
  POSTGRES_AUTH=md5 start_postgres "$scratch" -c max_connections=500 -c autovacuum=off \
    -c fsync=off -c full_page_writes=off -c wal_level=minimal -c max_wal_senders=0
}

test_some() {
  need_rust
  need_test_servers
  if [[ $1 != --postgres ]]; then exec cargo test --locked --test suite -- "$@"; fi
  shift
  start_test_postgres
  PITH_TEST_POSTGRES=$postgres_url cargo test --locked --test suite -- --include-ignored --skip ::sqlite_ "$@"
}

test_all() {
  check_source
  need_test_servers
  need_program chromium chromium
  need_program firefox-esr firefox-esr
  need_program sqlite3 sqlite3
  echo "== Build, with clippy -D warnings"
  # Clippy compiles what it lints, so one build serves the lints, every pass of the suite and the browsers.
  RUSTC_WORKSPACE_WRAPPER=$(command -v clippy-driver)
  export RUSTC_WORKSPACE_WRAPPER CLIPPY_ARGS=-Dwarnings
  cargo test --locked --no-run
  start_test_postgres
  echo "== SQLite"
  cargo test --locked
  echo "== PostgreSQL"
  PITH_TEST_POSTGRES=$postgres_url cargo test --locked --test suite -- --include-ignored --skip ::sqlite_
  echo "== PostgreSQL with shards"
  # Those left out foretell the codes, to which placement adds a character.
  # These keep the cores busy, and a shard that is starved of them is taken to be away.
  RUST_TEST_THREADS=2 PITH_TEST_SHARDS=1 PITH_TEST_POSTGRES=$postgres_url cargo test --locked --test suite -- \
    addresses:: aliases:: campaigns::{changes,misprints,organising}:: company:: \
    controls::{history,limits,presses,schedule}:: creating:: deletion:: destinations:: editing:: exports:: idle:: \
    imports::{dumps,redirects,undoing}:: listing:: moderation:: paths:: products:: repeats:: shlink::{links,tags}:: \
    stats:: teams:: together:: users:: --skip unsharded_
  echo "== Chromium and Firefox"
  npx playwright test --config end2end
  if [[ -z ${SHLINK_OPENAPI:-} ]]; then
    echo "Skipped: the check against Shlink's specification. Set SHLINK_OPENAPI to the folder of its swagger.json." >&2
  fi
}

fuzz_api() {
  need_rust
  need_program ip iproute2
  need_program python3 python3
  python3 -c 'import ensurepip' 2>/dev/null || install_package python3-venv
  cargo build --locked
  exec scripts/schemathesis.sh target/debug/pith "$@"
}

bench() {
  build
  need_node
  need_postgres
  need_program nginx nginx-light
  need_program wrk wrk
  need_program h2load nghttp2-client
  need_program openssl openssl
  need_from_conda valkey-server
  need_program sqlite3 sqlite3
  npx tsx bench/main.ts "$@"
}

case ${1:-} in
  run | cluster | build | package | check | bench) "$@" ;;
  fuzz-api) fuzz_api "${@:2}" ;;
  test) if (($# > 1)); then test_some "${@:2}"; else test_all; fi ;;
  *)
    usage >&2
    exit 2
    ;;
esac
