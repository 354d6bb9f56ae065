# What a pull request must pass. The tests that need outside programs are in .ci/run.
name: Check
on:
  pull_request:
  push:
    branches: [main]
permissions:
  contents: read
concurrency:
  group: check-${{ github.ref }}
  cancel-in-progress: true
jobs:
  stable:
    runs-on: ubuntu-24.04
    steps:
    - uses: actions/checkout@v5
      with:
        persist-credentials: false
    - run: rustup toolchain install stable --profile minimal --component clippy,rustfmt
    - run: cargo +stable fmt --check
    - run: cargo +stable clippy --locked --all-targets -- -D warnings
    - run: cargo +stable clippy --locked --all-targets --no-default-features -- -D warnings
    - run: cargo +stable test --locked
  minimum-rust:
    runs-on: ubuntu-24.04
    steps:
    - uses: actions/checkout@v5
      with:
        persist-credentials: false
    - name: Test with the `rust-version` of Cargo.toml
      run: |
        version=$(sed -n 's/^rust-version = "\(.*\)"$/\1/p' Cargo.toml)
        rustup toolchain install "$version" --profile minimal
        cargo "+$version" test --locked
