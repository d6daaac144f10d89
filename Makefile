VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
LINT_VERSION := v2.15.0
LINT := .tools/golangci-lint-$(LINT_VERSION)/golangci-lint
FUZZTIME ?= 1m

.PHONY: build run demo test race lint fuzz clean

build: ## bin/secrev and bin/secrevd
	CGO_ENABLED=0 go build -trimpath -ldflags '-s -w -X secrev/cmd/internal/cli.Version=$(VERSION)' -o bin/ ./cmd/secrev ./cmd/secrevd

run: build ## the App; settings such as TARGETS=path/to/repo can follow
	@exec bin/secrevd serve

demo: build ## a clean push and a leak, against stand-ins on loopback
	@CGO_ENABLED=0 go run -trimpath ./internal/demo bin/secrevd

test: ## every test; needs only Go and git
	CGO_ENABLED=0 go test -trimpath ./...

race: ## the tests under the race detector, which needs a C compiler
	CGO_ENABLED=1 go test -race -timeout 30m ./...

lint: $(LINT)
	CGO_ENABLED=0 go vet -trimpath ./...
	CGO_ENABLED=0 $(LINT) run ./...

$(LINT):
	GOBIN=$(abspath $(@D)) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)

fuzz: ## each fuzz target, for FUZZTIME
	@set -e; for package in $$(go list ./...); do for target in $$(go test -list '^Fuzz' $$package | grep '^Fuzz'); do \
		go test -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) $$package; done; done

clean:
	rm -rf bin .tools
