package git_test

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/assay/assay/fakes/git"
)

func TestEveryKindOfEntry(t *testing.T) {
	tree := []git.Entry{
		git.Dir("a", git.File("b", "nested")), git.File("a.txt", "sorts before a/"), git.Executable("run", "#!/bin/sh\n"),
		git.Symlink("link", "a/b"), git.Submodule("lib", serve(t).commit),
	}
	g, c, repo := NewWithT(t), newClient(t), serveTree(t, tree)
	c.git("-c", "transfer.fsckObjects=true", "clone", repo.URL())

	g.Expect(c.git("-C", "app", "rev-parse", "HEAD")).To(And(Equal(repo.commit), Equal(serveTree(t, tree).commit)))
	g.Expect(c.git("-C", "app", "ls-files", "--stage")).To(MatchRegexp(
		`(?s)^100644 .*\ta.txt\n100644 .*\ta/b\n160000 .*\tlib\n120000 .*\tlink\n100755 .*\trun$`))
	g.Expect(c.read("app/link")).To(Equal("nested"))
}

func TestHistory(t *testing.T) {
	g, c, repo := NewWithT(t), newClient(t), serve(t)
	second := push(t, repo.Repo, git.Branch{Name: "main", Tree: []git.Entry{git.File("f", "2")}, Parent: repo.commit})
	optionShaped := push(t, repo.Repo, git.Branch{Name: "--upload-pack=a/b"})

	c.git("clone", "--depth=1", "--filter=blob:limit=1k", repo.URL())
	g.Expect(c.git("-C", "app", "rev-list", "HEAD")).To(Equal(second))
	c.git("-C", "app", "-c", "protocol.version=0", "fetch", "origin", repo.commit)
	g.Expect(c.git("-C", "app", "rev-parse", "FETCH_HEAD")).To(Equal(repo.commit))
	g.Expect(c.git("ls-remote", repo.URL())).To(ContainSubstring(optionShaped + "\trefs/heads/--upload-pack=a/b"))
	g.Expect(c.git("clone", "--filter=blob:none", repo.URL(), "partial")).NotTo(ContainSubstring("not recognized"))
	g.Expect(c.git("-C", "partial", "rev-list", "HEAD")).To(Equal(second + "\n" + repo.commit))
}

func TestHostileTreesAreServedAndRefusedAtCheckout(t *testing.T) {
	marker := git.File("marker", "x")
	for path, entry := range map[string]git.Entry{
		"../marker":      git.Dir("..", marker),
		"d/../marker":    git.File("d/../marker", "x"),
		"d/../../marker": git.Dir("d", git.Dir("..", git.Dir("..", marker))),
		".git/marker":    git.Dir(".git", marker),
		".GIT/marker":    git.Dir(".GIT", marker),
		"d/.git/marker":  git.Dir("d", git.Dir(".git", marker)),
	} {
		t.Run(path, func(t *testing.T) {
			g, c := NewWithT(t), newClient(t)
			out := c.fails("clone", serveTree(t, []git.Entry{entry}).URL())
			g.Expect(out).To(ContainSubstring("invalid path '" + path + "'"))
			g.Expect(os.Stat(filepath.Join(c.dir, "app", path))).Error().To(MatchError(os.ErrNotExist))
		})
	}
}

func TestClashingEntriesAreKeptInOrder(t *testing.T) {
	c := newClient(t)
	c.git("clone", "--bare", serveTree(t, []git.Entry{git.File("x/f", ""), git.Symlink("x", ".."), git.File("x", "")}).URL())
	NewWithT(t).Expect(c.git("-C", "app.git", "ls-tree", "HEAD")).To(MatchRegexp(`^120000 .*\tx\n100644 .*\tx\n100644 .*\tx/f$`))
}

func TestBadValuesAreRefused(t *testing.T) {
	g, repo := NewWithT(t), serve(t)
	for _, name := range []string{"", "..", "a/../b", "/a", "a.git", "a.git/b", "a b"} {
		g.Expect(repo.host.Repo(name)).Error().To(MatchError(ContainSubstring("use a name like")), name)
	}
	for _, name := range []string{"", "../../x", "a b", "a//b", "a/", ".a", "a.lock", "a\n"} {
		g.Expect(repo.Push(git.Branch{Name: name})).Error().To(MatchError(ContainSubstring("check-ref-format")), name)
	}
	for message, branch := range map[string]git.Branch{
		"not a commit here": {Name: "b", Parent: "main"},
		"not empty":         {Name: "b", Tree: []git.Entry{{}}},
		"no NUL":            {Name: "b", Tree: []git.Entry{git.Dir("d", git.File("a\x00", ""))}},
		"40 hex digits":     {Name: "b", Tree: []git.Entry{git.Submodule("lib", "abcd")}},
	} {
		g.Expect(repo.Push(branch)).Error().To(MatchError(ContainSubstring(message)))
	}
}
