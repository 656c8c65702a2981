FUZZTIME ?= 30s
MODEL_PORT ?= 8239
PROGRAMS ?= inquest inquest-ci
AGENTS ?= @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3 @google/gemini-cli@0.72.0 @moonshot-ai/kimi-code@2.1.0
AGENTS_DIR ?= $(CURDIR)/.tools/agents

.PHONY: help build dist dev test test-race test-agents test-api eval-model lint generate freeze check bench fuzz

help: ## List the targets
	@awk -F':.*## ' '/^[a-z-]+:.*## / {printf "%-12s %s\n", $$1, $$2}' Makefile

build: ## Build bin/inquest and bin/inquest-ci
	go build -o bin/ ./cmd/...

dist: ## Build a release's binaries in bin/dist
	for program in $(PROGRAMS); do for target in linux-amd64 linux-arm64 darwin-amd64 darwin-arm64 windows-amd64.exe; do \
		platform=$${target%.exe}; \
		CGO_ENABLED=0 GOOS=$${platform%-*} GOARCH=$${platform#*-} go build -trimpath -ldflags=-s -o bin/dist/$$program-$$target ./cmd/$$program || exit; \
	done; done
	cd bin/dist && sha256sum inquest-* > SHA256SUMS

dev: ## Serve ./.inquest from source
	go run ./cmd/inquest serve

test: ## Run every test
	go test -timeout 40m ./...

test-race: ## Run the packages that share state between goroutines under the race detector
	go test -race -timeout 30m ./internal/store ./internal/service/... ./worker ./api

test-agents: ## Run the real coding agents with no network (Linux, Node 22.19 or later)
	npm install --prefix "$(AGENTS_DIR)" --ignore-scripts --no-audit --no-fund $(AGENTS)
	go test -tags agents -c -o "$(AGENTS_DIR)/agent.test" ./internal/provider/agent
	cd "$(AGENTS_DIR)" && PATH="$$PWD/node_modules/.bin:$$PATH" unshare --map-root-user --net sh -ec \
		'ip link set lo up; node node_modules/@anthropic-ai/claude-code/install.cjs; ./agent.test -test.run Real -test.v -test.timeout 20m'

test-api: build ## Check the API against its OpenAPI document with schemathesis, with no network (Linux, uv)
	UV_TOOL_DIR=.tools/uv UV_TOOL_BIN_DIR=.tools/bin uv tool install --quiet schemathesis==4.32.5
	unshare --map-root-user --net bash api/testdata/schemathesis.sh "$(CURDIR)/bin/inquest" "$(CURDIR)/.tools/bin/schemathesis"

eval-model: build ## Measure the hypotheses of a small real model (uv, and llama.cpp's llama-server)
	mkdir -p .tools
	test -s .tools/smollm.gguf || uv run --no-project --with gguf,safetensors,ml_dtypes,huggingface_hub internal/measure/eval/testdata/smollm.py .tools/smollm.gguf
	llama-server --model .tools/smollm.gguf --ctx-size 4096 --parallel 1 --seed 1 --host 127.0.0.1 --port $(MODEL_PORT) --log-disable & trap "kill $$!" EXIT; \
	curl --silent --fail --retry 60 --retry-all-errors --retry-delay 1 --output /dev/null http://127.0.0.1:$(MODEL_PORT)/health && \
	INQUEST_MODEL_URL=http://127.0.0.1:$(MODEL_PORT) INQUEST_MODEL=SmolLM2-135M-Instruct bin/inquest eval hypotheses -n 1

lint: ## Run golangci-lint, go vet, mypy, Temporal's workflowcheck, and the checks of the deployment files
	golangci-lint run
	go vet ./...
	GOOS=windows go vet ./cmd/inquest-ci
	mypy --strict --cache-dir=/dev/null internal/repo/runner/*.py deploy/pytest/*.py internal/repo/repair/pytest/scripts/*.py
	go tool -modfile=tools.mod workflowcheck ./workflows
	actionlint -ignore 'unexpected key "queue"' .github/workflows/*.yml deploy/action/examples/*.yml # it does not know that key yet
	shellcheck api/install.sh api/testdata/*.sh deploy/action/*.sh internal/service/testdata/*/record.sh
	POSTGRES_PASSWORD=unused docker-compose config --quiet

generate: ## Rewrite docs/openapi.json from the routes, and add what is new to the promises
	go test ./api -run TestOpenAPI -update
	CI=true go test ./cmd/inquest -run TestPromised -promise

freeze: ## Keep what this version stores, as RELEASE, for every later one to open
	CI=true go test ./cmd/inquest -run TestFreeze -freeze $(or $(RELEASE),$(error name it, as in: make freeze RELEASE=1.1))

check: lint test test-race ## Everything that CI checks
	go mod tidy -diff

bench: ## Measure the figures in docs/benchmarks.md
	go test ./cmd/inquest -run '^$$' -bench . -benchtime 1x -timeout 3h

fuzz: ## Fuzz each parser for FUZZTIME
	go test ./internal/formats -run '^$$' -fuzz FuzzReport -fuzztime $(FUZZTIME)
	go test ./internal/formats -run '^$$' -fuzz FuzzHistory -fuzztime $(FUZZTIME)
