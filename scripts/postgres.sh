#!/usr/bin/env bash
# A private PostgreSQL on loopback, for ./x, the tests and the benchmarks.
#
#   postgres.sh start FOLDER [-c NAME=VALUE]...   prints its URL, which stays the same for the folder
#   postgres.sh follow FOLDER PRIMARY_FOLDER      the same, as a new streaming replica
#   postgres.sh promote FOLDER
#   postgres.sh stop FOLDER [MODE]                MODE is fast, or immediate for a crash
set -euo pipefail

action=$1 folder=$2
shift 2
cluster=$folder/cluster

# PostgreSQL refuses to run as root.
postgres() {
  local as=()
  if ((EUID == 0)); then as=(setpriv --reuid=nobody --regid=nogroup --clear-groups); fi
  (cd / && "${as[@]}" "${POSTGRES_BIN:+$POSTGRES_BIN/}$1" "${@:2}")
}

free_port() {
  # Below the range that the system hands out, so that nothing takes it while the server is stopped.
  local port
  while port=$((15000 + RANDOM % 15000)) && (: <"/dev/tcp/127.0.0.1/$port") 2>/dev/null; do :; done
  echo "$port"
}

# Usage: prepare PASSWORD
prepare() {
  mkdir -p "$cluster"
  chmod 700 "$cluster"
  free_port >"$folder/port"
  (umask 077 && echo "$1" >"$folder/password")
  if ((EUID == 0)); then
    chmod o+x "$folder"
    chown nobody "$cluster" "$folder/password"
  fi
}

create() {
  prepare "$(od -An -N16 -tx1 /dev/urandom | tr -d ' ')"
  postgres initdb --pgdata "$cluster" --username pith --pwfile "$folder/password" \
    --auth "${POSTGRES_AUTH:-scram-sha-256}" --encoding UTF8 --no-locale --no-sync >/dev/null
}

is_running() { postgres pg_ctl status --pgdata "$cluster" >/dev/null 2>&1; }

case $action in
  start)
    if [[ ! -f $cluster/PG_VERSION ]]; then create; fi
    port=$(<"$folder/port")
    is_running || postgres pg_ctl start --pgdata "$cluster" --silent --log "$cluster/server.log" \
      --options "-h 127.0.0.1 -p $port -k '' $*" >&2
    echo "postgres://pith:$(<"$folder/password")@127.0.0.1:$port/postgres"
    ;;
  follow)
    prepare "$(<"$1/password")"
    PGPASSWORD=$(<"$1/password") postgres pg_basebackup --host 127.0.0.1 --port "$(<"$1/port")" --username pith \
      --pgdata "$cluster" --write-recovery-conf --checkpoint fast --no-sync
    exec "$0" start "$folder"
    ;;
  promote) postgres pg_ctl promote --pgdata "$cluster" --silent ;;
  stop) if is_running; then postgres pg_ctl stop --pgdata "$cluster" --silent --mode "${1:-fast}"; fi ;;
esac
