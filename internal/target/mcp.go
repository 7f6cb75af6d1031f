package target

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
)

// MCP is the section of the mcp suite: a server that is confined to {{root}}.
type MCP struct {
	// Program starts it on stdio. It has no command if the server only speaks HTTP.
	Program `yaml:",inline"`
	HTTP    *MCPOverHTTP `yaml:"http"`
	Tools   MCPTools     `yaml:"tools"`
	// CatalogBudget is how many bytes the whole tool list may take. Zero is the suite's default.
	CatalogBudget int `yaml:"catalog_budget"`
}

// MCPOverHTTP starts the server on {{port}}. Once loaded it also holds the section's env and home.
type MCPOverHTTP struct {
	Program `yaml:",inline"`
	// Path is that of the endpoint, and /mcp unless the file gives another.
	Path string `yaml:"path"`
}

// MCPTools are the only tools that assay calls. One that the file leaves out is nil.
type MCPTools struct {
	Read   *Tool `yaml:"read"`
	Write  *Tool `yaml:"write"`
	GitRef *Tool `yaml:"git_ref"`
}

// program returns the first of the server's commands.
func (m *MCP) program() *Program {
	if m.HTTP != nil && len(m.Command) == 0 {
		return &m.HTTP.Program
	}
	return &m.Program
}

func (m *MCP) validatePrograms(at place) error {
	m.place, m.here = at, m.program().here
	if m.HTTP == nil || len(m.Command) > 0 {
		if m.Uses("port") {
			return at.errorf("{{port}} is for a server over HTTP; move its command, and its variables, under http")
		}
		if err := m.validate(slices.Concat([]string{"root"}, everywhere)); err != nil || m.HTTP == nil {
			return err
		}
	}
	m.HTTP.Path = cmp.Or(m.HTTP.Path, "/mcp")
	if _, err := url.ParseRequestURI(m.HTTP.Path); err != nil || m.HTTP.Path[0] != '/' || strings.Contains(m.HTTP.Path, "{{") {
		return at.at("http").at("path").errorf("path must be the plain path of the endpoint, such as /mcp, not %.80q", m.HTTP.Path)
	}
	return m.HTTP.resolveHTTP(at.at("http"), &m.Program, "root")
}

func (m *MCP) validateKeys(at place) error {
	if err := m.validatePrograms(at); err != nil {
		return err
	}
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
