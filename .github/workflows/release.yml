name: Release
on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  archive:
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    container: debian:12
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      # Only the newest version of a package has its source on the mirrors.
      - run: apt-get -qq update && apt-get -qq -y upgrade
      - run: ./bootstrap static
      - name: Check that the tag names this version
        run: test -f "build/covlap-${GITHUB_REF_NAME#v}-linux-$(uname -m).tar.gz"
      - run: tests/install/run static
      - if: matrix.runner == 'ubuntu-24.04'
        run: build-aux/static sources
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.runner }}
          path: build/covlap-*.tar*

  publish:
    needs: archive
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    env:
      GH_TOKEN: ${{ github.token }}
      GH_REPO: ${{ github.repository }}
    steps:
      - uses: actions/download-artifact@v7
        with:
          merge-multiple: true
      - run: |
          sha256sum covlap-* >SHA256SUMS
          gh release view "$GITHUB_REF_NAME" >/dev/null 2>&1 ||
            gh release create "$GITHUB_REF_NAME" --verify-tag --notes 'CHANGELOG.md says what is new.'
          gh release upload "$GITHUB_REF_NAME" --clobber covlap-* SHA256SUMS
