# For a repository that takes pull requests from forks. This workflow builds
# their code with a read-only token, and fork-safe-publish.yml posts the result.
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

permissions: {}

jobs:
  check:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: read
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: OWNER/digate@v1
        with:
          publish: false
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: digate-result
          path: digate-out
          overwrite: true

  # A merge queue holds only approved changes, so this job can set the status itself.
  queue:
    if: github.event_name == 'merge_group'
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: read
      statuses: write
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: OWNER/digate@v1

  record:
    if: github.event_name == 'push'
    runs-on: ubuntu-latest
    permissions:
      contents: write
      pull-requests: read
      statuses: write
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: OWNER/digate@v1
