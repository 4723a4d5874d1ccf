# The tools that ./x installs in .tools when this machine has none that will do.
channels:
  - conda-forge
dependencies:
  - rust=1.96.0
  - rust-std-wasm32-unknown-unknown=1.96.0
  - postgresql=18
  - valkey-server
  - mailpit
  - caddy
  - nodejs=22
  - shellcheck
  - actionlint
  - cargo-deny
