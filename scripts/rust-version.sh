#!/usr/bin/env bash
# Checks that the least Rust that Cargo.toml and the manual state is enough for every locked crate.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

stated=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
needed=$(cargo metadata --locked --format-version 1 --filter-platform host-tuple |
  grep -o '"rust_version":"[0-9]*\.[0-9]*' | cut -d'"' -f4 | sort --version-sort | tail -n 1)
if [[ $needed != "$stated" ]]; then
  echo "A locked crate needs Rust $needed, and Cargo.toml says $stated." >&2
  exit 1
fi
for page in README.md docs/install.md; do
  if ! grep -qF "Rust $stated or later" "$page"; then
    echo "$page should say \"Rust $stated or later\"." >&2
    exit 1
  fi
done
