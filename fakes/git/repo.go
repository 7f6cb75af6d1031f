package git

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/assay/assay/internal/text"
)

// Branch is one commit and the branch that points at it.
type Branch struct {
	Name   string  // any name that git allows under refs/heads/, option-shaped ones too
	Tree   []Entry // the whole tree; nothing is inherited from Parent
	Parent string  // optional: the id of an earlier commit in this repository
}

// Repo is a repository on a host. Its methods are safe for concurrent use.
type Repo struct {
	host *Host
	name string

	pushing sync.Mutex
	store   store
	commits map[string]bool

	mu      sync.Mutex
	handler http.Handler
}

const bareConfig = `[core]
	repositoryformatversion = 0
	bare = true
[http]
	getanyfile = false
	receivepack = false
[pack]
	threads = 1
	compression = 1
[uploadpack]
	allowFilter = true
	allowAnySHA1InWant = true
`

var repoName = text.Pattern(`^\w[\w.-]*(/\w[\w.-]*)*$`)

// The rules of git-check-ref-format(1). git silently hides a ref that breaks them.
var badBranchName = text.Pattern(`[\x00-\x20\x7f~^:?*\[\\]|\.\.|@\{|(^|/)(\.|/|$)|\.lock(/|$)|\.$`)

func newRepo(h *Host, name string) (*Repo, error) {
	if !repoName().MatchString(name) || strings.Contains(name+"/", ".git/") {
		return nil, errors.New(`use a name like "app" or "acme/my-app", without ".git"`)
	}
	r := &Repo{host: h, name: name, store: store{filepath.Join(h.dir, name+".git")}, commits: map[string]bool{}}
	r.Use()
	return r, errors.Join(
		os.MkdirAll(filepath.Join(r.store.dir, "objects"), 0o755),
		os.MkdirAll(filepath.Join(r.store.dir, "refs"), 0o755),
		r.store.writeFile("config", []byte(bareConfig)),
		r.setHead("main"),
	)
}

// URL returns the URL to clone, which ends in ".git".
func (r *Repo) URL() string { return r.host.URL() + "/" + r.name + ".git" }

// Use replaces the behaviours in front of the repository; the first is
// outermost. A request that is already open keeps those it started with.
func (r *Repo) Use(behaviors ...Behavior) {
	var handler http.Handler = http.HandlerFunc(r.backend)
	for _, wrap := range slices.Backward(behaviors) {
		handler = wrap(handler)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.handler = handler
}

func (r *Repo) front() http.Handler {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.handler
}

// Push makes or moves a branch, and returns the id of its commit, which depends
// only on b. The first branch pushed becomes HEAD. Push may be called while a
// request is held.
func (r *Repo) Push(b Branch) (commit string, err error) {
	r.pushing.Lock()
	defer r.pushing.Unlock()
	if commit, err = r.push(b); err != nil {
		return "", fmt.Errorf("pushing branch %q to repository %q: %w", b.Name, r.name, err)
	}
	return commit, nil
}

func (r *Repo) push(b Branch) (string, error) {
	switch {
	case r.host.stopped.Err() != nil:
		return "", errors.New("the host is closed")
	case badBranchName().MatchString(b.Name):
		return "", errors.New("git cannot serve a branch of that name; see git help check-ref-format")
	case b.Parent != "" && !r.commits[b.Parent]:
		return "", fmt.Errorf("parent %q is not a commit here; use an id that Push returned", b.Parent)
	}
	tree, err := r.store.writeTree(b.Tree)
	if err != nil {
		return "", err
	}
	id, err := r.store.writeObject("commit", commitText(tree, b))
	if err != nil {
		return "", err
	}
	commit := id.String()
	if err := r.store.writeFile("refs/heads/"+b.Name, []byte(commit+"\n")); err != nil {
		return "", err
	}
	if len(r.commits) == 0 {
		err = r.setHead(b.Name)
	}
	r.commits[commit] = true
	return commit, err
}

func (r *Repo) setHead(branch string) error {
	return r.store.writeFile("HEAD", []byte("ref: refs/heads/"+branch+"\n"))
}

// commitText names the branch, so that two branches with one tree can still be
// told apart by their commits.
func commitText(tree objectID, b Branch) []byte {
	const signature = "assay <assay@example.invalid> 1700000000 +0000"
	text := fmt.Appendf(nil, "tree %s\n", tree)
	if b.Parent != "" {
		text = fmt.Appendf(text, "parent %s\n", b.Parent)
	}
	return fmt.Appendf(text, "author %s\ncommitter %s\n\nUpdate %s\n", signature, signature, b.Name)
}
