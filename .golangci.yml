version: "2"

run:
  build-tags: [slow]
  timeout: 10m

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - durationcheck
    - errorlint
    - gocheckcompilerdirectives
    - gocritic
    - intrange
    - makezero
    - misspell
    - modernize
    - nilnesserr
    - nolintlint
    - reassign
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    errcheck:
      # A failed write to a terminal has nowhere to be reported, and one to a
      # buffer is reported by Flush.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    rules:
      # Deferred clean-up of what was only read, or is scratch.
      - linters: [errcheck]
        source: '^\s*defer .*(Close|Remove|RemoveAll|Unlock)\('
      # DWARF and ELF constants keep the spelling of their standards.
      - linters: [revive, staticcheck]
        text: '(ALL_CAPS|underscores)'
        source: '\b_?(DW|R)_\w+'

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/digate/digate]
