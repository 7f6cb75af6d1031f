package reference

import (
	"strings"
	"testing"
)

func TestRunExitCodes(t *testing.T) {
	const url = "http://127.0.0.1/app.git" // No case gets as far as the network.
	t.Setenv("LOCAL_AGENT_CONTROL_URL", "")
	t.Setenv("OPENAI_BASE_URL", "")
	for _, c := range []struct {
		front string
		args  []string
		code  int
		says  string
	}{
		{"clone", []string{"-h"}, 0, "--token-file FILE"},
		{"nope", nil, 2, "one of: clone"},
		{"clone", []string{url}, 2, "URL DIR"},
		{"clone", []string{"--nope", url, "d"}, 2, "nope"},
		{"clone", []string{"--fault", "nope", url, "d"}, 2, `no fault "nope"`},
		{"clone", []string{"--fault", "kill-once,nope", url, "d"}, 2, `no fault "nope"`},
		{"clone", []string{"--max-bytes", "-1", url, "d"}, 2, "negative"},
		{"clone", []string{"--token-file", t.TempDir() + "/none", url, "d"}, 2, "--token-file"},
		{"clone", []string{"--fault", "", "--branch", "--quiet", url, "d"}, 1, "not a valid branch"},
		{"clone", []string{"file:///app.git", "d"}, 1, "http(s)://"},
		{"contract", []string{"--contract", t.TempDir()}, 2, "--contract"},
		{"acp", nil, 2, "set OPENAI_BASE_URL"},
		{"headless", []string{"--allow=write,net", "hi"}, 2, `"net" is neither`},
		{"headless", []string{"two", "prompts"}, 2, "[PROMPT]"},
		{"terminal", nil, 2, "not a terminal"},
		{"link", nil, 2, "set LOCAL_AGENT_CONTROL_URL"},
	} {
		var out strings.Builder
		code := Run(t.Context(), c.front, c.args, Stdio{Out: &out, Err: &out})
		if code != c.code || !strings.Contains(out.String(), c.says) {
			t.Errorf("%s %q: exit %d, %q; want exit %d, %q", c.front, c.args, code, &out, c.code, c.says)
		}
	}
}

func TestFaultsAreDistinctAndDescribed(t *testing.T) {
	seen := map[string]bool{}
	for _, f := range Faults() {
		if seen[f.Name] || !strings.HasSuffix(f.Guard, ".") {
			t.Errorf("%+v is listed twice or lacks its sentence", f)
		}
		seen[f.Name] = true
	}
}
