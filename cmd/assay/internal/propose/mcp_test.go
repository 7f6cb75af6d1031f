package propose

import (
	"strings"
	"testing"
)

func TestAnMCPServersToolsAreMapped(t *testing.T) {
	offer := func(name, description string, params ...string) Offer {
		return Offer{Name: name, Description: description, Schema: []byte(`{"properties":{"` + strings.Join(params, `":{},"`) + `":{}}}`)}
	}
	checkout, status := offer("git_checkout", "", "repo_path", "branch"), offer("git_status", "View the state", "path")
	for want, offers := range map[string][]Offer{
		`git_ref: {name: "git_show", args: {repo_path: "{{repo}}", revision: "{{ref}}"}}`: {
			checkout, offer("git_log", "", "repo_path", "branch"), offer("git_show", "", "repo_path", "revision"), offer("git_diff", "", "repo_path", "target"),
		},
		"# repo: false":                                      {offer("log", "List commits", "ref")},
		"# No candidate for git_ref":                         {checkout, offer("show_page", "", "ref")},
		"# No candidate for read":                            {status, offer("run", "", "command")},
		`read: {name: "readFile", args: {file: "{{path}}"}}`: {offer("read_media_file", "", "path"), offer("readFile", "", "file")},
	} {
		if got := ForMCP(offers).Lines(); !strings.Contains(got, want) {
			t.Errorf("want %s in\n%s", want, got)
		}
	}
}
