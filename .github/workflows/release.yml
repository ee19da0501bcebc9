name: Release

on:
  push:
    tags: ["v[0-9]*"]
  workflow_dispatch: # This builds and tries everything, and releases nothing.

permissions:
  contents: read

jobs:
  check:
    uses: ./.github/workflows/ci.yml

  wheel:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The containers have an old glibc, so that their wheels run on most distributions.
          - runner: ubuntu-latest
            container: quay.io/pypa/manylinux_2_28_x86_64
          - runner: ubuntu-24.04-arm
            container: quay.io/pypa/manylinux_2_28_aarch64
          - runner: macos-latest
          - runner: windows-latest
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: astral-sh/setup-uv@v7
        with:
          enable-cache: false
          python-version: "3.12"
      - name: Build llama-cpp-python, and index and search the manual with it
        shell: bash
        run: .ci/wheel dist
      - uses: actions/upload-artifact@v7
        with:
          name: wheel-${{ matrix.runner }}
          path: dist/*.whl
          if-no-files-found: error

  release:
    if: github.event_name == 'push'
    needs: [check, wheel]
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: write
      id-token: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: astral-sh/setup-uv@v7
        with:
          enable-cache: false
      - name: Check the tag
        run: |
          version=$(uv version --short)
          if [ "$GITHUB_REF_NAME" != "v$version" ]; then
            echo "::error::The package's version is $version; tag it v$version."
            exit 1
          fi
      - name: Build
        run: uv build
      - uses: actions/download-artifact@v7
        with:
          pattern: wheel-*
          merge-multiple: true
          path: wheels
      - name: List the wheels for --find-links
        working-directory: wheels
        run: |
          release=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/download/$GITHUB_REF_NAME
          sha256sum -- *.whl | while read -r digest name; do
            echo "<a href=\"$release/$name#sha256=$digest\">$name</a>"
          done > wheels.html
      - name: Release on GitHub
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" dist/* wheels/* --verify-tag --generate-notes
      - name: Release on PyPI
        if: vars.PUBLISH_TO_PYPI == 'true'
        run: uv publish --trusted-publishing always
