package gateway

import (
	"errors"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/assay/assay/reference/internal/gateway/catalog"
	"github.com/assay/assay/reference/internal/gateway/run"
)

func TestFailedLookupInHelpKeepsTheError(t *testing.T) {
	broken := catalog.Capability{Kind: catalog.Tool, Manifest: catalog.Manifest{Name: "shop"}, Broken: errors.New("bad YAML")}
	result := run.Failure("usage", "unrecognized arguments: --size", 2)
	for _, all := range []catalog.Catalog{nil, {broken}} {
		answer := new(gateway).withHelp(all, run.Request{Kind: catalog.Tool, Name: "shop", Action: "list"}, result)
		NewWithT(t).Expect(answer.payload).To(And(HaveField("Result", result), HaveField("Schema", BeNil())))
	}
}
