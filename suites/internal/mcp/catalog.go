package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/schema"
	"github.com/assay/assay/internal/text"
)

const (
	// defaultBudget is about 16,000 tokens, which every request to the model then carries.
	defaultBudget = 64 << 10
	mostPages     = 1000
)

var catalog = area{Name: "catalog", Basis: specification + "Tools", Specs: specs{{
	Name: "paging-ends", Catches: "endless-pages", Basis: specification + "Pagination",
	Must: "Following nextCursor comes to a last page.",
	Fix:  "leave nextCursor out of the last page.",
	Run: func(ctx SpecContext, r *rig) {
		_, _, endless := r.listAll(ctx)
		Expect(endless == "").To(Hold("%s", endless))
	},
}, {
	Name: "unique-names", Catches: "overlapping-pages",
	Must: "No two tools have the same name, on any page.",
	Fix:  "list each tool once; a client cannot call the second of a name.",
	Run: func(ctx SpecContext, r *rig) {
		tools, _ := r.wholeCatalog(ctx)
		seen, twice := map[string]bool{}, []string{}
		for _, tool := range tools {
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
		tools, _ := r.wholeCatalog(ctx)
		var flaws []string
		for _, tool := range tools {
			if flaw := tool.flaw(); flaw != "" {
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
		tools, size := r.wholeCatalog(ctx)
		budget := cmp.Or(r.section.CatalogBudget, defaultBudget)
		Expect(size <= budget).To(Hold("%s take %d bytes, and the budget is %d", text.Count(len(tools), "tool"), size, budget))
	},
}}}

type tool struct {
	Name        string
	InputSchema json.RawMessage
}

// listAll follows the pages. endless says why it gave up, if it did.
func (r *rig) listAll(ctx context.Context) (tools []tool, size int, endless string) {
	if r.open(ctx); !r.hasTools {
		NotOffered("the server does not declare the capability tools")
	}
	var params json.RawMessage
	for seen := map[string]bool{}; len(seen) < mostPages; {
		var page struct {
			Tools      []tool
			NextCursor string
		}
		Given(func() {
			answer := r.Call(ctx, "tools/list", params)
			Expect(json.Unmarshal(answer.Result, &page) == nil).To(Hold("tools/list was answered with %s", answer))
			size += len(answer.Result)
		})
		tools = append(tools, page.Tools...)
		if page.NextCursor == "" {
			Control(len(tools) > 0).To(Hold("the server lists no tool"))
			return tools, size, ""
		}
		if seen[page.NextCursor] {
			return tools, size, fmt.Sprintf("the cursor %q came a second time", text.Clip(page.NextCursor, 80))
		}
		seen[page.NextCursor] = true
		params = fmt.Appendf(nil, `{"cursor":%s}`, Got(json.Marshal(page.NextCursor)))
	}
	return tools, size, fmt.Sprintf("there was still a next page after %d", mostPages)
}

func (r *rig) wholeCatalog(ctx context.Context) ([]tool, int) {
	tools, size, endless := r.listAll(ctx)
	Control(endless == "").To(Hold("the catalog has no end: %s", endless))
	return tools, size
}

func (t tool) flaw() string {
	var root struct{ Type string }
	if t.Name == "" {
		return "has no name"
	}
	if json.Unmarshal(t.InputSchema, &root) != nil || root.Type != "object" {
		return "has an input schema that is not of the type object"
	}
	var document any
	err := json.Unmarshal(t.InputSchema, &document)
	if err == nil {
		err = schema.WellFormed(document)
	}
	if err != nil {
		return "has an invalid input schema: " + text.Clip(err.Error(), 300)
	}
	return ""
}
