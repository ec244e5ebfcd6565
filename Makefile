# Every target installs what it needs, into .cache. Only e2e needs root.

VERSION ?= $(shell hack/version.sh)
IMG ?= master-dns-operator:$(VERSION)
# Directories under manifests, such as OVERLAY='aws monitoring'.
OVERLAY ?= base
# More flags for go test, such as TESTFLAGS='-run Slot', and the packages to test.
TESTFLAGS ?=
PACKAGES ?= ./...
FUZZTIME ?= 10s
DIST ?= dist
# More flags for hack/release, such as RELEASEFLAGS='-platforms linux/arm64'.
RELEASEFLAGS ?=

# The release's flags everywhere, so that all targets share one build cache.
export CGO_ENABLED := 0
export GOFLAGS := $(sort $(shell go env GOFLAGS) -trimpath)
# A cache that checkouts share replays findings under another checkout's paths, which no exclusion matches.
export GOLANGCI_LINT_CACHE := $(CURDIR)/.cache/golangci-lint
tools := .cache/bin
release := go run ./hack/release -version '$(VERSION)' -image '$(IMG)' -out '$(DIST)' $(RELEASEFLAGS)
controller-gen := $(tools)/controller-gen paths=./api/... object crd

.PHONY: help demo demo-stop build test test-race fuzz e2e bench lint vet generate verify-generated release image push deploy

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "  %-18s%s\n", $$1, $$2 }' Makefile

demo: ## Replace a master on a local API server and watch DNS follow; KEEP=1 leaves it up
	@hack/tools.sh servers
	@echo "Building (a few minutes the first time)"
	@$(MAKE) --no-print-directory --silent build
	@go build -o .cache/demo/demo ./test/demo
	@MASTER_DNS_BIN='$(CURDIR)/bin' .cache/demo/demo $(if $(filter-out 0,$(KEEP)),-keep)

demo-stop: ## End what `make demo KEEP=1` left up
	@go run ./test/demo -stop

build: ## Build the three programs into bin
	go build -ldflags '-X $(shell go list -m)/pkg/version.release=$(VERSION)' -o bin/ ./cmd/...
	ln -sf kubectl-masterdns bin/oc-masterdns

test: ## Run the tests that need no root
	@hack/tools.sh servers peers
	hack/test.sh $(TESTFLAGS) $(PACKAGES)

test-race: ## Run the unit tests, and some against built daemons, under the race detector
	@hack/tools.sh servers peers
	hack/race.sh

fuzz: ## Run each fuzz target for FUZZTIME
	hack/fuzz.sh $(FUZZTIME)

e2e: ## As root: install Debian's servers and run the tests that need them
	@hack/debian.sh
	@hack/tools.sh servers peers
	hack/e2e.sh $(PACKAGES)

bench: ## Run the benchmarks, with BENCHFLAGS
	@hack/tools.sh servers
	go run ./test/bench $(BENCHFLAGS)

lint: ## Run golangci-lint, on the tests too
	@hack/tools.sh golangci-lint
	$(tools)/golangci-lint run $(PACKAGES)

vet: ## Run go vet, on the tests too
	go vet -tags e2e $(PACKAGES)

generate: ## Write the CRDs and the deep-copy code from api
	@hack/tools.sh controller-gen
	$(controller-gen) output:crd:dir=manifests/base/crds

verify-generated: ## Fail if `make generate` would change anything
	@hack/tools.sh controller-gen
	rm -rf .cache/generated
	$(controller-gen) output:crd:dir=.cache/generated/crds output:object:dir=.cache/generated
	diff -ru manifests/base/crds .cache/generated/crds
	diff -u api/v1alpha1/zz_generated.deepcopy.go .cache/generated/zz_generated.deepcopy.go

release: ## Write the plugin's archives, the images and install.yaml into dist
	$(release) all

image: ## Write only the images into dist, for `docker load` or `podman load`
	$(release) image

push: ## Push one image for all architectures to IMG, and write OVERLAY with its digest to dist/deploy.yaml
	$(if $(filter file,$(origin IMG)),$(error say where to push the image: make $(MAKECMDGOALS) IMG=registry.example.com/master-dns-operator:dev))
	$(release) -overlay '$(OVERLAY)' push

deploy: push ## Push, and apply that to the current cluster
	@command -v kubectl >/dev/null || hack/tools.sh servers
	PATH="$$PATH:$(CURDIR)/$(tools)" kubectl apply --server-side -f '$(DIST)/deploy.yaml'
