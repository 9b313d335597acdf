name: digate
description: Fail a compiler's pull request if it makes optimised code harder to debug.
branding:
  icon: eye
  color: blue

inputs:
  config:
    description: The configuration file. Several, one on each line, share one comment.
    default: .digate.yml
  github-token:
    description: The token for the comment, the status, fetching base and the baselines.
    default: ${{ github.token }}
  baseline-token:
    description: The token for baselines that are kept in another repository.
  mode:
    description: check, measure or publish. By default, publish under workflow_run or with results, measure with a shard, and check otherwise.
  base:
    description: Base's compiler command, if an earlier step built it.
  head:
    description: Head's compiler command, if an earlier step built it.
  base-ref:
    description: The commit, tag or branch to use as base, in place of the one that the event implies.
  base-snapshots:
    description: Globs of base's snapshot or its shards, one on each line. If none matches, base is found as usual.
  head-snapshots:
    description: Globs of head's snapshot or its shards, one on each line.
  side:
    description: The side that the mode measure measures, head or base.
    default: head
  shard:
    description: I/N, to measure only part I of the corpus split N ways.
  results:
    description: Globs of the saved results to publish, one on each line. Under workflow_run the default is that run's digate-result artifacts.
  publish:
    description: Whether to set the status and keep the comments.
    default: "true"
  record:
    description: Whether a trusted push records a baseline.
    default: "true"
  full:
    description: Whether to take every measurement on every unit, not only where the sides differ.
    default: "false"
  reduce-for:
    description: How long to spend on reproducers for the worst findings; 0 for none.
    default: 1m
  timeout:
    description: How long building and comparing may take in all; 0 for no limit. Keep it below the job's limit, so that there is time to report.
    default: 5h30m
  jobs:
    description: How many programs to run at once. The default is one per CPU.
  output:
    description: The folder for the result, the report and snapshots.
    default: digate-out

outputs:
  verdict:
    description: pass, warn, fail or error; skipped if there was nothing to do.
  headline:
    description: The verdict in one line.
  output:
    description: The folder that holds result.json, report.md and report.html, or the snapshot.

runs:
  using: docker
  image: Dockerfile
  args: [action, --as-owner]
