#!/usr/bin/env bash
# An example on loopback: HAProxy, three nodes, a primary, a replica and Valkey. It keeps nothing.
#
#   cluster.sh BINARY [PORT]   uses PORT, 3000 by default, and the five after it
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

binary=$1 port=${2:-3000} folder=$(mktemp -d)
chmod o+x "$folder"

stop() {
  trap - EXIT INT TERM
  local nodes=() others=()
  for file in "$folder"/*.pid; do
    if [[ $file == */node* ]]; then nodes+=("$(<"$file")"); elif [[ -f $file ]]; then others+=("$(<"$file")"); fi
  done
  # The nodes count their last clicks before the database goes.
  { kill "${nodes[@]}" && wait "${nodes[@]}"; } 2>/dev/null || true
  kill "${others[@]}" 2>/dev/null || true
  scripts/postgres.sh stop "$folder/replica"
  scripts/postgres.sh stop "$folder/primary"
  rm -rf "$folder"
  exit
}
trap stop EXIT INT TERM

# Usage: start NAME COMMAND...   In a session of its own, so that Ctrl-C reaches only this script.
start() {
  setsid "${@:2}" >"$folder/$1.log" 2>&1 &
  echo $! >"$folder/$1.pid"
}

# Usage: await NAME TEXT
await() {
  until grep -qs "$2" "$folder/$1.log"; do
    kill -0 "$(<"$folder/$1.pid")" 2>/dev/null || { cat "$folder/$1.log" >&2 && exit 1; }
    sleep 0.1
  done
}

primary=$(scripts/postgres.sh start "$folder/primary")
replica=$(scripts/postgres.sh follow "$folder/replica" "$folder/primary")
start valkey valkey-server --bind 127.0.0.1 --port $((port + 4)) --save ''
await valkey 'Ready to accept'

export FRONT=127.0.0.1:$port PRIMARY=127.0.0.1:$((port + 5)) IS_PRIMARY=$folder/is-primary.sh
export NODE_1=127.0.0.1:$((port + 1)) NODE_2=127.0.0.1:$((port + 2)) NODE_3=127.0.0.1:$((port + 3))
POSTGRES_1=127.0.0.1:$(<"$folder/primary/port") POSTGRES_2=127.0.0.1:$(<"$folder/replica/port")
export POSTGRES_1 POSTGRES_2
cp deploy/is-primary.sh "$folder"
(umask 077 && echo "user=pith password=$(<"$folder/primary/password")" >"$folder/postgres-login")
PATH=${POSTGRES_BIN:-}:$PATH start haproxy haproxy -f deploy/haproxy-postgres.cfg -f deploy/haproxy-nodes.cfg
# Until its first check, HAProxy takes the replica for a primary too.
await haproxy 'primary/second is DOWN'

export DATABASE_URL=${primary/$POSTGRES_1/$PRIMARY} PITH_REPLICA_URLS=$replica PITH_BASE_URL=http://$FRONT
export PITH_VALKEY_URL=redis://127.0.0.1:$((port + 4)) PITH_TRUSTED_PROXIES=127.0.0.1 PITH_STOP_DELAY=3
for n in 1 2 3; do
  start "node$n" "$binary" serve --listen "127.0.0.1:$((port + n))" --data-dir "$folder/node$n" --node-name "node$n"
  await "node$n" 'Create the admin'
done

cat <<END
Pith is running at $PITH_BASE_URL, with its logs in $folder
$(grep 'Create the admin' "$folder/node3.log")

Watch Admin, Machines while you try these. Ctrl-C stops and deletes everything.
  stop a node       kill $(<"$folder/node1.pid")
  lose Valkey       kill $(<"$folder/valkey.pid")
  lose the primary  POSTGRES_BIN=${POSTGRES_BIN:-} scripts/postgres.sh stop $folder/primary immediate
  promote           POSTGRES_BIN=${POSTGRES_BIN:-} scripts/postgres.sh promote $folder/replica
END
wait
