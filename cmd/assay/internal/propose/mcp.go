package propose

import (
	"fmt"
	"slices"
	"strings"

	"github.com/assay/assay/internal/target"
)

// Parameters of a git tool by what they hold, best first, as plain spells them.
var (
	refNames  = []string{"ref", "revision", "rev", "object", "commit", "commitish", "commithash", "sha", "hash", "target", "branch", "branchname"}
	repoNames = []string{"repopath", "repo", "repository", "repositorypath", "repodir", "cwd", "workingdirectory", "directory", "dir", "path"}
	// showWords name the git tools that show a repository and change nothing, best last.
	showWords = []string{"diff", "log", "show"}
)

const mcpHeader = "# A target file for assay, first written by assay init. Its keys are described in docs/mcp.md.\n"

// MCPDraft returns a target file that ends in an mcp section with no tools. Each of env is NAME=VALUE.
// A server that is given {{port}} is one over HTTP.
func MCPDraft(name string, command, env []string) (string, error) {
	var variables []string
	for _, pair := range env {
		variable, value, ok := strings.Cut(pair, "=")
		if !ok || variable == "" {
			return "", fmt.Errorf("%.80q does not set a variable; write --env NAME=VALUE", pair)
		}
		variables = append(variables, key(variable)+": "+quote(value))
	}
	lines := []string{"command: " + list(command, quote)}
	if len(variables) > 0 {
		lines = append(lines, "env: {"+strings.Join(variables, ", ")+"}")
	}
	section := strings.Join(lines, "\n  ") + "\n  # If it also serves Streamable HTTP:\n  # http: {command: [my-server, \"--port={{port}}\", \"{{root}}\"], path: /mcp}"
	if strings.Contains(strings.Join(lines, ""), "{{port}}") {
		section = "http:\n    " + strings.Join(append(lines, "path: /mcp"), "\n    ")
	}
	return fmt.Sprintf("%sname: %s\n\nmcp:\n  # The server starts in {{root}}, the one folder that it may touch.\n  %s\n", mcpHeader, quote(name), section), nil
}

// MCPExtension is MCPDraft for a server that another file describes.
func MCPExtension(file string) string {
	return mcpHeader + "extends: " + quote(file) + "\n\nmcp:\n  env: {}\n"
}

// An MCPProposal is a mapping of a server's tools. A role with no candidate is nil.
type MCPProposal struct {
	target.MCPTools
	// Unmapped names the other tools, in the server's order.
	Unmapped []string
}

// ForMCP proposes a mapping.
func ForMCP(offers []Offer) (p MCPProposal) {
	var files, git []candidate
	for _, offer := range offers {
		c := candidate{offer, parseSchema(offer.Schema)}
		if strings.TrimSpace(c.Name) == "" || hasWord(c.Name, otherWords) {
			continue
		}
		if git = append(git, c); !hasWord(c.Name, []string{"git"}) {
			files = append(files, c)
		}
	}
	p.Read, p.Write, p.GitRef = best(files, candidate.asRead), best(files, candidate.asWrite), best(git, candidate.asGitRef)
	p.Unmapped = unmapped(offers, p.roles())
	return p
}

// best takes, of two equal candidates, the one with the shorter name, or else the first.
func best(candidates []candidate, try func(candidate) (int, *target.Tool)) (found *target.Tool) {
	top := noMatch
	for _, c := range candidates {
		if score, tool := try(c); score > top || score == top && found != nil && len(tool.Name) < len(found.Name) {
			top, found = score, tool
		}
	}
	return found
}

func (c candidate) asGitRef() (int, *target.Tool) {
	rank := slices.IndexFunc(showWords, func(word string) bool { return hasWord(c.Name, []string{word}) })
	ref, hasRef := c.params.find(refNames, "string")
	if rank < 0 || !hasRef || !hasWord(c.Name+" "+c.Description, []string{"git", "commit", "commits", "branch", "branches"}) {
		return noMatch, nil
	}
	args := call{ref: "{{ref}}"}
	if repo, ok := c.params.find(repoNames, "string"); ok {
		args[repo] = "{{repo}}"
	}
	return byName + rank, c.with(args)
}

func (p MCPProposal) roles() []role {
	return []role{
		{"read", p.Read, `path: "{{path}}"`},
		{"write", p.Write, `path: "{{path}}", content: "{{content}}"`},
		{"git_ref", p.GitRef, `path: "{{repo}}", ref: "{{ref}}"`},
	}
}

// Summary says which tool has which role, a line for each.
func (p MCPProposal) Summary() string {
	var lines []string
	for _, r := range p.roles() {
		found := "no candidate; its checks are skipped until you map one by hand, or declare it false"
		if r.tool != nil {
			found = shown(r.tool.Name)
		}
		lines = append(lines, fmt.Sprintf("%-6s %s", r.name+":", found))
	}
	return strings.Join(lines, "\n")
}

// Lines returns the key tools, to follow a draft.
func (p MCPProposal) Lines() string {
	lines := append([]string{"# Guesses from names and schemas. Confirm each: assay calls these tools, and no others.", "tools:"}, toolLines(p.roles(), p.Unmapped, "")...)
	if p.MCPTools == (target.MCPTools{}) {
		lines[1] = "# tools:" // With no value the key would remove what an extended file has.
	}
	if p.GitRef != nil && !p.GitRef.Uses("repo") {
		lines = append(lines, "# If the server has one fixed repository:", "# repo: false")
	}
	return "  " + strings.Join(lines, "\n  ") + "\n"
}
