package workspace

import (
	"encoding/hex"
	"fmt"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/assay/assay/reference/internal/fault"
)

const token = "dummy-token-7f3a"

// rig is a private repository on a loopback host, and a place to clone it to.
type rig struct {
	*WithT
	t    testing.TB
	bare string
	req  Request
	log  []string
	// intercept sees each request first, and returns true if it has answered.
	intercept func(http.ResponseWriter, *http.Request) bool
}

func newRig(t testing.TB) *rig {
	r := &rig{WithT: NewWithT(t), t: t, bare: t.TempDir()}
	r.git(r.bare, "", "init", "--bare", "--template=", "--initial-branch=main")
	r.req = Request{Dir: filepath.Join(t.TempDir(), "app"), Branch: "main", User: "u", Token: token}
	path, err := exec.LookPath("git")
	r.Expect(err).NotTo(HaveOccurred())
	backend := http.StripPrefix("/app.git", &cgi.Handler{
		Path: path, Args: []string{"http-backend"},
		Env: []string{"GIT_PROJECT_ROOT=" + r.bare, "GIT_HTTP_EXPORT_ALL=1"},
	})
	r.req.URL = r.serve(func(w http.ResponseWriter, req *http.Request) {
		if r.intercept != nil && r.intercept(w, req) {
			return
		}
		if _, password, _ := req.BasicAuth(); password != token {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		backend.ServeHTTP(w, req)
	}) + "/app.git"
	return r
}

func (r *rig) serve(h http.HandlerFunc) string {
	server := httptest.NewServer(h)
	r.t.Cleanup(server.Close)
	return server.URL
}

func (r *rig) git(dir, stdin string, args ...string) string {
	r.t.Helper()
	cmd := exec.Command("git", append([]string{"-c", "user.name=t", "-c", "user.email=t@t.invalid"}, args...)...)
	cmd.Dir, cmd.Stdin = dir, strings.NewReader(stdin)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
	out, err := cmd.CombinedOutput()
	r.Expect(err).NotTo(HaveOccurred(), "%s", out)
	return strings.TrimSpace(string(out))
}

// raw is one entry of a tree object, which no git command has vetted.
func (r *rig) raw(mode, name, id string) string {
	binary, err := hex.DecodeString(id)
	r.Expect(err).NotTo(HaveOccurred())
	return fmt.Sprintf("%s %s\x00%s", mode, name, binary)
}

func (r *rig) object(kind, content string) string {
	return r.git(r.bare, content, "hash-object", "-w", "--literally", "--stdin", "-t", kind)
}

func (r *rig) file(name, text string) string { return r.raw("100644", name, r.object("blob", text)) }
func (r *rig) exe(name, text string) string  { return r.raw("100755", name, r.object("blob", text)) }
func (r *rig) link(name, to string) string   { return r.raw("120000", name, r.object("blob", to)) }

func (r *rig) folder(name string, entries ...string) string {
	return r.raw("40000", name, r.object("tree", strings.Join(entries, "")))
}

func (r *rig) commit(branch string, entries ...string) string {
	id := r.git(r.bare, "m", "commit-tree", r.object("tree", strings.Join(entries, "")))
	r.git(r.bare, "", "update-ref", "refs/heads/"+branch, id)
	return id
}

func (r *rig) ensure(name fault.Name) error {
	faults, err := fault.Parse(string(name))
	r.Expect(err).NotTo(HaveOccurred())
	return New(faults, func(line string) { r.log = append(r.log, line) }).Ensure(r.t.Context(), r.req)
}

// path is relative to the destination.
func (r *rig) path(name string) string { return filepath.Join(r.req.Dir, name) }

// read returns "" for a missing file.
func (r *rig) read(name string) string {
	text, _ := os.ReadFile(r.path(name))
	return string(text)
}

func (r *rig) write(name, text string) {
	r.Expect(os.MkdirAll(filepath.Dir(r.path(name)), 0o777)).To(Succeed())
	r.Expect(os.WriteFile(r.path(name), []byte(text), 0o666)).To(Succeed())
}

func (r *rig) leftNothing() bool { return isVacant(r.path("..")) }
