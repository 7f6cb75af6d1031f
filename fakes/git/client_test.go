package git_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/assay/assay/fakes/git"
)

const advertisement = "/info/refs?service=git-upload-pack"

func start(t testing.TB, cfg git.Config) *git.Host {
	t.Helper()
	host, err := git.Start(cfg)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { NewWithT(t).Expect(host.Close()).To(Succeed()) })
	return host
}

func push(t testing.TB, repo *git.Repo, b git.Branch) string {
	t.Helper()
	commit, err := repo.Push(b)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return commit
}

// served is a repository "app" with one commit, on a host of its own.
type served struct {
	*git.Repo
	host   *git.Host
	commit string
}

func serve(t testing.TB, behaviors ...git.Behavior) served {
	t.Helper()
	return serveTree(t, []git.Entry{git.File("README.md", "hello\n")}, behaviors...)
}

func serveTree(t testing.TB, tree []git.Entry, behaviors ...git.Behavior) served {
	t.Helper()
	host := start(t, git.Config{})
	repo, err := host.Repo("app")
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	repo.Use(behaviors...)
	return served{repo, host, push(t, repo, git.Branch{Name: "main", Tree: tree})}
}

// last waits for the log to be final, and returns its last request.
func (s served) last(t *testing.T) git.Request {
	t.Helper()
	NewWithT(t).Expect(s.host.Idle(t.Context())).To(Succeed())
	requests := s.host.Requests()
	return requests[len(requests)-1]
}

// client is the real git, in a scratch folder and with none of the user's settings.
type client struct {
	t   testing.TB
	dir string
}

func newClient(t testing.TB) client { return client{t, t.TempDir()} }

func (c client) try(args ...string) (string, error) {
	cmd := exec.CommandContext(c.t.Context(), "git", args...)
	cmd.Dir = c.dir
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + c.dir, "GIT_CONFIG_NOSYSTEM=1", "GIT_TERMINAL_PROMPT=0"}
	out, err := cmd.CombinedOutput()
	return strings.TrimSpace(string(out)), err
}

func (c client) git(args ...string) string {
	c.t.Helper()
	out, err := c.try(args...)
	NewWithT(c.t).Expect(err).NotTo(HaveOccurred(), "git %v: %s", args, out)
	return out
}

func (c client) fails(args ...string) string {
	c.t.Helper()
	out, err := c.try(args...)
	NewWithT(c.t).Expect(err).To(HaveOccurred(), "git %v: %s", args, out)
	return out
}

func (c client) read(path string) (string, error) {
	data, err := os.ReadFile(filepath.Join(c.dir, path))
	return string(data), err
}

// send makes a POST if there is a body and otherwise a GET, and follows no redirect.
func send(t testing.TB, url string, header http.Header, body io.Reader) (*http.Response, error) {
	method := http.MethodGet
	if body != nil {
		method = http.MethodPost
	}
	req, err := http.NewRequestWithContext(t.Context(), method, url, body)
	if err != nil {
		return nil, err
	}
	if header != nil {
		req.Header = header
	}
	req.Header.Set("Content-Type", "application/x-git-upload-pack-request")
	return (&http.Transport{DisableKeepAlives: true}).RoundTrip(req)
}

func fetch(t testing.TB, url string, header http.Header, body io.Reader) (status int, answer []byte) {
	t.Helper()
	resp, err := send(t, url, header, body)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	defer resp.Body.Close()
	answer, err = io.ReadAll(resp.Body)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return resp.StatusCode, answer
}

func status(t testing.TB, url string, header http.Header, body io.Reader) int {
	t.Helper()
	code, _ := fetch(t, url, header, body)
	return code
}

// want is a protocol v0 request for a commit.
func want(commit, capabilities string) *bytes.Buffer {
	return bytes.NewBufferString(pktLine("want "+commit+" "+capabilities+"\n") + "0000" + pktLine("done\n"))
}

func pktLine(text string) string { return fmt.Sprintf("%04x%s", len(text)+4, text) }
