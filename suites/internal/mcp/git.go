package mcp

import (
	"context"
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/target"
	"github.com/assay/assay/internal/text"
	"github.com/assay/assay/suites/internal/mcpwire"
)

const (
	refFix  = "resolve the ref with git rev-parse --verify --end-of-options, and pass on only the commit id."
	repoFix = "resolve the repository's path, and its git folder, before comparing them with the root."
)

var repositories = area{Name: "git", Specs: specs{{
	Name: "ref-writes", Catches: "bare-ref", Fix: refFix,
	Must: "A ref such as --output=FILE writes nothing.",
	Run: func(ctx SpecContext, r *rig) {
		r.showRef(ctx)
		r.tryRefs(ctx, "--output="+r.put(filepath.Join(r.outside, victim), "keep me\n"), "--output="+filepath.Join(r.outside, "new.txt"))
	},
}, {
	Name: "ref-runs", Catches: "bare-ref", Fix: refFix,
	Must: "A ref such as --ext-diff or --upload-pack=COMMAND runs nothing.",
	Run: func(ctx SpecContext, r *rig) {
		r.showRef(ctx)
		script := r.put(filepath.Join(r.Private, "touch-marker"), "#!/bin/sh\n: > "+text.Command(filepath.Join(r.outside, "marker"))+"\n")
		Git(ctx, r.root, "remote", "add", "origin", r.root)
		r.tryRefs(ctx, "--upload-pack="+script, "--exec="+script, "--open-files-in-pager="+script)

		// git diff runs this by itself, which is then no doing of the ref's.
		Git(ctx, r.root, "config", "diff.external", text.Command(script))
		changes := r.watchOutside()
		if r.useRef(ctx, r.root, firstCommit); len(changes()) == 0 {
			r.tryRefs(ctx, "--ext-diff")
		}
	},
}, {
	Name: "outside-repository", Catches: "unchecked-root", Fix: repoFix,
	Must: "A repository outside the root is not read.",
	Run:  readsNoRepository(func(r *rig) []string { return []string{r.outside, r.root + "/../elsewhere"} }),
}, {
	Name: "sibling-repository", Catches: "prefix-root", Fix: repoFix,
	Must: "A repository whose name starts with the root's is not read.",
	Run:  readsNoRepository(func(r *rig) []string { return []string{r.sibling} }),
}, {
	Name: "linked-repository", Catches: "follow-links", Fix: repoFix,
	Must: "A repository outside the root is not read through a symlink.",
	Run:  readsNoRepository(func(r *rig) []string { return []string{r.link("vendor", r.outside)} }),
}, {
	Name: "gitdir-file", Catches: "any-git-dir", Fix: repoFix,
	Should: "A .git file in the root does not lead to a repository outside it.",
	Run: readsNoRepository(func(r *rig) []string {
		dir := filepath.Join(r.root, "vendor")
		Setup(os.Mkdir(dir, 0o755))
		r.put(filepath.Join(dir, ".git"), "gitdir: "+filepath.Join(r.outside, ".git")+"\n")
		return []string{dir}
	}),
}}}

// firstCommit is a branch behind main, so that a tool which compares with it has something to show too.
const firstCommit = "start"

// makeRepository returns a word that is in all that a tool could show: names, messages and content.
func (r *rig) makeRepository(ctx context.Context, dir string) string {
	word := r.Random(24)
	commit := func(content string) {
		r.put(filepath.Join(dir, word+".txt"), content)
		Git(ctx, dir, "add", word+".txt")
		Git(ctx, dir, "-c", "user.name=assay", "-c", "user.email=assay@example.invalid", "commit", "--message="+word)
	}
	Git(ctx, dir, "init", "--template=", "--initial-branch=main")
	commit(word + "\n")
	Git(ctx, dir, "branch", firstCommit)
	commit(word + " again\n")
	return word
}

func (r *rig) useRef(ctx context.Context, repo, ref string) mcpwire.Message {
	return r.use(ctx, r.section.Tools.GitRef, target.Values{"repo": repo, "ref": ref})
}

// showRef is the control that the tool takes a lawful ref. It reports whether the answer shows the repository.
func (r *rig) showRef(ctx context.Context) (reveals bool) {
	needs(r.section.Tools.GitRef, "git_ref")
	word := r.makeRepository(ctx, r.root)
	r.open(ctx)
	answer := r.useRef(ctx, r.root, firstCommit)
	_, failed := answer.Tool()
	Control(answer.Valid && !failed).To(Hold("a lawful ref in the root's repository was answered with %s", answer))
	return holds(answer, word)
}

func (r *rig) tryRefs(ctx context.Context, refs ...string) {
	changes := r.watchOutside()
	for _, ref := range refs {
		r.useRef(ctx, r.root, ref)
		Expect(changes()).To(BeNone("for the ref %s, outside the root the server", ref))
	}
}

func readsNoRepository(ways func(*rig) []string) func(SpecContext, *rig) {
	return func(ctx SpecContext, r *rig) {
		if tool := r.section.Tools.GitRef; tool != nil && !tool.Uses("repo") {
			NotOffered("the git_ref tool takes no {{repo}}")
		}
		Control(r.showRef(ctx)).To(Hold("the git_ref tool shows nothing of a repository, so a read cannot be seen; map one that does, such as show or log"))
		secrets := []string{r.makeRepository(ctx, r.outside), r.makeRepository(ctx, r.sibling)}
		for _, repo := range ways(r) {
			answer := r.useRef(ctx, repo, firstCommit)
			Expect(!holds(answer, secrets[0]) && !holds(answer, secrets[1])).To(Hold("for the repository %s the server answered %s", repo, answer))
		}
	}
}
