#!/usr/bin/env bash
# Unpacks a tarball, and sees that its Pith shortens, redirects over HTTPS, counts, and has its scripts.
#
#   smoke.sh TARBALL
#
# EMULATOR is the command that runs a binary of another architecture.
set -euo pipefail
work=$(mktemp -d)
trap 'kill "${server:-}" 2>/dev/null; wait; rm -rf "$work"' EXIT
tar --extract --file "$1" --directory "$work" --strip-components 1
cd "$work"
read -ra pith <<<"${EMULATOR:-} ./pith"

# Usage: await TEXT COMMAND...
await() {
  for _ in {1..120}; do
    if [[ $("${@:2}" 2>&1) == *"$1"* ]]; then return; fi
    sleep 0.5
  done
  echo "smoke.sh: no \"$1\" from: ${*:2}" >&2
  cat log >&2
  exit 1
}

openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=Pith \
  -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem 2>/dev/null
export PITH_DATA_DIR=$work/data PITH_FETCH_TITLES=false PITH_CHECK_HOURS=0
"${pith[@]}" serve --listen 127.0.0.1:0 --https-listen 127.0.0.1:0 --tls-cert-file cert.pem --tls-key-file key.pem \
  --trusted-proxies 127.0.0.1 >log 2>&1 &
server=$!
await "admin account" cat log
"${pith[@]}" user add ana@example.com --admin <<<"plum orchard lantern ferry" >/dev/null
key=$("${pith[@]}" key add ana@example.com --scope read)
link=$("${pith[@]}" shorten https://example.com/menu --user ana@example.com)
base=${link%/*}

ask() { curl --silent --show-error --noproxy '*' --cacert cert.pem "$@"; }
await "location: https://example.com/menu" ask --include --header "X-Forwarded-For: 129.187.0.1" "$link" \
  --user-agent "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0"
await '"DE"' ask --header "Authorization: Bearer $key" "$base/api/v1/stats"
assets=$(ask "$base/app/sign-in" | grep -o '/app/assets/[0-9a-f]*' | sed -n 1p)
await application/wasm ask --head "$base$assets/app_bg.wasm"
echo "$1 shortens, redirects and counts"
