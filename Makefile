VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
LINK := -s -w -X secrev/cmd/internal/cli.Version=$(VERSION)
BUILD := CGO_ENABLED=0 go build -trimpath -ldflags '$(LINK)'
# The companion that we ship inlines nothing in these packages, which is 500 KB less. The first
# three lines come along with its libraries, and it spends little time in the rest.
COLD := net/... vendor/golang.org/x/net/... vendor/golang.org/x/text/... crypto/tls crypto/x509/... crypto/hpke \
	$(addprefix crypto/internal/fips140/,nistec/... mldsa mlkem bigmod ecdsa ecdh rsa edwards25519/...) \
	text/template/... log/slog github.com/rs/... github.com/betterleaks/... \
	math/big github.com/spf13/... github.com/google/jsonschema-go/... github.com/pandatix/... golang.org/x/mod/... \
	$(addprefix github.com/expr-lang/expr/,builtin checker/... compiler parser/... optimizer) \
	$(addprefix secrev/,cmd/... scan/tools/... scan/proof scan/osv scan/deps/lockfile)
BUILD_SMALL := CGO_ENABLED=0 go build -trimpath -ldflags '$(LINK) -funcalign=16' $(foreach package,$(COLD),-gcflags=$(package)=-l)
LINT_VERSION := v2.16.0
LINT := .tools/golangci-lint-$(LINT_VERSION)/golangci-lint
GREMLINS_VERSION := v0.6.0
GREMLINS := $(abspath .tools/gremlins-$(GREMLINS_VERSION)/gremlins)
PYTHON_LINT := .tools/python-lint/bin
HOOK_TOOLS := $(abspath .tools/hooks)
PEERS := .tools/peers
SCANNERS := $(abspath .tools/scanners)
SMALL_MODEL := $(abspath .tools/model)
FUZZTIME ?= 1m
DEPLOY_TOOLS := $(abspath .tools/deploy)
SYSTEMS := linux-amd64 linux-arm64 darwin-amd64 darwin-arm64 windows-amd64
PREFIX ?= /usr/local
SOAK := SECREV_SOAK=1000 CGO_ENABLED=0 go test ./internal/e2e -trimpath -count=1 -timeout 60m -v

.PHONY: build run demo test test-postgres soak soak-faults soak-night soak-limits race lint cross tools hook-tools small-model bench fuzz mutate gremlins clean test-small-model

build: ## bin/secrev and bin/secrevd
	$(BUILD) -o bin/ ./cmd/secrev ./cmd/secrevd

run: build ## the App; settings such as TARGETS=path/to/repo can follow
	@exec bin/secrevd serve

demo: build ## a clean push and a leak, against stand-ins on loopback
	@CGO_ENABLED=0 go run -trimpath ./internal/demo bin/secrevd

# Some tests build or list the code in a child process, which go test's cache cannot see.
test: ## every test; needs only Go and git, and lists those that it skips for want of a tool
	CGO_ENABLED=0 go run -trimpath ./internal/testreport -trimpath -count=1 -timeout 30m ./...

test-postgres: ## the App's tests again, with each store in a real PostgreSQL that this starts
	CGO_ENABLED=0 go run -trimpath ./internal/pgtest/with go test -trimpath -count=1 -timeout 30m ./app/... ./handlers/... ./internal/e2e

soak: soak-faults soak-night soak-limits ## all of the long runs

soak-faults: ## 2,000 pushes under every fault, on SQLite and on PostgreSQL with three workers
	$(SOAK) -parallel 1 -run TestSoakOn

soak-night: ## a first and then a clean night over 1,000 stand-in repositories
	$(SOAK) -run TestCleanNightIsCheap

soak-limits: ## full disks and huge inputs, under a memory cap; needs Linux with user namespaces
	SECREV_LIMITS=1 CGO_ENABLED=0 go test -trimpath -count=1 -timeout 60m -v -parallel 1 -exec 'unshare --map-root-user --mount' -run 'TestLimit$(ONLY)' ./internal/e2e

race: ## the tests under the race detector, which needs a C compiler
	CGO_ENABLED=1 go test -race -count=1 -timeout 30m ./...

lint: $(LINT) $(PYTHON_LINT)/mypy
	CGO_ENABLED=0 go vet -trimpath ./...
	CGO_ENABLED=0 $(LINT) run ./...
	$(PYTHON_LINT)/ruff check --no-cache --target-version py314 scan
	$(PYTHON_LINT)/mypy --python-version 3.14 --cache-dir /dev/null --ignore-missing-imports --disallow-untyped-defs scan/tools/*.py

$(PYTHON_LINT)/mypy:
	python3 -m venv $(dir $(@D))
	$(@D)/pip install --quiet --disable-pip-version-check ruff==0.17.9 mypy==2.5.0

$(LINT):
	GOBIN=$(abspath $(@D)) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)

cross: ## the companion for each system, in bin/SYSTEM-ARCH; none may pass 14 MB
	@set -e; for target in $(SYSTEMS); do \
		GOOS=$${target%-*} GOARCH=$${target#*-} $(BUILD_SMALL) -o bin/$$target/ ./cmd/secrev; \
		size=$$(cat bin/$$target/secrev$$(GOOS=$${target%-*} go env GOEXE) | wc -c); echo "$$target: $$size bytes"; test $$size -le 14000000; done

.PHONY: install uninstall dist test-install

install: build ## both programs, the units and the docs, below DESTDIR and PREFIX
	deploy/package install "$(PREFIX)" "$(DESTDIR)"

uninstall:
	deploy/package uninstall "$(PREFIX)" "$(DESTDIR)"

dist: cross ## an archive for each of SYSTEMS and a .deb for each Linux, in dist; needs GNU tar and dpkg-deb
	@set -e; for target in $(filter linux-%,$(SYSTEMS)); do GOOS=linux GOARCH=$${target#*-} $(BUILD) -o bin/$$target/ ./cmd/secrevd; done
	VERSION="$(VERSION)" deploy/package dist $(SYSTEMS)

test-install: $(DEPLOY_TOOLS)/bin/docker-compose ## installs each package in a temporary folder and uses it; needs micromamba, dpkg and systemd
	$(DEPLOY_TOOLS)/bin/shellcheck deploy/package deploy/install-scanners deploy/debian/p*
	SECREV_DEPLOY_TOOLS=$(DEPLOY_TOOLS)/bin CGO_ENABLED=0 go test -trimpath -count=1 -timeout 30m -v ./internal/dist

$(DEPLOY_TOOLS)/bin/docker-compose:
	rm -rf $(DEPLOY_TOOLS)
	micromamba create --quiet --yes --prefix $(DEPLOY_TOOLS) --override-channels --channel conda-forge docker-compose=5.5.1 shellcheck=0.11.0

hook-tools: $(HOOK_TOOLS)/bin ## the real programs that the hooks are tested beside; needs micromamba, npm and python3

$(HOOK_TOOLS)/bin:
	rm -rf $(HOOK_TOOLS)
	micromamba create --quiet --yes --prefix $(HOOK_TOOLS)/git --override-channels --channel conda-forge git=2.56.0 git-lfs=3.7.1
	npm install --silent --ignore-scripts --prefix $(HOOK_TOOLS)/npm husky@9.1.7 lefthook@2.3.3
	python3 -m venv $(HOOK_TOOLS)/python
	$(HOOK_TOOLS)/python/bin/pip install --quiet --disable-pip-version-check pre-commit==4.7.0
	mkdir $@
	ln -s ../git/bin/git-lfs ../npm/node_modules/.bin/husky ../npm/node_modules/.bin/lefthook ../python/bin/pre-commit $@

bench: build $(PEERS)/gitleaks ## secrev beside its peers; REPOS="a b" adds those trees and histories and a night, TREE=repo EDIT=file tier 1 (make tools), ONLY="tree push" picks
	@CGO_ENABLED=0 go run -trimpath ./internal/bench bin $(PEERS) $(REPOS)

$(PEERS)/gitleaks:
	GOBIN=$(abspath $(@D)) go install github.com/betterleaks/betterleaks@v1.10.1
	GOBIN=$(abspath $(@D)) go install github.com/zricethezav/gitleaks/v8@v8.30.1

fuzz: ## each fuzz target, for FUZZTIME
	@set -e; for package in $$(go list ./...); do for target in $$(go test -list '^Fuzz' $$package | grep '^Fuzz'); do \
		go test -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) $$package; done; done

mutate: ## breaks each guarantee, and requires its test to fail; ONLY="a b" picks some
	@CGO_ENABLED=0 go run -trimpath ./internal/mutate $(ONLY)

# gremlins copies its module for each worker, so it gets a small one. It sets its time-out
# by its first run of the tests, which should be neither cached nor a cold build.
gremlins: $(GREMLINS) ## the tests of decide must kill 90% of its mutants
	@set -e; copy=$$(mktemp -d); trap 'rm -rf "$$copy"' EXIT; export CGO_ENABLED=0 GOFLAGS='-trimpath -count=1 -vet=off'; \
		tar cf - go.mod go.sum decide internal/gittest internal/mutate | tar xf - -C "$$copy"; cd "$$copy"; go test -cover ./decide; \
		$(GREMLINS) unleash --timeout-coefficient 30 --output-statuses lt --output report.json ./decide; \
		go run ./internal/mutate -gremlins report.json

$(GREMLINS):
	GOBIN=$(@D) go install github.com/go-gremlins/gremlins/cmd/gremlins@$(GREMLINS_VERSION)

clean:
	rm -rf bin dist .tools

tools: $(SCANNERS)/bin ## the outside scanners, pinned, in .tools/scanners/bin; needs Python 3.14 and Node.js 26

$(SCANNERS)/bin:
	deploy/install-scanners $(SCANNERS)

small-model: $(SMALL_MODEL)/model.gguf ## llama.cpp and SmolLM2-135M-Instruct in .tools/model (1.1 GB); needs micromamba and python3

$(SMALL_MODEL)/model.gguf:
	rm -rf $(SMALL_MODEL)
	micromamba create --quiet --yes --prefix $(SMALL_MODEL) --override-channels --channel conda-forge 'llama.cpp=9222=cpu*'
	set -e; work=$$(mktemp -d); trap 'rm -rf "$$work"' EXIT; python3 -m venv $$work; \
		$$work/bin/pip install --quiet --disable-pip-version-check gguf==0.19.0 huggingface_hub==2.10.0; \
		$$work/bin/hf download --quiet --local-dir $$work/model HuggingFaceTB/SmolLM2-135M-Instruct \
			config.json model.safetensors tokenizer.json tokenizer_config.json; \
		$$work/bin/python scan/model/providers/testdata/to_gguf.py $$work/model $@.part
	mv $@.part $@

test-small-model: small-model ## a whole night on that real model, which must fail the canary
	SECREV_SMALL_MODEL=$(abspath $(SMALL_MODEL)) CGO_ENABLED=0 go test -trimpath -count=1 -timeout 90m -v -run TestSmallModel ./internal/e2e
