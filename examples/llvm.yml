# For llvm-project, with llvm.digate.yml as its .digate.yml and
# fork-safe-publish.yml to post. Pushes fill the ccache that pull requests read.
# In a fork, change repository_owner. Pin digate's own action to a commit, as the others are.
# Save as .github/workflows/digate.yml.
name: digate

on:
  pull_request:
    types: [opened, synchronize, reopened, ready_for_review]
  merge_group:
  push:
    branches: [main, "release/*"]

concurrency:
  group: digate-${{ github.event.pull_request.number || github.sha }}
  cancel-in-progress: true

permissions:
  contents: read

env:
  CCACHE_DIR: ${{ github.workspace }}/.ccache
  CCACHE_MAXSIZE: 1G

jobs:
  check:
    if: github.repository_owner == 'llvm' && github.event_name == 'pull_request' && !github.event.pull_request.draft
    runs-on: ubuntu-24.04
    permissions:
      contents: read
      pull-requests: read
    steps:
      - &checkout
        uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - &install
        run: sudo apt-get update && sudo apt-get install -y ccache lld ninja-build
      - &restore
        uses: actions/cache/restore@8b402f58fbc84540c8b491a91e594a4576fec3d7 # v5.0.2
        with:
          path: .ccache
          key: digate-ccache-${{ github.sha }}
          restore-keys: digate-ccache-
      - uses: OWNER/digate/host@v1
        with:
          publish: false
          reduce-for: 5m
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        if: ${{ !cancelled() }}
        with:
          name: digate-result
          path: digate-out
          overwrite: true

  # A merge queue holds only approved changes, so this job can set the status itself.
  queue:
    if: github.repository_owner == 'llvm' && github.event_name == 'merge_group'
    runs-on: ubuntu-24.04
    permissions:
      contents: read
      pull-requests: read
      statuses: write
    steps:
      - *checkout
      - *install
      - *restore
      - uses: OWNER/digate/host@v1

  record:
    if: github.repository_owner == 'llvm' && github.event_name == 'push'
    runs-on: ubuntu-24.04
    permissions:
      contents: write
      pull-requests: read
      statuses: write
    steps:
      - *checkout
      - *install
      - *restore
      - uses: OWNER/digate/host@v1
      - uses: actions/cache/save@8b402f58fbc84540c8b491a91e594a4576fec3d7 # v5.0.2
        # What an unfinished build compiled lets the next one get further.
        if: ${{ always() }}
        with:
          path: .ccache
          key: digate-ccache-${{ github.sha }}

  # All of a repository's workflows share 10 GB of caches, so only the two newest are kept.
  prune:
    needs: record
    if: always() && github.repository_owner == 'llvm' && github.event_name == 'push'
    runs-on: ubuntu-24.04
    permissions:
      actions: write
    env:
      GH_TOKEN: ${{ github.token }}
      GH_REPO: ${{ github.repository }}
    steps:
      - run: |
          gh cache list --key digate-ccache- --ref "$GITHUB_REF" --sort created_at --order desc --limit 100 --json id --jq '.[2:][].id' |
            xargs --no-run-if-empty --max-args 1 gh cache delete
        # The job of a concurrent push may have deleted one already.
        continue-on-error: true
