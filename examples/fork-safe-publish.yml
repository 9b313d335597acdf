# Posts the result of the workflow named digate. It holds a write token, so it
# checks nothing out and builds nothing of the pull request.
# Save as .github/workflows/digate-publish.yml on the default branch.
name: digate publish

on:
  workflow_run:
    workflows: [digate]
    types: [completed]

permissions: {}

jobs:
  publish:
    if: github.event.workflow_run.event == 'pull_request'
    runs-on: ubuntu-24.04
    permissions:
      actions: read
      contents: read
      pull-requests: write
      statuses: write
    steps:
      - uses: OWNER/digate/host@v1
