package mcp

import (
	"cmp"
	"context"
	"fmt"
	"slices"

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

var catalog = area{Name: "catalog", Specs: specs{{
	Name: "paging-ends", Catches: "endless-pages empty-cursor",
	Must: "Following nextCursor comes to a last page.",
	Fix:  "leave nextCursor out of the last page; an empty one is a cursor too.",
	Run: func(ctx SpecContext, r *rig) {
		all := r.listAll(ctx)
		Expect(all.Endless == "").To(Hold("%s", all.Endless))
		showNamed(all)
	},
}, {
	Name: "unique-names", Catches: "overlapping-pages", Basis: mcpwire.November2025.Cite("Tools: Tool Names"),
	Should: "No two tools have the same name, on any page.",
	Fix:    "list each tool once; a client cannot call the second of a name.",
	Run: func(ctx SpecContext, r *rig) {
		seen, twice := map[string]bool{}, []string{}
		for _, tool := range showNamed(r.listAll(ctx)).Tools {
			if seen[tool.Name] {
				twice = append(twice, tool.Name)
			}
			seen[tool.Name] = true
		}
		Expect(twice).To(BeNone("listed more than once:"))
	},
}, {
	Name: "valid-schemas", Catches: "untyped-schemas capital-keys", Basis: mcpwire.November2024.Cite("Tools; the default dialect since 2025-11-25"),
	Must: "Every tool has a name, and an input schema that is a valid JSON Schema of the type object.",
	Fix:  `give each inputSchema "type": "object", and check it against its draft's meta-schema.`,
	Run: func(ctx SpecContext, r *rig) {
		all := r.listAll(ctx)
		Expect(all.Malformed == "").To(Hold("%s", all.Malformed))
		var flaws []string
		for _, tool := range wholeOf(all).Tools {
			if flaw := flawOf(tool, r.Revision); flaw != "" {
				flaws = append(flaws, fmt.Sprintf("%q %s", tool.Name, flaw))
			}
		}
		Expect(flaws).To(BeNone("the tool"))
	},
}, {
	Name: "size", Catches: "bloated-catalog",
	Should: "The whole catalog is within its size budget, by default 64 KiB.",
	Fix:    "shorten descriptions, or put a large registry behind a few discovery tools; catalog_budget in the target file sets the limit.",
	Run: func(ctx SpecContext, r *rig) {
		all := showNamed(r.listAll(ctx))
		budget := cmp.Or(r.section.CatalogBudget, defaultBudget)
		Expect(all.Bytes <= budget).To(Hold("%s take %d bytes, and the budget is %d", text.Count(len(all.Tools), "tool"), all.Bytes, budget))
	},
}}}

func (r *rig) listAll(ctx context.Context) mcpwire.Listing {
	// A server whose tools the target file maps has a catalog, whatever it declares.
	if r.open(ctx); r.Greeting.Capabilities.Tools == nil && r.section.Tools == (target.MCPTools{}) {
		r.skipRound("the server does not declare the capability tools")
	}
	all := r.ListTools(ctx)
	Control(len(all.Tools) > 0 || all.Endless != "" || all.Malformed != "").To(Hold("the server lists no tool"))
	return all
}

// wholeOf is the control that a listing has every tool.
func wholeOf(all mcpwire.Listing) mcpwire.Listing {
	Control(all.Malformed == "").To(Hold("%s", all.Malformed))
	Control(all.Endless == "" || all.Loops && len(all.Tools) > 0).To(Hold("the catalog has no end: %s", all.Endless))
	return all
}

// showNamed is the control that a client finds the tools in a listing.
func showNamed(all mcpwire.Listing) mcpwire.Listing {
	nameless := slices.ContainsFunc(wholeOf(all).Tools, func(tool mcpwire.Tool) bool { return tool.Name == "" })
	Control(!nameless).To(Hold(`a tool of the catalog has no "name"`))
	return all
}

func flawOf(t mcpwire.Tool, revision mcpwire.Revision) string {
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
		err = checkSchema(document, revision)
	}
	if err != nil {
		return "has an invalid input schema: " + text.Clip(err.Error(), 300)
	}
	return ""
}
