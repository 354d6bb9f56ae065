# For a tag such as v0.1.0: builds a binary for each platform, and attaches them to a draft release.
name: Release
on:
  push:
    tags: [v*]
permissions:
  contents: read
defaults:
  run:
    shell: bash
jobs:
  build:
    strategy:
      matrix:
        include:
        - {target: x86_64-unknown-linux-musl, runner: ubuntu-24.04}
        - {target: aarch64-unknown-linux-musl, runner: ubuntu-24.04-arm}
        - {target: x86_64-apple-darwin, runner: macos-15-intel}
        - {target: aarch64-apple-darwin, runner: macos-15}
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
    - uses: actions/checkout@v5
      with:
        persist-credentials: false
    - name: Install musl
      if: runner.os == 'Linux'
      run: sudo apt-get update && sudo apt-get install --yes musl-tools
    - name: Build
      run: |
        rustup toolchain install stable --profile minimal --target "$TARGET"
        cargo +stable install --locked --path . --target "$TARGET" --root built
    - name: Check that it is the tag's version, and renders
      run: |
        test "$(built/bin/offprint --version)" = "offprint ${GITHUB_REF_NAME#v}"
        built/bin/offprint init starrocks | built/bin/offprint check --deny-warnings -
    - name: Pack
      run: |
        name="offprint-$GITHUB_REF_NAME-$TARGET"
        mkdir "$name"
        cp -R built/bin/offprint LICENSE NOTICE README.md deploy docs "$name"
        tar -czf "$name.tar.gz" "$name"
    - uses: actions/upload-artifact@v4
      with:
        name: ${{ matrix.target }}
        path: offprint-*.tar.gz
        if-no-files-found: error
  release:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
    - uses: actions/download-artifact@v4
      with:
        merge-multiple: true
    - name: Draft the release
      env:
        GH_TOKEN: ${{ github.token }}
        GH_REPO: ${{ github.repository }}
      run: |
        sha256sum offprint-*.tar.gz > SHA256SUMS
        gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes offprint-*.tar.gz SHA256SUMS
