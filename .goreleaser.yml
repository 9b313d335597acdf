version: 2
project_name: digate

builds:
  - main: ./cmd/digate
    env: [CGO_ENABLED=0]
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64, windows_amd64]
    flags: [-trimpath, -buildvcs=false]
    ldflags: ['-s -w -X main.release={{ .Version }} -X main.home={{ envOrDefault "GITHUB_REPOSITORY" "" }}']
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - name_template: "digate_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    format_overrides:
      - goos: windows
        formats: [zip]
    files: [README*, LICENSE*, docs/*, examples/*.yml, examples/plugin/*]

checksum:
  name_template: checksums.txt

release:
  prerelease: auto
