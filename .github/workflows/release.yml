name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  package:
    strategy:
      matrix:
        architecture: [x86_64, aarch64]
    runs-on: ubuntu-latest
    timeout-minutes: 90
    # Debian 12 has the oldest glibc that the packages run on.
    container: rust:1.96-bookworm
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: The tag is the version
        run: grep -qx "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      # The packages take their dates from the commit.
      - run: git config --global --add safe.directory "$PWD"
      - run: ./x package ${{ matrix.architecture }}
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.architecture }}
          path: target/package/pith*
          if-no-files-found: error

  publish:
    needs: package
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - run: sha256sum pith* >SHA256SUMS
      - run: >-
          gh release create "$GITHUB_REF_NAME" pith* SHA256SUMS --verify-tag --title "Pith ${GITHUB_REF_NAME#v}"
          --notes "See $GITHUB_SERVER_URL/$GH_REPO/blob/$GITHUB_REF_NAME/CHANGELOG.md before you upgrade."
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
