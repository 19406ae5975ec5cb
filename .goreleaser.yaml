version: 2
project_name: ocsnap
builds:
  - main: ./cmd/ocsnap
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files: [LICENSE, THIRD_PARTY_NOTICES.md, README.md, docs/*, schemas/*]
checksum:
  name_template: checksums.txt
changelog:
  disable: true
# Archives only. Publishing would need a git remote, which a clone may lack.
release:
  disable: true
