name: digate on the runner
description: The digate action without its container, for builds that use the runner's own toolchains.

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
  binary:
    description: An installed digate to run. By default it is built with the runner's Go.

outputs:
  verdict:
    description: pass, warn, fail or error; skipped if there was nothing to do.
    value: ${{ steps.digate.outputs.verdict }}
  headline:
    description: The verdict in one line.
    value: ${{ steps.digate.outputs.headline }}
  output:
    description: The folder that holds result.json, report.md and report.html, or the snapshot.
    value: ${{ steps.digate.outputs.output }}

runs:
  using: composite
  steps:
    - name: Build digate
      if: inputs.binary == ''
      shell: bash
      env:
        CGO_ENABLED: "0"
        GOTOOLCHAIN: auto
        GOWORK: "off"
      run: go build -C "$GITHUB_ACTION_PATH/.." -trimpath -buildvcs=false -o "$RUNNER_TEMP/digate-bin/" ./cmd/digate

    - name: Run digate
      id: digate
      # Unlike sh, bash passes on variables whose names have hyphens.
      shell: bash
      env:
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_GITHUB-TOKEN: ${{ inputs.github-token }}
        INPUT_BASELINE-TOKEN: ${{ inputs.baseline-token }}
        INPUT_MODE: ${{ inputs.mode }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_HEAD: ${{ inputs.head }}
        INPUT_BASE-REF: ${{ inputs.base-ref }}
        INPUT_BASE-SNAPSHOTS: ${{ inputs.base-snapshots }}
        INPUT_HEAD-SNAPSHOTS: ${{ inputs.head-snapshots }}
        INPUT_SIDE: ${{ inputs.side }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_RESULTS: ${{ inputs.results }}
        INPUT_PUBLISH: ${{ inputs.publish }}
        INPUT_RECORD: ${{ inputs.record }}
        INPUT_FULL: ${{ inputs.full }}
        INPUT_REDUCE-FOR: ${{ inputs.reduce-for }}
        INPUT_TIMEOUT: ${{ inputs.timeout }}
        INPUT_JOBS: ${{ inputs.jobs }}
        INPUT_OUTPUT: ${{ inputs.output }}
        INPUT_BINARY: ${{ inputs.binary }}
      run: exec "${INPUT_BINARY:-$RUNNER_TEMP/digate-bin/digate}" action
