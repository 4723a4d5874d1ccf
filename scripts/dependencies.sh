#!/usr/bin/env bash
# Checks the crates' licences and sources, their advisories if the database can be reached, and the date that Pith
# gives for its table of countries.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

cargo deny --locked check --hide-inclusion-graph licenses sources
if timeout 2m cargo deny fetch db 2>/dev/null; then
  cargo deny --locked check --hide-inclusion-graph --disable-fetch advisories
else
  echo "The advisory database can't be reached, so advisories were not checked." >&2
fi

manifest=$(cargo metadata --locked --format-version 1 | grep -oP '"manifest_path":"\K[^"]*/tor-geoip-db-[^"]*')
made=$(date --utc --date "$(sed -n 's/^Generated: //p' "${manifest%/*}/doc/export-info-v4.txt")" +%F)
if ! grep -q "COUNTRIES_DATE: &str = \"$made\"" service/src/redirect/geo.rs; then
  echo "The table of countries is of $made. Set COUNTRIES_DATE to that." >&2
  exit 1
fi
