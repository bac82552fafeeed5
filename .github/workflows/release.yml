# For a tag such as v0.2.0, drafts a release with the archives and wheels. Run by hand, it only builds them.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  archive:
    strategy:
      matrix:
        os: [ubuntu-22.04, macos-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: ./dev package
      - name: Check that the tag is the version
        if: github.ref_type == 'tag'
        run: test "$(target/release/fusionscope --version)" = "fusionscope ${GITHUB_REF_NAME#v}"
      - uses: actions/upload-artifact@v4
        with:
          name: release-archive-${{ matrix.os }}
          path: target/package/*.tar.gz
          if-no-files-found: error
      - uses: actions/upload-artifact@v4
        if: runner.os == 'Linux'
        with:
          name: site
          path: dist

  # Clusters often have an older C library than the runners, so the Linux wheels are built in a manylinux container.
  wheel:
    needs: archive
    strategy:
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v4
        with:
          name: site
          path: dist
      - run: echo "FUSIONSCOPE_VIEWER=$(echo dist/app-*.js)" >>"$GITHUB_ENV"
      - uses: PyO3/maturin-action@v1
        with:
          args: --release --out wheels
          manylinux: "2014"
          rust-toolchain: stable
          docker-options: -e FUSIONSCOPE_VIEWER
      - name: Check that the wheel installs and has the viewer
        run: |
          python3 -m venv "$RUNNER_TEMP/venv"
          "$RUNNER_TEMP/venv/bin/pip" install wheels/*.whl
          "$RUNNER_TEMP/venv/bin/python" -c 'import fusionscope; fusionscope.load("static/examples/attention").save("page.html")'
      - uses: actions/upload-artifact@v4
        with:
          name: release-wheel-${{ matrix.os }}
          path: wheels/*.whl
          if-no-files-found: error

  draft:
    needs: wheel
    if: github.ref_type == 'tag'
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: release-*
          merge-multiple: true
          path: files
      - run: gh release create "$GITHUB_REF_NAME" files/* --draft --verify-tag --notes "See CHANGELOG.md."
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
