version: "2"

run:
  timeout: 30m

formatters:
  enable: [gofmt]

linters:
  default: standard # errcheck, govet, ineffassign, staticcheck, unused
  enable: [bodyclose, depguard, errorlint, nolintlint, unconvert, unparam]
  exclusions:
    presets: [std-error-handling] # closing what was only read
  settings:
    nolintlint:
      require-explanation: true
    # No import runs from a lower layer to a higher one. Each rule lists all that
    # its packages may import of Inquest's own.
    depguard:
      rules:
        vocabulary:
          files: ["**/internal/flake/*.go", "**/internal/procgroup/*.go", "**/internal/markdown/*.go", "**/schema/*.go", "!$test"]
          allow: [$gostd]
        secret:
          files: ["**/internal/secret/*.go", "!$test"]
          allow: [$gostd, github.com/BurntSushi/toml, github.com/zricethezav/gitleaks/v8/config]
        starter:
          files: ["**/starter/*.go", "!$test"]
          allow: [$gostd, go.temporal.io/sdk, go.temporal.io/api]
        pure:
          files: ["**/internal/rules/*.go", "**/internal/signature/*.go", "**/internal/hypothesis/*.go", "**/internal/ranking/*.go", "**/internal/action/*.go", "!$test"]
          list-mode: strict
          allow: [$gostd, gonum.org, github.com/hashicorp/golang-lru/v2, github.com/inquest-ci/inquest/internal/flake, github.com/inquest-ci/inquest/internal/markdown, github.com/inquest-ci/inquest/internal/secret, github.com/inquest-ci/inquest/internal/signature]
          deny: [{pkg: database/sql}, {pkg: net/http}, {pkg: os/exec}, {pkg: math/rand}]
        leaves:
          files: ["**/internal/formats/*.go", "**/internal/client/*.go", "**/internal/loopback/*.go", "**/internal/demo/*.go", "**/internal/engine/*.go", "**/internal/runner/*.go", "!$test"]
          list-mode: lax
          deny: &ours [{pkg: github.com/inquest-ci/inquest, desc: that is a higher layer}]
          allow:
            - github.com/inquest-ci/inquest/internal/flake
            - github.com/inquest-ci/inquest/internal/loopback
            - github.com/inquest-ci/inquest/internal/secret
            - github.com/inquest-ci/inquest/internal/signature
        providers:
          files: ["**/internal/provider/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - github.com/inquest-ci/inquest/internal/flake
            - github.com/inquest-ci/inquest/internal/procgroup
            - github.com/inquest-ci/inquest/internal/provider
            - github.com/inquest-ci/inquest/internal/secret
        repair:
          files: ["**/internal/repair/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - github.com/inquest-ci/inquest/internal/flake
            - github.com/inquest-ci/inquest/internal/procgroup
            - github.com/inquest-ci/inquest/internal/repair
            - github.com/inquest-ci/inquest/internal/secret
            - github.com/inquest-ci/inquest/starter
        no-repository-code-in-the-server:
          files: ["**/api/*.go"]
          deny: [{pkg: github.com/inquest-ci/inquest/internal/repair, desc: the server never runs a repository's code}]
        store:
          files: ["**/internal/store/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - github.com/inquest-ci/inquest/internal/flake
            - github.com/inquest-ci/inquest/internal/formats
            - github.com/inquest-ci/inquest/internal/rules
            - github.com/inquest-ci/inquest/internal/secret
            - github.com/inquest-ci/inquest/internal/signature
            - github.com/inquest-ci/inquest/schema
        auth:
          files: ["**/internal/auth/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - github.com/inquest-ci/inquest/internal/flake
            - github.com/inquest-ci/inquest/internal/store
        measures:
          files: ["**/internal/backtest/*.go", "**/internal/eval/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - github.com/inquest-ci/inquest/internal/backtest
            - github.com/inquest-ci/inquest/internal/flake
            - github.com/inquest-ci/inquest/internal/hypothesis
            - github.com/inquest-ci/inquest/internal/ranking
            - github.com/inquest-ci/inquest/internal/rules
            - github.com/inquest-ci/inquest/internal/signature
        use-cases:
          files: ["**/internal/triage/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - github.com/inquest-ci/inquest/internal/action
            - github.com/inquest-ci/inquest/internal/flake
            - github.com/inquest-ci/inquest/internal/formats
            - github.com/inquest-ci/inquest/internal/hypothesis
            - github.com/inquest-ci/inquest/internal/provider
            - github.com/inquest-ci/inquest/internal/ranking
            - github.com/inquest-ci/inquest/internal/rules
            - github.com/inquest-ci/inquest/internal/secret
            - github.com/inquest-ci/inquest/internal/signature
            - github.com/inquest-ci/inquest/internal/store
            - github.com/inquest-ci/inquest/starter
        callers:
          files: ["**/api/*.go", "**/activities/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - github.com/inquest-ci/inquest/api/internal
            - github.com/inquest-ci/inquest/internal/auth
            - github.com/inquest-ci/inquest/internal/flake
            - github.com/inquest-ci/inquest/internal/formats
            - github.com/inquest-ci/inquest/internal/loopback
            - github.com/inquest-ci/inquest/internal/provider/github
            - github.com/inquest-ci/inquest/internal/repair
            - github.com/inquest-ci/inquest/internal/secret
            - github.com/inquest-ci/inquest/internal/store
            - github.com/inquest-ci/inquest/internal/triage
            - github.com/inquest-ci/inquest/starter
        workflows:
          files: ["**/workflows/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - github.com/inquest-ci/inquest/activities
            - github.com/inquest-ci/inquest/internal/flake
            - github.com/inquest-ci/inquest/starter
        wiring:
          files: ["**/worker/*.go", "**/internal/app/*.go"]
          deny:
            - {pkg: github.com/inquest-ci/inquest/internal/cli$, desc: that is a higher layer}
            - {pkg: github.com/inquest-ci/inquest/internal/cli/, desc: that is a higher layer}
        web: # all that they show comes from the API
          files: ["**/internal/web/*.go", "**/internal/mcp/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - github.com/inquest-ci/inquest/internal/client
            - github.com/inquest-ci/inquest/internal/flake
        feeders: # they send reports through the API
          files: ["**/internal/backfill/*.go", "**/internal/watch/*.go", "**/internal/layout/*.go", "**/internal/ledger/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - github.com/inquest-ci/inquest/internal/client
            - github.com/inquest-ci/inquest/internal/flake
            - github.com/inquest-ci/inquest/internal/formats
            - github.com/inquest-ci/inquest/internal/layout
            - github.com/inquest-ci/inquest/internal/ledger
            - github.com/inquest-ci/inquest/internal/provider/github
        ci-commands: # they link neither a database nor Temporal
          files: ["**/internal/cli/ci/*.go", "**/internal/cli/console/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - github.com/inquest-ci/inquest/internal/cli/console
            - github.com/inquest-ci/inquest/internal/client
            - github.com/inquest-ci/inquest/internal/flake
            - github.com/inquest-ci/inquest/internal/formats
            - github.com/inquest-ci/inquest/internal/markdown
            - github.com/inquest-ci/inquest/internal/runner
            - github.com/inquest-ci/inquest/internal/secret
        temporal-server:
          files: ["!**/internal/engine/*.go"]
          deny: [{pkg: go.temporal.io/server, desc: only internal/engine links the server}]
