# packaging/build runs this. It narrows the targets to this machine's unless it is given --all.
version: 2
project_name: roomscope
snapshot:
  version_template: "{{ .Env.VERSION }}"
builds:
  - main: ./cmd/roomscope
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64, windows_amd64]
    flags: [-buildvcs=false]
    ldflags: ["-s -w -X github.com/roomscope/roomscope/internal/version.stamped={{ .Version }}"]
archives:
  - files: [LICENSE, README.md]
    format_overrides: [{goos: windows, formats: [zip]}]
checksum:
  name_template: checksums.txt
changelog:
  disable: true
