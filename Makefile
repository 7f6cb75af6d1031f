GOLANGCI_LINT ?= golangci-lint
# A selection of interop tests, as for go test -run.
INTEROP ?= .
# A selection of benchmarks, as for go test -bench.
BENCH ?= .
# How long make fuzz runs each target, and a regular expression on FILE:FUNCTION that selects them.
FUZZTIME ?= 1m
FUZZ ?= .
# What make dist builds for.
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
ACTIONLINT_VERSION = v1.7.12

# The settings of the installed binary, so that the tests, the linters and every build share what is compiled.
export CGO_ENABLED = 0
export GOFLAGS += -trimpath

.PHONY: build install dist test lint lint-action docs edition fuzz interop race bench soak

build:
	CGO_ENABLED=0 go build -trimpath -o bin/assay ./cmd/assay

install:
	CGO_ENABLED=0 go install -trimpath ./cmd/assay

# The archives name root as the owner: root's tar would otherwise unpack files that the builder's user id can change.
dist:
	rm -rf dist
	set -e; for platform in $(PLATFORMS); do \
		os=$${platform%/*}; arch=$${platform#*/}; name=assay-$$os-$$arch; \
		CGO_ENABLED=0 GOOS=$$os GOARCH=$$arch go build -trimpath -ldflags=-s -o dist/$$name/assay ./cmd/assay; \
		cp -R LICENSE README.md docs dist/$$name; \
		chmod -R u=rwX,go=rX dist/$$name; \
		COPYFILE_DISABLE=1 tar -C dist --owner=root:0 --group=root:0 -czf dist/$$name.tar.gz $$name; \
		rm -r dist/$$name; \
	done
	cd dist && { sha256sum *.tar.gz 2>/dev/null || shasum -a 256 *.tar.gz; } > SHA256SUMS

# The packages that run suites go two at a time: one alone often waits, and more would crowd their targets.
RUNS_SUITES = /(cmd/assay|packaging|suites.*)$$
test:
	go test $(TESTFLAGS) $$(go list ./... | grep -Ev '$(RUNS_SUITES)')
	go test $(TESTFLAGS) -p 2 -timeout 40m $$(go list ./... | grep -E '$(RUNS_SUITES)')

lint: lint-action
	go vet -tags interop,bench ./...
	GOOS=darwin go build -o /dev/null ./cmd/assay
	$(GOLANGCI_LINT) run --build-tags interop,bench ./...
	cd interop/cloners/go-git && go vet . && $(GOLANGCI_LINT) run .

lint-action:
	GOBIN="$(CURDIR)/.cache/bin" go install github.com/rhysd/actionlint/cmd/actionlint@$(ACTIONLINT_VERSION)
	packaging/lint-action.sh "$(CURDIR)/.cache/bin/actionlint"

docs:
	ASSAY_UPDATE=1 go test -tags interop -count=1 -run 'IsCurrent$$' ./...

# Freezes today's checks and levels. An edition that has been released must never be written again.
edition: build
	@test -n "$(EDITION)" || { echo 'name it, as in: make edition EDITION=2027.1' >&2; exit 2; }
	bin/assay list | awk '$$2 == "must" || $$2 == "should" { print $$1, $$2 }' > internal/check/editions/$(EDITION).txt

# go test fuzzes one target at a time. A failure does not keep the others from their turn.
# By default it may spend a minute on shortening each new input, which would leave no time to search.
fuzz:
	@failed=; for found in $$(grep -rEo --include='*_test.go' --exclude-dir=node_modules --exclude-dir=.cache '^func Fuzz[A-Za-z0-9]*' . | sed 's/:func /:/' | grep -E '$(FUZZ)' | sort); do \
		echo "$$found"; \
		go test -run '^$$' -fuzz "^$${found#*:}\$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 20x "$$(dirname "$${found%:*}")" || failed="$$failed $$found"; \
	done; \
	test -z "$$failed" || { echo "failed:$$failed" >&2; exit 1; }

interop:
	CGO_ENABLED=0 go build -trimpath -o .cache/interop/assay ./cmd/assay
	go test -tags interop -count=1 -timeout 6h -v -run '$(INTEROP)' ./interop

race:
	$(MAKE) test CGO_ENABLED=1 TESTFLAGS=-race

bench: build
	ASSAY_BENCH_BINARY="$(CURDIR)/bin/assay" go test -tags bench -count=1 -timeout 6h -run '^$$' -bench '$(BENCH)' -benchtime 1x -v ./bench

soak: build
	ASSAY_BENCH_BINARY="$(CURDIR)/bin/assay" go test -tags bench -count=1 -timeout 120m -run Soak -v ./bench
