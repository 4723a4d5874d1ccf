#!/usr/bin/env bash
# Has a binary write one of everything that users store, for the tests that every later release must pass.
# Run it once for a release, with POSTGRES_BIN set: scripts/freeze.sh target/release/pith
set -euo pipefail
pith=$(realpath "$1")
cd "$(dirname "${BASH_SOURCE[0]}")/.."
out=server/tests/released/$("$pith" --version | cut -d' ' -f2)
mkdir "$out" "$out/journal"
work=$(mktemp -d)
postgres=$(mktemp -d)
trap 'kill "${server:-}" 2>/dev/null || true; rm -rf "$work" "$postgres"' EXIT

password='plum orchard lantern ferry'
browser='Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0'
export PITH_DATA_DIR=$work/data PITH_BASE_URL=http://pith.example PITH_FETCH_TITLES=false PITH_LISTEN=127.0.0.1:0

serve() {
  "$pith" serve --log error >"$work/output" &
  server=$!
  until url=$(grep -o 'http://127[0-9.:]*' "$work/output") && curl -fs "$url/api/ready" >/dev/null; do sleep 0.1; done
}
stop() { kill "$server" && wait "$server"; }
ask() { curl -fsS -A "$browser" -b "$work/cookies" -c "$work/cookies" -H "Authorization: Bearer $key" "$url$1" "${@:2}"; }
tell() { ask "$@" >/dev/null; }

"$pith" user add admin@example.com --admin <<<"$password" >/dev/null
key=$("$pith" key add admin@example.com --scope admin)
serve
tell /app/sign-in -d email=admin@example.com -d "password=$password"
tell /api/v1/domains -d '{"host": "go.example"}'
tell /api/v1/admin/words -d '{"word": "brand", "kind": "reserved"}'
tell /api/v1/admin/blocked-domains -d '{"domain": "bad.example"}'
id=$(ask /api/v1/links -d '{"url": "a.example/é", "alias": "봄", "title": "=Café \"Öl\"", "tags": ["print", "old"]}' | cut -d'"' -f4)
tell "/api/v1/links/$id/qr/style" -X PATCH -d '{"color": "#036"}'
tell "/api/v1/links/$id" -X PATCH -d '{"alias": "sale", "pinned": true}'
tell /api/v1/links -d '{"url": "a.example/own", "alias": "sale", "domain": "go.example", "tags": ["old"]}'
tell /api/v1/links -d '{"url": "a.example/shut", "alias": "shut", "tags": ["old"], "password": "sesame", "max_clicks": 9,
  "starts_at": "2020-01-01T00:00:00Z", "expires_at": "2900-01-01T00:00:00Z", "fallback_url": "b.example",
  "redirect_status": 307, "forward_query": false, "split": [{"url": "c.example", "percent": 30}], "social": {"title": "Hello"},
  "rules": [{"url": "d.example", "countries": ["SE"], "days": ["Fri"], "hours": "22-2", "zone": "Asia/Tokyo"}]}'
tell /api/v1/links -d '{"url": "a.example/late", "alias": "late"}'
printf 'keyword,url,clicks,timestamp\naB,a.example/1,7,2020-02-03\nAb,a.example/2,0,2020-02-04\n' >"$work/old.csv"
tell /app/imports -F "file=@$work/old.csv"
tell /app/imports/1/start -d tags=old
until ask /app/imports/1 | grep 'Download the report' >/dev/null; do sleep 0.1; done
tell '/sale?qr=1' -e https://news.example/
tell /sale
tell /api/v1/webhooks -d '{"url": "https://hooks.example/", "events": ["link.deleted"]}'
stop

serve
period="from=$(date -u +%F)&to=$(date -u -d tomorrow +%F)"
{
  printf '{"key": "%s", "api": {\n' "$key"
  for path in '/links?tag=old' "/links/$id/history" "/links/$id/qr/style" "/links/$id/stats?$period" /domains /admin/blocked-domains; do
    printf '"%s": %s,\n' "$path" "$(ask "/api/v1$path")"
  done
  printf '"/webhooks": %s\n}}\n' "$(ask /api/v1/webhooks)"
} >"$out/answers.json"
for format in csv json; do ask "/api/v1/export?format=$format" >"$out/export.$format"; done
stop
"$pith" backup "$out/pith.backup" >/dev/null
gzip -9n <"$PITH_DATA_DIR/pith.db" >"$out/sqlite.db.gz"

# A click that the copies above haven't counted.
serve
tell /late
kill -9 "$server"
wait "$server" 2>/dev/null || true
cp "$PITH_DATA_DIR"/journal/*.clicks "$out/journal"

database=$(scripts/postgres.sh start "$postgres")
"$pith" restore "$out/pith.backup" --database-url "$database" --data-dir "$work/other" >/dev/null
"$POSTGRES_BIN/pg_dump" --inserts --no-owner --no-privileges --no-comments "$database" | grep -v '^\(--\|\\\|SET \)' | gzip -9n >"$out/postgres.sql.gz"
scripts/postgres.sh stop "$postgres"
chmod -R a+rX "$out"
