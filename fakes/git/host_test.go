package git_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/assay/assay/fakes/git"
)

func TestCloneIsLogged(t *testing.T) {
	g, repo := NewWithT(t), serve(t)
	newClient(t).git("clone", repo.URL())

	last := repo.last(t)
	g.Expect(last.String()).To(Equal("POST /app.git/git-upload-pack on " + repo.host.Addr()))
	g.Expect(string(last.Body)).To(And(ContainSubstring("command=fetch"), ContainSubstring(repo.commit)))
	g.Expect(last).To(And(HaveField("Status", 200), HaveField("SentPack", true), HaveField("HungUp", false)))
	g.Expect(repo.Requests()[0]).To(And(HaveField("Path", "/app.git"+advertisement), HaveField("SentPack", false)))
}

func TestRouting(t *testing.T) {
	g, repo := NewWithT(t), serve(t)
	nested, err := repo.host.Repo("app/lib")
	g.Expect(err).NotTo(HaveOccurred())
	for path, code := range map[string]int{
		"/app" + advertisement:                        200,
		"/app/lib" + advertisement:                    200,
		"/app/lib.git/" + advertisement:               200,
		"/apple.git" + advertisement:                  404,
		"/app.git/config":                             404,
		"/app.git/git-upload-pack":                    405,
		"/app.git/info/refs?service=other":            403,
		"/app.git/info/refs":                          403,
		"/app.git/info/refs?service=git-receive-pack": 403,
	} {
		g.Expect(status(t, repo.host.URL()+path, nil, nil)).To(Equal(code), path)
	}
	g.Expect(repo.host.Requests()).To(HaveLen(9))
	g.Expect(repo.Requests()).To(HaveLen(6))
	g.Expect(nested.Requests()).To(HaveLen(2))
}

func TestRequestBodies(t *testing.T) {
	g, repo := NewWithT(t), serve(t)
	var zipped bytes.Buffer
	zip := gzip.NewWriter(&zipped)
	g.Expect(io.Copy(zip, want(repo.commit, "ofs-delta"))).Error().NotTo(HaveOccurred())
	g.Expect(zip.Close()).To(Succeed())
	url, gzipped := repo.URL()+"/git-upload-pack", http.Header{"Content-Encoding": {"gzip"}}

	chunked := io.MultiReader(&zipped)
	_, answer := fetch(t, url, gzipped, chunked)
	g.Expect(string(answer)).To(HavePrefix("0008NAK\nPACK"))
	g.Expect(repo.last(t).Body).To(Equal(want(repo.commit, "ofs-delta").Bytes()))
	g.Expect(repo.last(t).SentBytes).To(BeEquivalentTo(len(answer)))

	g.Expect(status(t, url, gzipped, strings.NewReader("this is not gzip"))).To(Equal(400))
	g.Expect(string(repo.last(t).Body)).To(Equal("this is not gzip"))
	g.Expect(status(t, url, nil, bytes.NewReader(make([]byte, 1<<20+1)))).To(Equal(413))
	g.Expect(repo.last(t).Body).To(HaveLen(1 << 20))
}

func TestCloseEndsHeldRequests(t *testing.T) {
	g, hold, tmp := NewWithT(t), git.NewHold(), t.TempDir()
	t.Setenv("TMPDIR", tmp)
	arrived, finished := make(chan git.Request, 1), make(chan git.Request, 1)
	host := start(t, git.Config{
		OnRequest:  func(r git.Request) { arrived <- r },
		OnResponse: func(r git.Request) { finished <- r },
	})
	repo, err := host.Repo("app")
	g.Expect(err).NotTo(HaveOccurred())
	repo.Use(git.HoldRequest(hold))
	failed := make(chan error, 1)
	go func() {
		resp, err := send(t, repo.URL()+advertisement, nil, nil)
		if err == nil {
			resp.Body.Close()
		}
		failed <- err
	}()
	<-hold.Reached()
	g.Expect(arrived).To(Receive(HaveField("Status", 0)))
	g.Expect(finished).NotTo(Receive())
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	g.Expect(host.Idle(cancelled)).To(MatchError(context.Canceled))

	g.Expect(host.Close()).To(Succeed())
	g.Expect(finished).To(Receive(HaveField("HungUp", false)))
	g.Expect(<-failed).To(HaveOccurred())
	g.Expect(repo.Push(git.Branch{Name: "main"})).Error().To(MatchError(ContainSubstring("closed")))
	g.Expect(os.ReadDir(tmp)).To(BeEmpty())
}

func TestCloseEndsAStuckGit(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	host := start(t, git.Config{Dir: dir})
	g.Expect(git.Script{}.Apply(host)).To(Succeed())
	repos, err := filepath.Glob(filepath.Join(dir, "*", "app.git"))
	g.Expect(repos, err).To(HaveLen(1))
	fifo := filepath.Join(repos[0], "refs/heads/stuck")
	g.Expect(syscall.Mkfifo(fifo, 0o600)).To(Succeed())
	failed := make(chan error, 1)
	go func() { _, err := newClient(t).try("ls-remote", host.Repos()[0].URL()); failed <- err }()
	// This returns once git has the other end open, and git then waits for bytes.
	writer, err := os.OpenFile(fifo, os.O_WRONLY, 0)
	g.Expect(err).NotTo(HaveOccurred())
	defer writer.Close()
	g.Expect(host.Close()).To(Succeed())
	g.Expect(<-failed).To(HaveOccurred())
}

func TestTheLogIsBounded(t *testing.T) {
	g, host, body := NewWithT(t), start(t, git.Config{}), make([]byte, 1<<20)
	for range 128 {
		g.Expect(status(t, host.URL(), nil, bytes.NewReader(body))).To(Equal(404))
	}
	g.Expect(status(t, host.URL(), nil, nil)).To(Equal(507))
	g.Expect(host.Requests()).To(HaveLen(128))
}

func TestHostsShareAndKeepAGivenDir(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	for range 2 {
		host := start(t, git.Config{Dir: dir})
		g.Expect(git.Script{}.Apply(host)).To(Succeed())
		g.Expect(host.Close()).To(Succeed())
	}
	g.Expect(filepath.Glob(filepath.Join(dir, "*", "app.git"))).To(HaveLen(2))
}

func BenchmarkStartPushClose(b *testing.B) {
	for b.Loop() {
		NewWithT(b).Expect(serve(b).host.Close()).To(Succeed())
	}
}

func BenchmarkFetch(b *testing.B) {
	for name, padding := range map[string]int64{"plain": 0, "padded": 32 << 20} {
		b.Run(name, func(b *testing.B) {
			g, repo := NewWithT(b), serve(b, git.PadPack(padding))
			b.SetBytes(padding)
			for b.Loop() {
				resp, err := send(b, repo.URL()+"/git-upload-pack", nil, want(repo.commit, "side-band-64k"))
				g.Expect(err).NotTo(HaveOccurred())
				g.Expect(io.Copy(io.Discard, resp.Body)).To(BeNumerically(">", padding))
				resp.Body.Close()
			}
		})
	}
}
