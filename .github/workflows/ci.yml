name: ci
on: [push, pull_request]
permissions:
  contents: read
jobs:
  ci:
    runs-on: ubuntu-latest
    container: python:3.13-bookworm # Debian 12 has the tested version of Cataclysm
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # one check installs from this clone by its git URL
      - run: git config --global --add safe.directory '*'
      - run: bash .ci/run
