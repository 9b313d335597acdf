# For a repository whose pull requests come from its own branches.
# Save as .github/workflows/digate.yml.
name: digate

on:
  pull_request:
    # The last two let the label digate-accept take effect at once.
    types: [opened, synchronize, reopened, labeled, unlabeled]
  merge_group:
  push:
    branches: [main]

permissions: {}

jobs:
  check:
    if: github.event_name != 'push' && (!github.event.label || github.event.label.name == 'digate-accept')
    # On the job, so that a run which skips it cancels nothing.
    concurrency:
      group: digate-${{ github.event.pull_request.number || github.sha }}
      cancel-in-progress: true
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: write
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
