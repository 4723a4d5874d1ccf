#!/usr/bin/env bash
# Has a binary write one of everything that users store, for the tests that every later release must pass.
# Run it once for a release, with POSTGRES_BIN set: scripts/freeze.sh target/release/pith
# It needs curl, jq and sqlite3, and asks nothing of any other machine.
set -euo pipefail
pith=$(realpath "$1")
cd "$(dirname "${BASH_SOURCE[0]}")/.."
release=server/tests/released/$("$pith" --version | cut -d' ' -f2)
fail() { echo "$*" >&2 && exit 1; }
if [[ -e $release ]]; then fail "$release is frozen already."; fi

work=$(mktemp -d)
postgres=$(mktemp -d)
out=$work/release
mkdir -p "$out/journal"
trap 'kill "${server:-}" 2>/dev/null || true
  scripts/postgres.sh stop "$postgres"
  rm -rf "$work" "$postgres"' EXIT
trap 'echo "Line $LINENO failed." >&2' ERR
database=$(scripts/postgres.sh start "$postgres")

password='plum orchard lantern ferry'
browser='Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0'
first_day=$(date -u +%F)
unset DATABASE_URL "${!PITH_@}"
export PITH_DATA_DIR=$work/data PITH_BASE_URL=http://pith.example PITH_LISTEN=127.0.0.1:0 PITH_NODE_NAME=one
export PITH_FETCH_TITLES=false PITH_CHECK_HOURS=0 PITH_BACKUP_HOURS=0 PITH_JOURNAL_RESERVE_MB=0

wait_for() {
  local deadline=$((SECONDS + 90))
  until "$@"; do
    if ((SECONDS > deadline)); then fail "Gave up waiting for: $*"; fi
    sleep 0.1
  done
}
is_ready() { url=$(grep -om1 'http://127[0-9.:]*' "$work/output") && visit /api/ready -f >/dev/null; }
serve() {
  : >"$work/output"
  "$pith" serve --log error >>"$work/output" &
  server=$!
  wait_for is_ready
}
stop() { kill "$server" && wait "$server"; }
sql() { sqlite3 -cmd '.timeout 5000' "$PITH_DATA_DIR/pith.db" "$1"; }
has() { [[ $(sql "SELECT count(*) FROM $1") -gt 0 ]]; }

# A stranger's request, and then that of whoever `user` names.
visit() { curl -s --noproxy '*' -A "$browser" "$url$1" "${@:2}"; }
ask() {
  local cookies=$work/${user:-admin}.cookies
  visit "$1" -fS -b "$cookies" -c "$cookies" -H "Authorization: Bearer $key" -H "X-Api-Key: $key" "${@:2}" ||
    fail "$1 failed."
}
tell() { ask "$@" >/dev/null; }
token() { ask "$@" | grep -o '?token=[^<]*' | sed -n '1s/?token=//p'; }
sign_in() { user=$1 tell /app/sign-in -d "email=$1@example.com" -d "password=$password"; }

"$pith" user add admin@example.com --admin <<<"$password" >/dev/null
for name in bo cy; do "$pith" user add "$name@example.com" <<<"$password" >/dev/null; done
key=$("$pith" key add admin@example.com --scope admin)
serve
sign_in admin
tell /api/v1/domains -d '{"host": "go.example"}'
tell /api/v1/domains/go.example -X PATCH -d '{"apple_app_site_association": {"applinks": {"details": []}},
  "asset_links": [{"relation": ["delegate_permission/common.handle_all_urls"],
    "target": {"namespace": "android_app", "package_name": "example.app"}}]}'

# Links. The tests search for "late", so no other may have that word.
id=$(ask /api/v1/links -d '{"url": "a.example/é", "alias": "봄", "title": "=Café \"Öl\"",
  "tags": ["print", "old"]}' | jq -r .id)
tell "/api/v1/links/$id/qr/style" -X PATCH -d '{"color": "#036"}'
tell "/api/v1/links/$id" -X PATCH -d '{"alias": "sale", "pinned": true}'
tell /api/v1/links -d '{"url": "a.example/own", "alias": "sale", "domain": "go.example", "tags": ["old"]}'
tell /api/v1/links -d '{"url": "a.example/shut", "alias": "shut", "tags": ["old"], "password": "sesame",
  "max_clicks": 9, "starts_at": "2020-01-01T00:00:00Z", "expires_at": "2900-01-01T00:00:00Z",
  "fallback_url": "b.example", "redirect_status": 307, "forward_query": false,
  "split": [{"url": "c.example", "percent": 30}], "social": {"title": "Hello"},
  "rules": [{"url": "d.example", "countries": ["SE"], "days": ["Fri"], "hours": "22-2",
    "zone": "Asia/Tokyo"}]}'
tell /api/v1/links -d '{"url": "a.example/late", "alias": "late"}'
wiki=$(ask /api/v1/links -d '{"url": "before.example/w/{path}", "alias": "wiki", "forward_path": true,
  "tags": ["new", "Paris, Texas"], "notes": "For the lobby,\nand the lift", "in_print": true,
  "archive_if_broken": true}' | jq -r .id)
tell /api/v1/links -d '{"url": "a.example/hr", "alias": "hr", "tags": ["new"], "visibility": "members"}'
tell /api/v1/links -d '{"url": "a.example/ticket", "alias": "ticket", "tags": ["new"], "confirm": true}'
tell /api/v1/links -d '{"url": "a.example/over", "alias": "over", "tags": ["new"], "in_print": false,
  "expires_at": "2900-01-01T00:00:00Z", "starts_at": "2899-01-01T00:00:00Z", "fallback_url": "b.example"}'
tell /api/v1/links -d '{"url": "a.example/near", "alias": "near", "tags": ["new"],
  "rules": [{"url": "d.example", "browsers": ["Firefox"], "ip_addresses": ["192.0.2.0/24"]}]}'
buy=$(ask /api/v1/links -d '{"url": "a.example/buy", "alias": "buy", "tags": ["new"],
  "external_id": "Customer-42", "track_conversions": true}' | jq -r .id)
tell /rest/v3/short-urls -H 'Content-Type: application/json' \
  -d '{"longUrl": "https://a.example/moved?ref=web", "customSlug": "moved", "tags": ["new"]}'
change=$(ask /api/v1/changes -d '{"filter": {"tag": "new"},
  "action": {"replace": {"from": "before.example", "to": "a.example"}}}' | jq -r .id)

# An import starts once its preview shows what the options would do.
printf '%s\n' keyword,url,clicks,timestamp aB,a.example/1,7,2020-02-03 Ab,a.example/2,0,2020-02-04 \
  ,a.example/3,0,2020-02-05 >"$work/old.csv"
tell /app/imports -F "file=@$work/old.csv"
is_imported() {
  tell /app/imports/1/start -d tags=old
  [[ $(ask /app/imports/1) == *'Download the report'* ]]
}
wait_for is_imported

logo=$(ask "/api/v1/links/$id/qr?format=png&size=128" | base64 -w0)
tell /api/v1/brand -X PATCH -d "{\"name\": \"Museum\", \"line\": \"Open daily\", \"logo\": \"$logo\"}"
tell /api/v1/qr/style -X PATCH -d '{"color": "#300"}'
share=$(token "/app/links/$id/share" -d once=frozen)

# Visits. Those after the fold stay in a block of their own, since the next is half a minute away.
tell '/sale?qr=1' -e https://news.example/
tell '/wiki/Team?utm_medium=poster'
tell /hr
tell /over
tell /ticket -d pith_press=7
click=$(visit /buy -o /dev/null -w '%{redirect_url}' | sed -n 's/.*pith_id=//p')
visit /slae -e https://news.example/ >/dev/null
wait_for has 'visit_block WHERE is_folded'
tell /sale
conversion='{"click_id": "'$click'", "name": "sale", "amount": 4900, "currency": "EUR", "external_id": "o-1"}'
tell /api/v1/conversions -H 'Idempotency-Key: frozen' -d "$conversion"
tell /api/v1/conversions -d "${conversion/: 4900/: -900}"

# A shared workspace, with someone who was removed and someone whose account is gone.
team=$(ask /app/account/workspaces -d name=Team -o /dev/null -w '%{redirect_url}' | sed 's/.*workspace=//')
team_key=$("$pith" key add admin@example.com --scope members --workspace Team)
for name in bo cy; do
  sign_in "$name"
  invitation=$(token "/app/workspace/invitations?workspace=$team" -d role=editor -d email=)
  user=$name tell /app/join -d "token=$invitation"
  member=$(sql "SELECT id FROM account WHERE email = '$name@example.com'")
  key=$team_key tell "/api/v1/members/$member" -X DELETE
done
key=$team_key tell /api/v1/workspace -X PATCH -d '{"links_for_members": true, "editors_change_own": true}'
"$pith" user delete cy@example.com --delete-links >/dev/null
tell '/?workspace=1'

# Moderation. An import refuses a disabled link, so that one is outside the workspace that is exported.
"$pith" shorten spam.example --alias junk --user bo@example.com >/dev/null
for link in wiki junk; do
  tell /app/report -d "link=$link" -d reason=phishing -d 'details=It asks for my PIN'
done
tell /app/admin/links/takedowns -d host=spam.example
echo a.example >"$work/hosts"
tell /app/admin/lists/upload -F name=Draft -F "file=@$work/hosts"
tell /api/v1/admin/words -d '{"word": "brand", "kind": "reserved"}'
# The tests look for this on the audit log's first page.
tell /api/v1/admin/blocked-domains -d '{"domain": "bad.example"}'
tell /api/v1/webhooks -d '{"url": "https://hooks.example/", "events": ["link.deleted"]}'
stop

# A subscription needs a mail server to be named. No letter is due, and the port is our own PostgreSQL's.
PITH_SMTP_URL=smtp://127.0.0.1:$(<"$postgres/port") PITH_MAIL_FROM=pith@example.com serve
tell '/app/stats/subscribe?workspace=1' -d cadence=weekly -d zone=Asia/Tokyo

# Only answers that are the same on any later day. They don't go through jq, which would write 1.0 as 1.
period="from=$first_day&to=$(date -u -d tomorrow +%F)"
orphans=$(ask /rest/v3/visits/orphan)
{
  printf '{"key": "%s", "team_key": "%s", "share": "%s",\n' "$key" "$team_key" "$share"
  printf '"conversion": %s,\n"orphans": %s,\n"api": {' "$conversion" "$orphans"
  separator=
  for path in '/links?tag=old' '/links?tag=new' '/links?external_id=Customer-42' /tags "/changes/$change" \
    "/links/$id/history" "/links/$wiki/history" "/links/$id/qr/style" /qr/style /brand \
    "/links/$id/stats?$period" "/links/$wiki/stats?$period" "/links/$buy/stats?$period" \
    /domains /admin/blocked-domains /webhooks; do
    answer=$(ask "/api/v1$path")
    printf '%s\n"%s": %s' "$separator" "$path" "$answer"
    separator=,
  done
  printf '\n}}\n'
} >"$out/answers.json"
jq empty "$out/answers.json"
for format in csv json; do ask "/api/v1/export?format=$format" >"$out/export.$format"; done
stop

for rows in 'visit_block WHERE is_folded' 'visit_block WHERE NOT is_folded' 'conversion WHERE amount < 0' \
  "setting WHERE name = 'click_key'" 'link_total WHERE fallback_clicks > 0' 'link_total WHERE is_printed' \
  'url WHERE is_from_shlink' 'event WHERE change_id IS NOT NULL' 'report WHERE is_held' forwarder press \
  stats_share report_subscription unknown_address orphan_visit brand workspace_qr_style block_list_draft \
  import_piece imported_destination device former_account former_member removed_address form_receipt \
  request_step; do
  has "$rows" || fail "Nothing was stored in $rows."
done
if has 'conversion WHERE names IS NULL'; then fail "A conversion's breakdowns would change later."; fi
"$pith" backup "$out/pith.backup" >/dev/null
sql 'PRAGMA wal_checkpoint(TRUNCATE)' >/dev/null
gzip -9n <"$PITH_DATA_DIR/pith.db" >"$out/sqlite.db.gz"

# A click that the copies above haven't counted.
serve
tell /late
kill -9 "$server"
wait "$server" 2>/dev/null || true
server=
cp "$PITH_DATA_DIR"/journal/*.clicks "$out/journal"

"$pith" restore "$out/pith.backup" --database-url "$database" --data-dir "$work/other" >/dev/null
"$POSTGRES_BIN/pg_dump" --inserts --no-owner --no-privileges --no-comments "$database" |
  grep -v '^\(--\|\\\|SET \)' | gzip -9n >"$out/postgres.sql.gz"
chmod -R a+rX "$out"
mv "$out" "$release"
