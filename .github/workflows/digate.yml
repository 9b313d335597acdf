# Runs this commit's action on the example pass plugin, in both of its forms.
name: digate

on:
  pull_request:
  push:
    branches: [main]

permissions: {}

jobs:
  container:
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: write
      statuses: write
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: ./
        with:
          config: examples/plugin/digate.yml
          record: false

  host:
    runs-on: ubuntu-24.04
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - run: sudo apt-get update && sudo apt-get install -y clang-19 llvm-19-dev
      - uses: ./host
        with:
          config: examples/plugin/digate.yml
          publish: false
          record: false
