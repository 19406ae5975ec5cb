name: ocsnap gate
description: Check that spec/ is exactly what upstream produces, and that the real opencode server keeps it.
inputs:
  directory:
    description: The folder that holds spec/.
    default: .
  command:
    description: gate, or none to only put ocsnap on PATH.
    default: gate
  artifact:
    description: The name under which the reports are uploaded; empty for no upload.
    default: ocsnap-report
  full-seal:
    description: >-
      Whether to lift Ubuntu's restriction on user namespaces, with sudo, so that the server runs in the full seal:
      true, false, or auto for GitHub-hosted runners only. With true, ocsnap exits 3 rather than use the weaker seal.
    default: auto
outputs:
  reports:
    description: The folder with run.json, report.html, report.md, junit.xml and report.sarif.
    value: ${{ runner.temp }}/ocsnap-report
runs:
  using: composite
  steps:
    - id: source
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        hash=$(find . -name .git -prune -o -type f -print0 | LC_ALL=C sort -z | xargs -0 cat | git hash-object --stdin)
        echo "hash=$hash" >> "$GITHUB_OUTPUT"
        echo "go=$(command -v go)" >> "$GITHUB_OUTPUT"
        echo "$RUNNER_TEMP/ocsnap-bin" >> "$GITHUB_PATH"
        echo "OCSNAP_CACHE=$RUNNER_TEMP/ocsnap-cache" >> "$GITHUB_ENV"
    - id: program
      uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/ocsnap-bin
        key: ocsnap-bin-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.hash }}
    # setup-go would replace the caller's Go, which can fetch the toolchain that go.mod names by itself.
    - if: steps.program.outputs.cache-hit != 'true' && steps.source.outputs.go == ''
      uses: actions/setup-go@v6
      with:
        go-version-file: ${{ github.action_path }}/go.mod
        cache: false
    - if: steps.program.outputs.cache-hit != 'true'
      shell: bash
      env:
        GOTOOLCHAIN: auto
        GOWORK: "off"
        GOFLAGS: ""
        GOOS: ""
        GOARCH: ""
      run: go build -C "$GITHUB_ACTION_PATH" -o "$RUNNER_TEMP/ocsnap-bin/" ./cmd/ocsnap
    - if: runner.os == 'Linux'
      shell: bash
      run: command -v rg || { sudo apt-get update -qq && sudo apt-get install -y -qq ripgrep; }
    - if: runner.os == 'Linux'
      shell: bash
      env:
        FULL_SEAL: ${{ inputs.full-seal }}
      run: '"$GITHUB_ACTION_PATH/.github/full-seal.sh" "$FULL_SEAL"'
    - if: inputs.command == 'gate'
      uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/ocsnap-cache
        key: ocsnap-cache-${{ runner.os }}-${{ runner.arch }}-${{ hashFiles(format('{0}/spec/receipt.json', inputs.directory)) }}
    - if: inputs.command == 'gate'
      shell: bash
      env:
        DIRECTORY: ${{ inputs.directory }}
      run: ocsnap -C "$DIRECTORY" gate --format github --out "$RUNNER_TEMP/ocsnap-report"
    - if: ${{ !cancelled() && inputs.command == 'gate' && inputs.artifact != '' }}
      uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.artifact }}
        path: ${{ runner.temp }}/ocsnap-report
