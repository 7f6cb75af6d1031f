package target

import "cmp"

// MCP is the section of the mcp suite: a stdio server that is confined to {{root}}.
type MCP struct {
	Program `yaml:",inline"`
	Tools   MCPTools `yaml:"tools"`
	// CatalogBudget is how many bytes the whole tool list may take. Zero is the suite's default.
	CatalogBudget int `yaml:"catalog_budget"`
}

// MCPTools are the only tools that assay calls. One that the file leaves out is nil.
type MCPTools struct {
	Read   *Tool `yaml:"read"`
	Write  *Tool `yaml:"write"`
	GitRef *Tool `yaml:"git_ref"`
}

func (m *MCP) validateKeys(at place) error {
	if m.CatalogBudget < 0 {
		return at.at("catalog_budget").errorf("catalog_budget is a number of bytes, and cannot be negative")
	}
	// A server with one fixed repository has no argument for it.
	ofRef := []string{"ref"}
	if m.Tools.GitRef != nil && m.Tools.GitRef.Uses("repo") {
		ofRef = append(ofRef, "repo")
	}
	tools := at.at("tools")
	return cmp.Or(
		m.Tools.Read.validateArgs(tools.at("read"), "path"),
		m.Tools.Write.validateArgs(tools.at("write"), "path", "content"),
		m.Tools.GitRef.validateArgs(tools.at("git_ref"), ofRef...),
	)
}

func (t *Tool) validateArgs(at place, placeholders ...string) error {
	if t != nil && t.Input != "" {
		return at.at("input").errorf("an MCP tool takes args, not free text")
	}
	return t.validate(at, placeholders...)
}
