GOLANGCI_LINT ?= golangci-lint
# A selection of interop tests, as for go test -run.
INTEROP ?= .

.PHONY: build test lint docs interop

build:
	CGO_ENABLED=0 go build -trimpath -o bin/assay ./cmd/assay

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
