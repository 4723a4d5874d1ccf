#!/usr/bin/env bash
# Makes a tarball and a .deb in target/package. The same binary and commit give the same bytes.
#
#   package.sh BINARY x86_64|aarch64
#
# EMULATOR is the command that runs a binary of another architecture.
set -euo pipefail
export LC_ALL=C
umask 022

# Debian 12's.
newest_glibc=2.36

fail() {
  echo "package.sh: $*" >&2
  exit 1
}

[[ $# == 2 && -f $1 && -x $1 ]] || fail "give the path of a pith binary, and its architecture"
read -ra emulator <<<"${EMULATOR:-}"
binary=$(realpath "$1")
cd "$(dirname "${BASH_SOURCE[0]}")/.."

check_portable() {
  local elf
  elf=$(readelf --wide --program-headers --dynamic --version-info "$binary")
  if grep -E '\((RPATH|RUNPATH)\)' <<<"$elf" >&2; then
    fail "the binary has an rpath, so it looks for libraries where it was built"
  fi
  if grep -P 'program interpreter: (?!/lib)' <<<"$elf" >&2; then
    fail "the binary doesn't use the system's loader"
  fi
  if grep -P '\(NEEDED\).*\[(?!(libc|libm|libgcc_s|libdl|libpthread|librt)\.so|ld-linux)' <<<"$elf" >&2; then
    fail "the binary needs a library that the package doesn't depend on"
  fi
  glibc=$(sed -n 's/.*Name: GLIBC_\([0-9][0-9.]*\).*/\1/p' <<<"$elf" | sort --version-sort | tail -n 1)
  if dpkg --compare-versions "${glibc:-0}" gt $newest_glibc; then
    fail "the binary needs glibc $glibc, and Debian 12 has $newest_glibc; build it there"
  fi
}

pith() { "${emulator[@]}" "$binary" "$@"; }

# Usage: put MODE SOURCE TARGET
put() { install -D --mode "$@"; }

make_tarball() {
  local root=$work/$tarball
  put 755 "$binary" "$root/pith"
  put 644 LICENSE NOTICE README.md deploy/{pith.env,pith.socket,alerts.yml} --target-directory "$root"
  sed 's|/usr/bin/pith|/usr/local/bin/pith|' deploy/pith.service >"$root/pith.service"
  mkdir "$root/completions"
  pith completions bash >"$root/completions/pith.bash"
  pith completions zsh >"$root/completions/_pith"
  pith completions fish >"$root/completions/pith.fish"
  tar --create --sort name --mtime "@$SOURCE_DATE_EPOCH" --owner 0 --group 0 --numeric-owner \
    --directory "$work" "$tarball" | gzip --no-name >"$out/$tarball.tar.gz"
}

make_deb() {
  local root=$work/deb completions=$work/$tarball/completions
  put 755 "$binary" "$root/usr/bin/pith"
  put 644 deploy/pith.service "$root/usr/lib/systemd/system/pith.service"
  put 644 deploy/pith.socket "$root/usr/lib/systemd/system/pith.socket"
  put 755 deploy/debian/socket-generator "$root/usr/lib/systemd/system-generators/pith-socket"
  # postinst gives it to the group `pith`, whose number differs between machines.
  put 640 deploy/pith.env "$root/etc/pith/pith.env"
  put 644 "$completions/pith.bash" "$root/usr/share/bash-completion/completions/pith"
  put 644 "$completions/_pith" "$root/usr/share/zsh/vendor-completions/_pith"
  put 644 "$completions/pith.fish" "$root/usr/share/fish/vendor_completions.d/pith.fish"
  put 644 LICENSE "$root/usr/share/doc/pith/copyright"
  put 644 NOTICE README.md --target-directory "$root/usr/share/doc/pith"
  put 644 docs/*.{md,png} --target-directory "$root/usr/share/doc/pith/docs"
  put 644 deploy/{Caddyfile,nginx.conf,alerts.yml} --target-directory "$root/usr/share/doc/pith/deploy"

  put 755 deploy/debian/{postinst,prerm,postrm} --target-directory "$root/DEBIAN"
  echo /etc/pith/pith.env >"$root/DEBIAN/conffiles"
  (cd "$root" && find usr -type f -print0 | sort --zero-terminated | xargs --null md5sum) >"$root/DEBIAN/md5sums"
  cat >"$root/DEBIAN/control" <<END
Package: pith
Version: $deb_version
Architecture: $architecture
Maintainer: The Pith authors <pith@example.invalid>
Installed-Size: $(find "$root/usr" "$root/etc" -type f -printf '%s\n' | awk '{ sum += int(($1 + 1023) / 1024) } END { print sum }')
Depends: libc6 (>= $glibc), libgcc-s1, ca-certificates, passwd
Section: web
Priority: optional
Description: self-hosted URL shortener
 One binary with a dashboard, statistics, QR codes, teams and a JSON API. It
 runs on SQLite or PostgreSQL, and goes on redirecting and counting while its
 database is down.
END
  find "$root" -exec touch --date "@$SOURCE_DATE_EPOCH" {} +
  dpkg-deb --root-owner-group -Zxz --build "$root" "$out/$deb" >/dev/null
}

check_portable
version=$(pith --version | cut -d' ' -f2)
# To dpkg, 1.0.0~rc1 comes before 1.0.0, and 1.0.0-rc1 after it.
deb_version=$(tr - '~' <<<"$version")
architecture=$([[ $2 == aarch64 ]] && echo arm64 || echo amd64)
tarball=pith-$version-linux-$2
deb=pith_${deb_version}_$architecture.deb
SOURCE_DATE_EPOCH=${SOURCE_DATE_EPOCH:-$(git log -1 --format=%ct 2>/dev/null || date +%s)}
export SOURCE_DATE_EPOCH

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
out=$work/package
mkdir "$out"
make_tarball
make_deb
mkdir -p target/package
mv "$out"/* target/package
