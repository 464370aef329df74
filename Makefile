# Tools that the targets fetch go under .tools. None of them needs root.
BIN := $(CURDIR)/bin/kcfgtool
VENV := $(CURDIR)/.tools/venv
PYTHON ?= python3
Z3_VERSION := 5.5.0.0
GOLANGCI_LINT_VERSION := v2.12.2
# A relative path, since make splits targets at spaces.
GOLANGCI_LINT ?= .tools/golangci-lint-$(GOLANGCI_LINT_VERSION)/golangci-lint

export PATH := $(CURDIR)/bin:$(PATH):$(VENV)/bin
export KCFG_PYTHON := $(VENV)/bin/python
export KCFG_CORPUS
PIP_INSTALL := "$(KCFG_PYTHON)" -m pip install --quiet --disable-pip-version-check

.PHONY: build
build: ## Build bin/kcfgtool
	CGO_ENABLED=0 go build -o "$(BIN)" ./cmd/kcfgtool

.PHONY: demo
demo: build z3 ## Push down the demo proof, and draw it before and after
	"$(BIN)" pushdown testdata/kcfg/demo -o out/demo --force
	"$(BIN)" view testdata/kcfg/demo out/demo/demo -o out/demo.html --force

.PHONY: test
test: test-go test-python ## Run the tests; those on real proofs need KCFG_CORPUS

.PHONY: test-go
test-go: venv
	go test ./...

CONCURRENT := ./term ./kdef ./smt ./proof ./batch ./gate ./diff ./explain ./internal/parallel ./internal/server \
	./explore ./explore/internal/... ./explore/kube/apiserver ./explore/kube/standin ./explore/kube/internal/transport ./explore/kube/internal/wiring

.PHONY: test-race
test-race: venv ## Run the tests of the concurrent packages, shortened, under the race detector
	go test -race -short $(CONCURRENT)
	@# All of this package is too slow under the detector. This test searches and simulates in one process.
	go test -race -run TestTheModesCheckEachOther ./explore/kube

.PHONY: lint
lint: lint-go lint-python ## Run golangci-lint, ruff and mypy

.PHONY: lint-go
lint-go: $(GOLANGCI_LINT)
	for module in $$(git ls-files '*go.mod'); do \
		(cd "$$(dirname $$module)" && "$(abspath $(GOLANGCI_LINT))" run ./...) || exit 1; \
	done

$(GOLANGCI_LINT):
	GOBIN="$(abspath $(@D))" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)

.PHONY: z3
z3:
	@command -v z3 >/dev/null || $(MAKE) --no-print-directory .tools/venv/bin/z3

.tools/venv/bin/z3: | .tools/venv/pyvenv.cfg
	$(PIP_INSTALL) z3-solver==$(Z3_VERSION)

.PHONY: venv
venv: z3 .tools/venv/installed

.tools/venv/pyvenv.cfg:
	$(PYTHON) -m venv "$(VENV)"

.tools/venv/installed: requirements-test.txt .tools/venv/pyvenv.cfg
	$(PIP_INSTALL) -r requirements-test.txt
	touch $@

include mk/*.mk

.PHONY: help
help: ## List the targets
	@grep -h '^[a-z0-9-]*:.*##' Makefile mk/*.mk | sed 's/:.*## /\t/' | sort | expand -t 20
