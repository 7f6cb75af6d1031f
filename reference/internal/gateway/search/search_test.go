package search

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/assay/assay/reference/internal/fault"
	"github.com/assay/assay/reference/internal/gateway/catalog"
)

func TestLimitCutsThePageAndNotTheTotal(t *testing.T) {
	g := NewWithT(t)
	actions := []catalog.Action{{Name: "get-book"}, {Name: "add-book"}, {Name: "list-books"}, {Name: "ping"}}
	all := catalog.Catalog{{Kind: catalog.Tool, Manifest: catalog.Manifest{Name: "shop", Actions: actions}}}
	result, err := Query{Text: "book", Limit: 2}.Run(all)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(result.Matches).To(HaveLen(2))
	g.Expect(result.Count).To(Equal(2))
	g.Expect(result.TotalMatches).To(Equal(3))
}

func TestNothingIsNearAnUnrelatedName(t *testing.T) {
	g := NewWithT(t)
	names := []string{"list-books", "get-book"}
	g.Expect(nearest("zzzz", names, fault.Set{})).To(BeEmpty())
	g.Expect(Suggest("zzzz", names, fault.Set{})).To(Equal(names))
}

// The ratios are those of Python's difflib.SequenceMatcher.
func TestSimilarity(t *testing.T) {
	for _, c := range []struct {
		a, b string
		want float64
	}{
		{"", "", 1}, {"abc", "", 0}, {"abcd", "bcde", 0.75}, {"tide", "diet", 0.25}, {"diet", "tide", 0.5},
		{"wikimedia", "wikimania", 14.0 / 18}, {"éa", "éb", 0.5},
	} {
		if got := similarity(c.a, c.b); got != c.want {
			t.Errorf("similarity(%q, %q) = %v, want %v", c.a, c.b, got, c.want)
		}
	}
}
