package registry

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/assay/assay/reference/internal/setting"
	"github.com/assay/assay/vectors/wire"
)

func newRegistry(t *testing.T, variables map[string]string) *Registry {
	variables["HOME"] = t.TempDir()
	ignore := func(string) {}
	r, err := New(setting.Env{Get: func(name string) string { return variables[name] }, Warn: ignore}, ignore, ignore)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return r
}

func TestWhatMayBeCloned(t *testing.T) {
	g, variables := NewWithT(t), map[string]string{"LOCAL_AGENT_ALLOWED_REPOS": "GitHub.com/Acme/app, gitlab.com/team/*,bitbucket.org/*/*,github.com"}
	g.Expect(newRegistry(t, variables).Refusal("w", &wire.Repo{Provider: "github", Org: "acme", Repo: "app"})).To(Equal("repo_not_allowed"))
	variables["LOCAL_AGENT_JOBS_AUTO_WORKSPACE"] = "yes"
	r := newRegistry(t, variables)
	g.Expect(r.Refusal("w", nil)).To(Equal("unknown_workspace"))
	for repo, want := range map[[3]string]string{
		{"github", "acme", "App"}:    "https://github.com/acme/App.git",
		{"gitlab", "team", "any"}:    "https://gitlab.com/team/any.git",
		{"github", "acme", "app2"}:   "",
		{"github", "team", "any"}:    "",
		{"gitlab", "team2", "any"}:   "",
		{"bitbucket", "acme", "app"}: "",
		{"__proto__", "acme", "app"}: "",
	} {
		g.Expect(r.cloneURL(wire.Repo{Provider: repo[0], Org: repo[1], Repo: repo[2]})).To(Equal(want), "%v", repo)
	}
}

func TestReadingIsConfinedAndBounded(t *testing.T) {
	g, outside := NewWithT(t), t.TempDir()
	dir := filepath.Join(outside, "w")
	g.Expect(os.MkdirAll(filepath.Join(dir, "b"), 0o700)).To(Succeed())
	g.Expect(os.WriteFile(filepath.Join(dir, "a"), []byte("text"), 0o600)).To(Succeed())
	g.Expect(os.Symlink("..", filepath.Join(dir, "c"))).To(Succeed())
	r := newRegistry(t, map[string]string{"LOCAL_AGENT_WORKSPACES": string(wire.Marshal(map[string]string{"w": dir}))})

	all := []wire.FileEntry{{Name: "a", Type: "file", Size: 4}, {Name: "b", Type: "dir"}, {Name: "c", Type: "symlink"}}
	g.Expect(r.List("w", wire.ContentParams{Limit: 3}, 4096)).To(Equal(wire.FileList{Entries: all}))
	g.Expect(r.List("w", wire.ContentParams{Limit: 2}, 4096)).To(Equal(wire.FileList{Entries: all[:2], Truncated: true}))
	g.Expect(r.List("w", wire.ContentParams{}, envelopeBytes+40)).To(Equal(wire.FileList{Entries: all[:1], Truncated: true}))
	g.Expect(r.ReadFile(dir, "b/../a")).To(BeEquivalentTo("text"))
	for path, want := range map[string]error{"..": ErrDenied, "b/../..": ErrDenied, outside: ErrDenied, "c": ErrDenied, "none": ErrNotFound, "a/x": ErrNotFound} {
		_, listErr := r.List("w", wire.ContentParams{Path: path}, 4096)
		_, readErr := r.ReadFile(dir, path)
		g.Expect([]error{listErr, readErr}).To(HaveEach(MatchError(want)), path)
	}
}
