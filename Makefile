FUZZTIME ?= 30s

.PHONY: help build dev test test-race lint generate check bench fuzz

help: ## List the targets
	@awk -F':.*## ' '/^[a-z-]+:.*## / {printf "%-10s %s\n", $$1, $$2}' Makefile

build: ## Build bin/inquest
	go build -o bin/inquest ./cmd/inquest

dev: ## Serve ./.inquest from source
	go run ./cmd/inquest serve

test: ## Run every test
	go test ./...

test-race: ## Run the packages that share state between goroutines under the race detector
	go test -race ./internal/store ./internal/triage ./api

lint: ## Run golangci-lint, go vet, mypy and Temporal's workflowcheck
	golangci-lint run
	go vet ./...
	mypy --strict --cache-dir=/dev/null internal/runner/conftest.py internal/repair/pytest/scripts/*.py
	go tool -modfile=tools.mod workflowcheck ./workflows

generate: ## Rewrite docs/openapi.json from the routes
	go test ./api -run TestOpenAPI -update

check: lint test test-race ## Everything that CI checks
	go mod tidy -diff

bench: ## Measure the figures in docs/benchmarks.md
	go test ./cmd/inquest -run '^$$' -bench . -benchtime 3x -timeout 30m

fuzz: ## Fuzz each parser for FUZZTIME
	go test ./internal/formats -run '^$$' -fuzz FuzzReport -fuzztime $(FUZZTIME)
	go test ./internal/formats -run '^$$' -fuzz FuzzHistory -fuzztime $(FUZZTIME)
