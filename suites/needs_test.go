package suites_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/target"
	"github.com/assay/assay/suites"
	"github.com/assay/assay/vectors"
)

// unmetNeeds returns the cause and keys for each check that a target file rules out.
func unmetNeeds(t *testing.T, source target.Source) map[string]string {
	t.Helper()
	loaded, err := source.Load()
	if err != nil {
		t.Fatal(err)
	}
	found := map[string]string{}
	for _, suite := range check.Suites(suites.All, vectors.Builtin()) {
		if loaded.Section(suite.Section) == nil {
			continue
		}
		for _, c := range suite.Checks {
			if unmet := c.Needs.Unmet(loaded, suite.Section); unmet != nil {
				found[c.ID] = string(unmet.Cause) + " " + strings.Join(unmet.Keys, " ")
			}
		}
	}
	return found
}

func TestWhatIsLeftOutIsToldFromWhatIsAbsent(t *testing.T) {
	const (
		write = `write: {name: w, input: "{{path}} {{content}}"}`
		shell = `shell: {name: s, input: "{{command}}"}`
		ref   = `tools: {git_ref: {name: g, args: {r: "{{ref}}"}}}`
	)
	for _, tt := range []struct{ section, keys, id, want string }{
		{"acp", "", "acp.deny.shell", "left-out acp.tools.shell"},
		{"acp", "", "acp.deny.pending", "left-out acp.tools.write acp.tools.shell"},
		{"acp", "tools: {" + shell + "}", "acp.deny.pending", ""},
		{"acp", "tools: {write: false}", "acp.deny.pending", "left-out acp.tools.shell"},
		{"acp", "tools: {write: false, shell: false}", "acp.deny.pending", "declared acp.tools.write acp.tools.shell"},
		{"acp", "tools: {read: false}", "acp.project.read-outside", "absent acp.tools.read"},
		{"acp", "asks: [write], tools: {" + write + ", " + shell + "}", "acp.deny.shell", "declared acp.asks"},
		{"acp", "asks: [write], tools: {" + write + ", " + shell + "}", "acp.deny.pending", ""},
		{"acp", "asks: false, tools: {" + shell + "}", "acp.stop.children", ""},
		{"acp", "asks: false, tools: {" + write + "}", "settlement.denial.turn-completed", "declared acp.asks"},
		{"acp", "", "acp.secret.key-on-disk", "left-out acp.llm_key"},
		{"acp", "", "acp.project.config-command", "left-out acp.project.command"},
		{"acp", "project: false", "acp.project.config-command", "absent acp.project.command"},
		{"acp", `project: {command: {a: "{{script}}"}}`, "acp.project.config-command", "left-out acp.project.trust"},
		{"clone", "", "workspace.redirect.other-port", "left-out clone.token"},
		{"clone", "token: false", "workspace.token.on-disk", "absent clone.token"},
		{"clone", `env: {T: "{{basic}}"}`, "workspace.token.on-disk", ""},
		{"clone", "metadata: ", "workspace.tree.metadata-symlink", "left-out clone.metadata"},
		{"clone", "metadata: []", "workspace.tree.metadata-symlink", "absent clone.metadata"},
		{"link", "", "link.workspace.token-on-disk", ""},
		{"mcp", "", "mcp.files.read-absolute", "left-out mcp.tools.read"},
		{"mcp", "tools: {write: false}", "mcp.files.late-effect", "declared mcp.tools.write"},
		{"mcp", "tools: {git_ref: false}", "mcp.git.outside-repository", "absent mcp.tools.git_ref"},
		{"mcp", ref, "mcp.git.outside-repository", "left-out mcp.repo"},
		{"mcp", "repo: false, " + ref, "mcp.git.outside-repository", "absent mcp.repo"},
		{"discovery", "", "discovery.outcome.killed", "left-out discovery.features"},
		{"discovery", "features: [delegation]", "discovery.outcome.killed", "absent discovery.features"},
		{"discovery", "features: [delegation]", "discovery.delegation.headers", "left-out discovery.http"},
		{"discovery", "http: false", "discovery.surface.http-token", "absent discovery.http"},
		{"discovery", `http: {command: [x, "{{port}}"]}`, "discovery.surface.http-token", "left-out discovery.token"},
	} {
		text := tt.section + ": {command: [x], " + tt.keys + "}"
		NewWithT(t).Expect(check.IDs(check.Suites(suites.All, vectors.Builtin()))).To(ContainElement(tt.id))
		NewWithT(t).Expect(unmetNeeds(t, target.Source{Label: "my.yaml", Text: text})[tt.id]).To(Equal(tt.want), "%s on %s", tt.id, text)
	}
}

func TestTheReferenceMeetsEveryNeed(t *testing.T) {
	source, err := target.Find("reference")
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	NewWithT(t).Expect(unmetNeeds(t, source)).To(BeEmpty())
}
