# shellcheck shell=bash
# Finds or installs the tools that ./x needs. Yours are used when they will do.

wasm=wasm32-unknown-unknown
conda_prefix=$PWD/.tools/env
PATH=$PATH:$HOME/.cargo/bin:/usr/sbin

has() { command -v "$1" >/dev/null; }

fail() {
  echo "./x: $*" >&2
  exit 1
}

make_conda_environment() {
  if cmp -s environment.yml "$conda_prefix/made-from.yml"; then return; fi
  local conda
  conda=$(command -v micromamba || command -v mamba) || fail "install $1, or install micromamba and this script will do it"
  echo "Installing the tools of environment.yml in .tools" >&2
  rm -rf "$conda_prefix"
  "$conda" create --yes --quiet --prefix "$conda_prefix" --file environment.yml >&2
  cp environment.yml "$conda_prefix/made-from.yml"
}

need_from_conda() {
  if has "$1"; then return; fi
  make_conda_environment "$1"
  PATH=$PATH:$conda_prefix/bin
}

has_target() { [[ -d $(rustc --print target-libdir --target "$1") ]]; }

rust_will_do() {
  local least have
  least=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
  have=$(rustc --version 2>/dev/null | cut -d' ' -f2) || return 1
  printf '%s\n' "$least" "$have" | sort --version-sort --check=quiet || return 1
  has_target $wasm && return
  # Once our own Rust is there, changing to another would only rebuild everything.
  [[ ! -x $conda_prefix/bin/rustc ]] && rustup target add $wasm 2>/dev/null
}

need_rust() {
  if ! rust_will_do; then
    make_conda_environment "a current Rust from rustup"
    PATH=$conda_prefix/bin:$PATH
  fi
  need_program cc build-essential
}

# Usage: need_program COMMAND DEBIAN_PACKAGE
need_program() {
  has "$1" || install_package "$2"
}

install_package() {
  has apt-get || fail "install $1"
  local as_root=()
  if ((EUID != 0)); then as_root=(sudo); fi
  echo "Installing $1" >&2
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends "$1" >/dev/null
}

# Usage: need_cross_compiler x86_64|aarch64
need_cross_compiler() {
  local target=$1-unknown-linux-gnu debian=arm64
  if [[ $1 == x86_64 ]]; then debian=amd64; fi
  has_target "$target" || rustup target add "$target" || true
  has_target "$target" || fail "building for $1 needs a Rust from rustup, with the target $target"
  need_program "$1-linux-gnu-gcc" "gcc-${1/_/-}-linux-gnu"
  [[ -e /usr/$1-linux-gnu/include/stdio.h ]] || install_package "libc6-dev-$debian-cross"
  need_program "qemu-$1" qemu-user
  export "CARGO_TARGET_${1^^}_UNKNOWN_LINUX_GNU_LINKER=$1-linux-gnu-gcc"
}

need_postgres() {
  # Debian keeps the server's programs off the path. They come first, since root's PostgreSQL runs as
  # `nobody`, who may not be allowed into this folder.
  local debian
  debian=$(find /usr/lib/postgresql -name initdb 2>/dev/null | sort --version-sort | tail -n 1) || true
  if [[ -z $debian ]]; then need_from_conda initdb; fi
  POSTGRES_BIN=${POSTGRES_BIN:-$(dirname "${debian:-$(command -v initdb)}")}
  export POSTGRES_BIN
}

need_node() {
  need_from_conda npm
  if [[ ! node_modules/.package-lock.json -nt package-lock.json ]]; then npm ci; fi
}

need_python_clients() {
  local folder=$PWD/.tools/python
  need_program python3 python3
  if cmp -s end2end/requirements.txt "$folder/made-from.txt"; then return; fi
  python3 -m pip --version >/dev/null 2>&1 || need_program pip3 python3-pip
  echo "Installing the clients of end2end/requirements.txt in .tools" >&2
  rm -rf "$folder"
  python3 -m pip install --quiet --no-deps --target "$folder" --requirement end2end/requirements.txt >&2
  cp end2end/requirements.txt "$folder/made-from.txt"
}
