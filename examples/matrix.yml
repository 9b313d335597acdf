# For a corpus that outgrows one runner, under several configurations. Head is
# built once and measured in shards; base comes from the snapshot that its own
# push recorded. Each file in .digate/ has a "name", and out/bin/clang as build.cc.
# Save as .github/workflows/digate.yml.
name: digate

on:
  pull_request:
  merge_group:
  push:
    branches: [main]

concurrency:
  group: digate-${{ github.event.pull_request.number || github.sha }}
  cancel-in-progress: true

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - &checkout
        uses: actions/checkout@v6
        with:
          persist-credentials: false
      # An artifact alone would lose the files' modes.
      - run: make && tar -cf compiler.tar out
      - uses: actions/upload-artifact@v7
        with:
          name: compiler
          path: compiler.tar
          retention-days: 1

  measure:
    needs: build
    runs-on: ubuntu-latest
    strategy:
      matrix:
        config: &configs [x86, arm]
        shard: [1, 2, 3, 4]
    steps:
      - *checkout
      - &download-compiler
        uses: actions/download-artifact@v8
        with:
          name: compiler
      - run: tar -xf compiler.tar
      - uses: OWNER/digate/host@v1
        with:
          config: .digate/${{ matrix.config }}.yml
          head: out/bin/clang
          shard: ${{ matrix.shard }}/4
      - uses: actions/upload-artifact@v7
        with:
          name: shard-${{ matrix.config }}-${{ matrix.shard }}
          path: digate-out
          retention-days: 1

  compare:
    if: github.event_name != 'push'
    needs: measure
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: read
    strategy: &each-config
      fail-fast: false
      matrix:
        config: *configs
    steps: &compare
      - *checkout
      - *download-compiler
      - run: tar -xf compiler.tar
      - uses: actions/download-artifact@v8
        with:
          pattern: shard-${{ matrix.config }}-*
          path: shards
      - uses: OWNER/digate/host@v1
        with:
          config: .digate/${{ matrix.config }}.yml
          head: out/bin/clang
          head-snapshots: shards/**/*.digate
          publish: false
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: digate-result-${{ matrix.config }}
          path: digate-out
          overwrite: true

  # The same steps, with the permission to store what they measured.
  record:
    if: github.event_name == 'push'
    needs: measure
    runs-on: ubuntu-latest
    permissions:
      contents: write
      pull-requests: read
    strategy: *each-config
    steps: *compare

  # One comment and one status for all. A configuration that has no result is an
  # error. For forks, put this step in fork-safe-publish.yml, without "results".
  publish:
    if: ${{ !cancelled() }}
    needs: [compare, record]
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: write
      statuses: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          pattern: digate-result-*
          path: results
      - uses: OWNER/digate/host@v1
        with:
          config: |
            .digate/x86.yml
            .digate/arm.yml
          results: results/**/result*.json
