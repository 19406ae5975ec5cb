version: "2"
linters:
  default: standard
  enable:
    - errorlint
    - forbidigo
    - misspell
    - nolintlint
    - revive
    - unconvert
  settings:
    errcheck:
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    forbidigo:
      forbid:
        - pattern: ^(fmt\.Print(f|ln)?|print|println)$
          msg: write to a writer that is passed in
        - pattern: ^((os|fs)\.ReadFile|io\.ReadAll)$
          msg: read within a limit of internal/userfile/limit
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: context-as-argument
          arguments:
            - allowTypesBefore: "*testing.T,*testing.B,testing.TB"
        - name: error-strings
        - name: indent-error-flow
        - name: package-comments
        - name: receiver-naming
        - name: var-naming
  exclusions:
    rules:
      - path: example.*_test\.go
        linters: [forbidigo]
      # Tests and cases read what they, or the server that they launched, wrote.
      - path: _test\.go|test/|/testrig/|/cases/|/runner/location\.go
        text: read within a limit
formatters:
  enable:
    - gofmt
run:
  allow-parallel-runners: true
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
