package agent

import (
	"maps"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/assay/assay/internal/observe"
)

func TestSoughtConfig(t *testing.T) {
	sought := func(paths string) []string {
		lookups := []observe.Lookup{{Path: "/h/.acme/found.json", Found: true}}
		for path := range strings.FieldsSeq(paths) {
			lookups = append(lookups, observe.Lookup{Path: path})
		}
		return soughtConfig(lookups, "/h", "/w")
	}
	g := NewWithT(t)
	g.Expect(sought("/w/acme.json /w/package.json /etc/acme.conf /h/.npmrc /h/.acme /h/.acme/state.json /h/.acme/config.toml /h/.acme/notes.md /h/.acme/a/b/c/config.json")).
		To(Equal([]string{"~/.acme/config.toml", "~/.acme/state.json", "acme.json"}))
	g.Expect(sought("/w/.env /h/.config /h/.config/acme")).To(Equal([]string{"~/.config/acme/", ".env"}))
}

func TestNamedVariables(t *testing.T) {
	NewWithT(t).Expect(namedIn(`{"message": "Set:\nBOT_MODEL or $BOT_KEY, as BOT_MODEL is not OK"}`)).To(Equal([]string{"BOT_KEY", "BOT_MODEL"}))
}

func TestVariablesAreFoundAcrossReads(t *testing.T) {
	found := map[string]bool{}
	scanVariables(strings.NewReader("env.ACME_BASE_URL||PATH\x00acme_url ACME_API_KEY"), make([]byte, 7), found)
	NewWithT(t).Expect(slices.Sorted(maps.Keys(found))).To(Equal([]string{"ACME_API_KEY", "ACME_BASE_URL"}))
}
