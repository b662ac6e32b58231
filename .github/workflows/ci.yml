name: ci
on: [push, pull_request]
permissions:
  contents: read
jobs:
  ci:
    runs-on: ubuntu-latest
    container: python:3.13-bookworm # Debian 12 has Cataclysm 0.F-3, and .ci/cdda-0H.sh brings 0.H
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0 # one check installs from this clone by its git URL
      - uses: actions/setup-node@v7
        with:
          node-version: 22 # Debian 12's is older than Glulxe asks for
      - run: git config --global --add safe.directory '*'
      - run: bash .ci/run
