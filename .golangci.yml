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
          files: ["**/internal/flake/*.go", "**/internal/parallel/*.go", "**/internal/lazy/*.go", "**/internal/heap/*.go", "**/schema/*.go", "!$test"]
          allow: [$gostd, github.com/inquest-ci/inquest/internal/lazy]
        starter:
          files: ["**/starter/*.go", "!$test"]
          allow: [$gostd, go.temporal.io/sdk, go.temporal.io/api]
        pure:
          files: ["**/internal/logic/**", "**/internal/wire/**", "!$test"]
          list-mode: strict
          deny: [{pkg: database/sql}, {pkg: net/http}, {pkg: os/exec}, {pkg: math/rand}]
          allow:
            - $gostd
            - gonum.org
            - github.com/BurntSushi/toml
            - github.com/hashicorp/golang-lru/v2
            - github.com/hmarr/codeowners
            - github.com/zricethezav/gitleaks/v8/config
            - github.com/inquest-ci/inquest/internal/flake
            - github.com/inquest-ci/inquest/internal/lazy
            - github.com/inquest-ci/inquest/internal/logic
            - github.com/inquest-ci/inquest/internal/parallel
            - github.com/inquest-ci/inquest/internal/wire
        formats-and-measures:
          files: ["**/internal/formats/**", "**/internal/measure/**", "!$test"]
          list-mode: lax
          deny: &ours [{pkg: github.com/inquest-ci/inquest, desc: that is a higher layer}]
          allow:
            - github.com/inquest-ci/inquest/internal/parallel
            - github.com/inquest-ci/inquest/internal/flake
            - github.com/inquest-ci/inquest/internal/lazy
            - github.com/inquest-ci/inquest/internal/logic
            - github.com/inquest-ci/inquest/internal/measure
            - github.com/inquest-ci/inquest/internal/wire
        providers:
          files: ["**/internal/provider/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - github.com/inquest-ci/inquest/internal/flake
            - github.com/inquest-ci/inquest/internal/lazy
            - github.com/inquest-ci/inquest/internal/logic
            - github.com/inquest-ci/inquest/internal/provider
            - github.com/inquest-ci/inquest/internal/repo/process
            - github.com/inquest-ci/inquest/internal/wire
        repo:
          files: ["**/internal/repo/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - github.com/inquest-ci/inquest/internal/flake
            - github.com/inquest-ci/inquest/internal/lazy
            - github.com/inquest-ci/inquest/internal/formats
            - github.com/inquest-ci/inquest/internal/logic
            - github.com/inquest-ci/inquest/internal/repo
            - github.com/inquest-ci/inquest/internal/wire
        store:
          files: ["**/internal/store/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - github.com/inquest-ci/inquest/internal/parallel
            - github.com/inquest-ci/inquest/internal/flake
            - github.com/inquest-ci/inquest/internal/lazy
            - github.com/inquest-ci/inquest/internal/formats
            - github.com/inquest-ci/inquest/internal/logic
            - github.com/inquest-ci/inquest/internal/wire
            - github.com/inquest-ci/inquest/schema
        service:
          files: ["**/internal/service/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - github.com/inquest-ci/inquest/internal/flake
            - github.com/inquest-ci/inquest/internal/lazy
            - github.com/inquest-ci/inquest/internal/formats
            - github.com/inquest-ci/inquest/internal/logic
            - github.com/inquest-ci/inquest/internal/provider
            - github.com/inquest-ci/inquest/internal/service
            - github.com/inquest-ci/inquest/internal/store
            - github.com/inquest-ci/inquest/internal/wire
            - github.com/inquest-ci/inquest/starter
        api: # the server never runs a repository's code
          files: ["**/api/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - github.com/inquest-ci/inquest/api/internal
            - github.com/inquest-ci/inquest/internal/flake
            - github.com/inquest-ci/inquest/internal/lazy
            - github.com/inquest-ci/inquest/internal/formats
            - github.com/inquest-ci/inquest/internal/logic
            - github.com/inquest-ci/inquest/internal/service
            - github.com/inquest-ci/inquest/internal/store
            - github.com/inquest-ci/inquest/internal/wire
        temporal:
          files: ["**/activities/*.go", "**/workflows/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - github.com/inquest-ci/inquest/activities
            - github.com/inquest-ci/inquest/internal/client
            - github.com/inquest-ci/inquest/internal/flake
            - github.com/inquest-ci/inquest/internal/lazy
            - github.com/inquest-ci/inquest/internal/logic
            - github.com/inquest-ci/inquest/internal/provider/github
            - github.com/inquest-ci/inquest/internal/repo
            - github.com/inquest-ci/inquest/internal/service
            - github.com/inquest-ci/inquest/internal/store
            - github.com/inquest-ci/inquest/internal/wire
            - github.com/inquest-ci/inquest/starter
        client: # all that they know comes from the API
          files: ["**/internal/client/**", "**/internal/ui/web/**", "**/internal/ui/mcp/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - github.com/inquest-ci/inquest/internal/client
            - github.com/inquest-ci/inquest/internal/flake
            - github.com/inquest-ci/inquest/internal/lazy
            - github.com/inquest-ci/inquest/internal/formats
            - github.com/inquest-ci/inquest/internal/logic/action
            - github.com/inquest-ci/inquest/internal/provider
            - github.com/inquest-ci/inquest/internal/wire
        ci-commands: # they link neither a database nor Temporal
          files: ["**/internal/ui/cli/ci/**", "**/internal/ui/cli/console/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - github.com/inquest-ci/inquest/internal/client
            - github.com/inquest-ci/inquest/internal/flake
            - github.com/inquest-ci/inquest/internal/lazy
            - github.com/inquest-ci/inquest/internal/formats
            - github.com/inquest-ci/inquest/internal/heap
            - github.com/inquest-ci/inquest/internal/logic
            - github.com/inquest-ci/inquest/internal/repo/rerun
            - github.com/inquest-ci/inquest/internal/repo/runner
            - github.com/inquest-ci/inquest/internal/ui/cli/console
            - github.com/inquest-ci/inquest/internal/wire
        wiring:
          files: ["**/worker/*.go", "**/internal/app/**"]
          deny: [{pkg: github.com/inquest-ci/inquest/internal/ui/cli, desc: that is a higher layer}]
        temporal-server:
          files: ["!**/internal/app/engine/*.go"]
          deny: [{pkg: go.temporal.io/server, desc: only the engine links the server}]
        temporal-sdk:
          files: ["**/internal/repo/**", "**/internal/store/**", "**/internal/provider/**", "**/internal/client/**"]
          deny: [{pkg: go.temporal.io, desc: only workflows and what starts them know Temporal}]
