GOLANGCI_LINT ?= golangci-lint
# A selection of interop tests, as for go test -run.
INTEROP ?= .

.PHONY: build install dist test lint docs interop

build:
	CGO_ENABLED=0 go build -trimpath -o bin/assay ./cmd/assay

install:
	CGO_ENABLED=0 go install -trimpath ./cmd/assay

dist:
	rm -rf dist
	set -e; for os in linux darwin; do for arch in amd64 arm64; do \
		name=assay-$$os-$$arch; \
		CGO_ENABLED=0 GOOS=$$os GOARCH=$$arch go build -trimpath -ldflags=-s -o dist/$$name/assay ./cmd/assay; \
		cp LICENSE README.md dist/$$name; \
		tar -C dist -czf dist/$$name.tar.gz $$name; \
		rm -r dist/$$name; \
	done; done
	cd dist && { sha256sum *.tar.gz 2>/dev/null || shasum -a 256 *.tar.gz; } > SHA256SUMS

# One package at a time: the suites already keep every processor busy.
test:
	go test -p 1 -timeout 20m ./...

lint:
	go vet -tags interop ./...
	GOOS=darwin go build -o /dev/null ./cmd/assay
	$(GOLANGCI_LINT) run --build-tags interop ./...
	cd interop/cloners/go-git && go vet . && $(GOLANGCI_LINT) run .

docs:
	ASSAY_UPDATE=1 go test -tags interop -count=1 -run 'IsCurrent$$' ./...

interop:
	CGO_ENABLED=0 go build -o .cache/interop/assay ./cmd/assay
	go test -tags interop -count=1 -timeout 60m -v -run '$(INTEROP)' ./interop
