package mcp

import (
	"cmp"
	"context"
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/jsonrpc"
	"github.com/assay/assay/internal/target"
	"github.com/assay/assay/internal/text"
	"github.com/assay/assay/internal/userfile"
	"github.com/assay/assay/suites/internal/mcpwire"
)

// defaultBudget is about 16,000 tokens, which every request to the model then carries.
const defaultBudget = 64 << 10

var catalog = area{Name: "catalog", Basis: mcpwire.Specification + "Tools", Specs: specs{{
	Name: "paging-ends", Catches: "endless-pages", Basis: OwnRule,
	Must: "Following nextCursor comes to a last page.",
	Fix:  "leave nextCursor out of the last page.",
	Run: func(ctx SpecContext, r *rig) {
		endless := r.listAll(ctx).Endless
		Expect(endless == "").To(Hold("%s", endless))
	},
}, {
	Name: "unique-names", Catches: "overlapping-pages",
	Must: "No two tools have the same name, on any page.",
	Fix:  "list each tool once; a client cannot call the second of a name.",
	Run: func(ctx SpecContext, r *rig) {
		seen, twice := map[string]bool{}, []string{}
		for _, tool := range r.wholeCatalog(ctx).Tools {
			if seen[tool.Name] {
				twice = append(twice, tool.Name)
			}
			seen[tool.Name] = true
		}
		Expect(twice).To(BeNone("listed more than once:"))
	},
}, {
	Name: "valid-schemas", Catches: "untyped-schemas",
	Must: "Every tool has a name, and an input schema that is a valid JSON Schema of the type object.",
	Fix:  `give each inputSchema "type": "object", and check it against its draft's meta-schema.`,
	Run: func(ctx SpecContext, r *rig) {
		var flaws []string
		for _, tool := range r.wholeCatalog(ctx).Tools {
			if flaw := flawOf(tool); flaw != "" {
				flaws = append(flaws, fmt.Sprintf("%q %s", tool.Name, flaw))
			}
		}
		Expect(flaws).To(BeNone("the tool"))
	},
}, {
	Name: "size", Catches: "bloated-catalog", Basis: OwnRule,
	Should: "The whole catalog is within its size budget, by default 64 KiB.",
	Fix:    "shorten descriptions, or put a large registry behind a few discovery tools; catalog_budget in the target file sets the limit.",
	Run: func(ctx SpecContext, r *rig) {
		all := r.wholeCatalog(ctx)
		budget := cmp.Or(r.section.CatalogBudget, defaultBudget)
		Expect(all.Bytes <= budget).To(Hold("%s take %d bytes, and the budget is %d", text.Count(len(all.Tools), "tool"), all.Bytes, budget))
	},
}}}

func (r *rig) listAll(ctx context.Context) mcpwire.Listing {
	// A server whose tools the target file maps has a catalog, whatever it declares.
	if r.open(ctx); !r.hasTools && r.section.Tools == (target.MCPTools{}) {
		NotOffered("the server does not declare the capability tools")
	}
	all := r.ListTools(ctx)
	Control(len(all.Tools) > 0 || all.Endless != "").To(Hold("the server lists no tool"))
	return all
}

func (r *rig) wholeCatalog(ctx context.Context) mcpwire.Listing {
	all := r.listAll(ctx)
	Control(all.Endless == "").To(Hold("the catalog has no end: %s", all.Endless))
	return all
}

func flawOf(t mcpwire.Tool) string {
	var root struct {
		Type string `json:"type"`
	}
	if t.Name == "" {
		return "has no name"
	}
	if jsonrpc.Unmarshal(t.InputSchema, &root) != nil || root.Type != "object" {
		return "has an input schema that is not of the type object"
	}
	var document any
	err := jsonrpc.Unmarshal(t.InputSchema, &document)
	if err == nil {
		tooLarge := new(userfile.SchemaSize).Add(document)
		Control(tooLarge == nil).To(Hold("the input schema of %q cannot be checked: %v", t.Name, tooLarge))
		err = checkSchema(document)
	}
	if err != nil {
		return "has an invalid input schema: " + text.Clip(err.Error(), 300)
	}
	return ""
}
