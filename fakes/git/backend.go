package git

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/textproto"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/assay/assay/internal/account"
)

const backendName = "git-http-backend"

// gitExecPath is the folder of git's own programs. Running them from there
// saves a process per request, and on macOS the slow /usr/bin/git shim.
var gitExecPath = sync.OnceValues(func() (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, "git", "--exec-path")
	cmd.Env = gitEnv(os.Getenv("PATH"))
	var out strings.Builder
	cmd.Stdout = &out
	if err := account.Run(cmd); err != nil {
		return "", fmt.Errorf("the git host needs git, so install it or put it on PATH: %w", err)
	}
	dir := strings.TrimSpace(out.String())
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

	status, header, body := r.runBackend(req, service)
	maps.Copy(w.Header(), header)
	w.WriteHeader(status)
	if err := ex.plan.send(w, ex, body); err != nil {
		drop()
	}
}

// runBackend collects git's whole answer before any of it is sent, so no git process ever waits on a
// client, however long a response is held or slowed. It does not use net/http/cgi, which cannot pick
// the process's user, and would put every header in its environment, where a token has no business.
func (r *Repo) runBackend(req *http.Request, service string) (status int, header http.Header, body []byte) {
	cmd := exec.Command(filepath.Join(r.host.execPath, backendName))
	cmd.Dir = r.host.dir
	cmd.Env = append(gitEnv(r.host.execPath+string(os.PathListSeparator)+os.Getenv("PATH")),
		"GIT_PROJECT_ROOT="+r.host.dir, "GIT_HTTP_EXPORT_ALL=1", "GIT_PROTOCOL="+req.Header.Get("Git-Protocol"),
		"REQUEST_METHOD="+req.Method, "PATH_INFO=/"+r.name+".git"+service, "QUERY_STRING="+req.URL.RawQuery,
		"CONTENT_TYPE="+req.Header.Get("Content-Type"), "SERVER_PROTOCOL="+req.Proto,
	)
	var stdout, stderr bytes.Buffer
	cmd.Stdin, cmd.Stdout, cmd.Stderr = req.Body, &stdout, &stderr
	runErr := account.Run(cmd)

	answer := bufio.NewReader(&stdout)
	fields, err := textproto.NewReader(answer).ReadMIMEHeader()
	plain := http.Header{"Content-Type": {"text/plain; charset=utf-8"}}
	if err != nil {
		return http.StatusInternalServerError, plain, fmt.Appendf(nil, "%s: %v\n%s", backendName, cmp.Or(runErr, err), &stderr)
	}
	code, _, _ := strings.Cut(fields.Get("Status"), " ")
	if status, err = strconv.Atoi(code); err != nil {
		status = http.StatusOK
	}
	fields.Del("Status")
	if body, _ = io.ReadAll(answer); status >= http.StatusBadRequest && len(body) == 0 {
		return status, plain, stderr.Bytes()
	}
	return status, http.Header(fields), body
}
