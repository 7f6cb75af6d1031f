GOLANGCI_LINT ?= golangci-lint
# A selection of interop tests, as for go test -run.
INTEROP ?= .
# A selection of benchmarks, as for go test -bench.
BENCH ?= .
# What make dist builds for.
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
ACTIONLINT_VERSION = v1.7.12

# The settings of the installed binary, so that the tests, the linters and every build share what is compiled.
export CGO_ENABLED = 0
export GOFLAGS += -trimpath

.PHONY: build install dist test lint lint-action docs interop race bench soak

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

# The packages that run suites go one at a time, since each keeps every processor busy.
RUNS_SUITES = /(cmd/assay|packaging|suites.*)$$
test:
	go test $(TESTFLAGS) $$(go list ./... | grep -Ev '$(RUNS_SUITES)')
	go test $(TESTFLAGS) -p 1 -timeout 40m $$(go list ./... | grep -E '$(RUNS_SUITES)')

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

interop:
	CGO_ENABLED=0 go build -trimpath -o .cache/interop/assay ./cmd/assay
	go test -tags interop -count=1 -timeout 60m -v -run '$(INTEROP)' ./interop

race:
	$(MAKE) test CGO_ENABLED=1 TESTFLAGS=-race

bench: build
	ASSAY_BENCH_BINARY="$(CURDIR)/bin/assay" go test -tags bench -count=1 -timeout 60m -run '^$$' -bench '$(BENCH)' -benchtime 1x -v ./bench

soak: build
	ASSAY_BENCH_BINARY="$(CURDIR)/bin/assay" go test -tags bench -count=1 -timeout 120m -run Soak -v ./bench
