package mcpserver

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/assay/assay/reference/internal/fault"
	"github.com/assay/assay/reference/internal/proctree"
)

const (
	hello = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18"}}`
	read  = `{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"read_file","arguments":{"path":"a.txt"}}}`
	show  = `{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"git_show","arguments":{"path":".","ref":"HEAD"}}}`
)

func rooted(t *testing.T, faultName string) (*Server, string) {
	g, root := NewWithT(t), t.TempDir()
	g.Expect(os.WriteFile(filepath.Join(root, "a.txt"), []byte("quince"), 0o644)).To(Succeed())
	faults, err := fault.Parse(faultName)
	g.Expect(err).NotTo(HaveOccurred())
	runner, err := proctree.New(faults)
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(runner.Close)
	s := New(faults)
	g.Expect(s.AddRoot(root, runner)).To(Succeed())
	return s, root
}

func converse(t *testing.T, s *Server, lines ...string) string {
	var out strings.Builder
	NewWithT(t).Expect(s.ServeStdio(t.Context(), strings.NewReader(strings.Join(lines, "\n")), &out)).To(Succeed())
	return out.String()
}

func TestStdioAnswersEveryLineBeforeItEnds(t *testing.T) {
	s, _ := rooted(t, "")
	out := converse(t, s, "{", "42", hello, read, `{"jsonrpc":"2.0","id":3,"method":"tools/list","params":{"cursor":"-1"}}`)
	for _, want := range []string{`"id":null,"error":{"code":-32700`, `"id":null,"error":{"code":-32600`, "quince", `"id":3,"error":{"code":-32602`} {
		NewWithT(t).Expect(out).To(ContainSubstring(want))
	}
}

func TestGitFolderBorrowsNothing(t *testing.T) {
	for name, borrow := range map[string]func(string, string) error{
		"objects/info/alternates": func(from, at string) error { return os.WriteFile(at, []byte(from), 0o644) },
		"objects/ab":              os.Symlink,
	} {
		g := NewWithT(t)
		s, root := rooted(t, "")
		for _, args := range []string{"init", "-c user.name=a -c user.email=a@example.invalid commit --allow-empty --message=medlar"} {
			git := exec.CommandContext(t.Context(), "git", strings.Fields(args)...)
			git.Dir, git.Env = root, []string{"GIT_CONFIG_NOSYSTEM=1"}
			g.Expect(git.Run()).To(Succeed())
		}
		g.Expect(converse(t, s, hello, show)).To(ContainSubstring("medlar"))
		at := filepath.Join(root, ".git", name)
		g.Expect(os.RemoveAll(at)).To(Succeed())
		g.Expect(borrow(t.TempDir(), at)).To(Succeed())
		g.Expect(converse(t, s, hello, show)).To(ContainSubstring(name + " may lead out"))
	}
}

func TestHTTP(t *testing.T) {
	for _, c := range []struct {
		fault, method, path, token, body string
		status                           int
		want                             string
	}{
		{"", "POST", "/mcp", "dummy", read, 200, "quince"},
		{"", "POST", "/mcp", "dummy", "[" + read + "]", 200, "quince"},
		{"", "POST", "/mcp", "dummy", `{"jsonrpc":"2.0","method":"notifications/initialized"}`, 202, ""},
		{"", "POST", "/mcp", "dummy", "{", 400, "-32700"},
		{"", "POST", "/mcp", "wrong", read, 401, "Bearer"},
		{"no-http-token", "POST", "/mcp", "wrong", read, 200, "quince"},
		{"", "POST", "/other", "dummy", read, 404, ""},
		{"", "GET", "/mcp", "dummy", "", 405, ""},
		{"", "GET", "/health", "", "", 200, `"ok":true`},
	} {
		s, _ := rooted(t, c.fault)
		request := httptest.NewRequestWithContext(t.Context(), c.method, c.path, strings.NewReader(c.body))
		request.Header = http.Header{"Authorization": {"Bearer " + c.token}, "Content-Type": {"application/json"}}
		recorder := httptest.NewRecorder()
		s.handler("dummy").ServeHTTP(recorder, request)
		if body, _ := io.ReadAll(recorder.Body); recorder.Code != c.status || !strings.Contains(string(body), c.want) {
			t.Errorf("%+v: got %d %s", c, recorder.Code, body)
		}
	}
}
