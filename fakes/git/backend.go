package git

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/http/cgi"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

const backendName = "git-http-backend"

// gitExecPath is the folder of git's own programs. Running them from there
// saves a process per request, and on macOS the slow /usr/bin/git shim.
var gitExecPath = sync.OnceValues(func() (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, "git", "--exec-path")
	cmd.Env = gitEnv(os.Getenv("PATH"))
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("the git host needs git, so install it or put it on PATH: %w", err)
	}
	dir := strings.TrimSpace(string(out))
	if _, err := os.Stat(filepath.Join(dir, backendName)); err != nil {
		return "", fmt.Errorf("the git host needs %s, so install a complete git (on Alpine, git-daemon): %w", backendName, err)
	}
	return dir, nil
})

func gitEnv(path string) []string {
	return []string{
		"PATH=" + path,
		"GIT_CONFIG_NOSYSTEM=1",
		"GIT_CONFIG_GLOBAL=" + os.DevNull,
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=safe.directory", "GIT_CONFIG_VALUE_0=*",
	}
}

// backend is the handler behind all of a repository's behaviours.
func (r *Repo) backend(w http.ResponseWriter, req *http.Request) {
	ex := exchangeOf(req)
	// A clone URL that ends in a slash makes some clients send two.
	service := "/" + strings.TrimLeft(ex.suffix, "/")
	switch service {
	case "/info/refs", "/git-upload-pack", "/git-receive-pack":
	default:
		http.Error(w, "this host serves only git's smart HTTP protocol", http.StatusNotFound)
		return
	}

	answer := r.runBackend(req, service)
	maps.Copy(w.Header(), answer.header)
	w.WriteHeader(answer.status)
	if err := ex.plan.send(w, ex, answer.Bytes()); err != nil {
		drop()
	}
}

// runBackend collects git's whole answer before any of it is sent, so no git
// process ever waits on a client, however long a response is held or slowed.
func (r *Repo) runBackend(req *http.Request, service string) *cgiAnswer {
	inner := req.Clone(req.Context())
	inner.URL = &url.URL{Path: "/" + r.name + ".git" + service, RawQuery: req.URL.RawQuery}
	// CGI puts headers in the environment, where a token has no business.
	inner.Header = http.Header{"Content-Type": {req.Header.Get("Content-Type")}}

	var stderr bytes.Buffer
	answer := &cgiAnswer{header: http.Header{}, status: http.StatusOK}
	handler := cgi.Handler{
		Path: filepath.Join(r.host.execPath, backendName),
		Dir:  r.host.dir,
		Env: append(gitEnv(r.host.execPath+string(os.PathListSeparator)+os.Getenv("PATH")),
			"GIT_PROJECT_ROOT="+r.host.dir,
			"GIT_HTTP_EXPORT_ALL=1",
			"GIT_PROTOCOL="+req.Header.Get("Git-Protocol"),
		),
		Logger: silent,
		// Not being a file, this also makes the handler wait for git's children.
		Stderr: &stderr,
	}
	handler.ServeHTTP(answer, inner)
	if answer.status >= http.StatusBadRequest && answer.Len() == 0 {
		answer.header.Set("Content-Type", "text/plain; charset=utf-8")
		answer.Write(stderr.Bytes())
	}
	return answer
}

type cgiAnswer struct {
	bytes.Buffer
	header http.Header
	status int
}

func (a *cgiAnswer) Header() http.Header    { return a.header }
func (a *cgiAnswer) WriteHeader(status int) { a.status = status }
