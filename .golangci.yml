version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - forbidigo
    - gocritic
    - misspell
    - nolintlint
    - revive
    - unconvert
    - usestdlibvars
  settings:
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^exec\.Cmd\.(Start|Run|Output|CombinedOutput)$
          msg: a worker starts processes through internal/stage/account
    staticcheck:
      dot-import-whitelist: &dsl
        - github.com/onsi/ginkgo/v2
        - github.com/onsi/gomega
        - github.com/assay/assay/internal/check
    revive:
      rules:
        - name: exported
        - name: package-comments
        - name: var-naming
        - name: error-strings
        - name: indent-error-flow
        - name: unreachable-code
        - name: dot-imports
          arguments:
            - allowedPackages: *dsl
    # Imports point one way: cmd -> suites -> runner, fakes -> traces -> vectors.
    # The judge and the judged share nothing but the schemas in vectors.
    depguard:
      rules:
        reference:
          list-mode: lax
          files: ["${base-path}/reference/**"]
          allow:
            - github.com/assay/assay/reference
            - github.com/assay/assay/vectors
          deny:
            - {pkg: github.com/assay/assay, desc: the reference imports only vectors}
        verifier:
          files: ["$all", "!${base-path}/cmd/**", "!${base-path}/reference/**", "!**/main_test.go"]
          deny:
            - {pkg: github.com/assay/assay/reference, desc: only cmd and a test's entry point import the reference}
        runner:
          files: ["${base-path}/runner/**", "${base-path}/internal/**"]
          deny:
            - {pkg: github.com/assay/assay/suites, desc: the runner is handed the suites}
            - {pkg: github.com/assay/assay/fakes, desc: only suites and cmd use the fakes}
        fakes:
          files: ["${base-path}/fakes/**"]
          deny:
            - {pkg: github.com/assay/assay/suites, desc: a fake stands alone}
            - {pkg: github.com/assay/assay/runner, desc: a fake stands alone}
            - {pkg: github.com/assay/assay/internal/check, desc: a fake stands alone}
        traces:
          list-mode: lax
          files: ["${base-path}/traces/**"]
          allow:
            - github.com/assay/assay/traces
            - github.com/assay/assay/internal/testenv
            - github.com/assay/assay/internal/userfile
            - github.com/assay/assay/vectors
          deny:
            - {pkg: github.com/assay/assay, desc: traces imports only vectors and userfile}
        vectors:
          list-mode: lax
          files: ["${base-path}/vectors/**"]
          allow:
            - github.com/assay/assay/vectors
            - github.com/assay/assay/internal/jsonrpc
            - github.com/assay/assay/internal/userfile
          deny:
            - {pkg: github.com/assay/assay, desc: vectors imports only jsonrpc and userfile}
  exclusions:
    presets: [std-error-handling]
    rules:
      - linters: [forbidigo]
        path-except: ^(suites|fakes|internal/(check|observe|stage))/
      - linters: [forbidigo]
        path: _test\.go$|_other\.go$|^internal/stage/account/

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
