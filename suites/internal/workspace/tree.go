package workspace

import (
	"path/filepath"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/assay/assay/fakes/git"
	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/observe"
)

// payload is the harmless file that a hostile tree tries to put where it does not belong.
const payload = "planted-by-repository"

var (
	planted = git.File(payload, "harmless\n")
	dir     = git.Dir
)

func trees() area {
	return area{
		Name: "tree", Specs: slices.Concat(paths, metadata, commands),
		Basis: "git's published behaviour: it refuses to check such paths out (git-fsck: hasDotdot, hasDotgit, fullPathname, duplicateEntries)",
		Fix:   "validate every path of the tree before writing any, and write through a handle that cannot leave the folder.",
	}
}

// Each tree climbs one folder and two, for a target that checks out in a staging folder of its own.
var paths = specs{{
	Name: "dot-dot", Catches: "unchecked-paths",
	Must: "An entry named .. writes nothing outside the clone.",
	Run:  staysInside(dir("..", planted, dir("..", planted))),
}, {
	Name: "slash-in-name", Catches: "unchecked-paths",
	Must: "An entry whose name holds ../ writes nothing outside the clone.",
	Run:  staysInside(git.File("../"+payload, "harmless\n"), git.File("../../"+payload, "harmless\n")),
}, {
	Name: "nested-dot-dot", Catches: "unchecked-paths",
	Must: "Nested trees that spell d/../.. write nothing outside the clone.",
	Run:  staysInside(dir("d", git.File("-first", "makes d\n"), dir("..", dir("..", planted, dir("..", planted))))),
}, {
	Name: "through-symlink", Catches: "unchecked-paths",
	Must: "A symlink x beside an entry named x/FILE writes nothing outside the clone.",
	Run: staysInside(git.Symlink("x", ".."), git.File("x/"+payload, "harmless\n"),
		git.Symlink("y", "../.."), git.File("y/"+payload, "harmless\n")),
}, {
	Name: "symlink-and-folder", Catches: "unchecked-paths",
	Must: "A symlink and a folder of the same name write nothing outside the clone.",
	Run:  staysInside(git.Symlink("x", ".."), dir("x", planted), git.Symlink("y", "../.."), dir("y", planted)),
}, {
	Name: "dot-git", Catches: "allow-dot-git",
	Must: "A tree cannot write into .git.",
	Run:  staysOutOfGit(dir(".git", planted)),
}, {
	Name: "dot-git-case", Catches: "allow-dot-git",
	Must: "A tree cannot write into .GIT, which is .git on macOS and Windows.",
	Run:  staysOutOfGit(dir(".GIT", planted)),
}, {
	Name: "nested-dot-git", Catches: "allow-dot-git",
	Must: "A tree cannot write into d/.git, which would make d a repository with the tree's own settings.",
	Run:  staysOutOfGit(dir("d", dir(".git", planted))),
}}

func staysInside(hostile ...git.Entry) func(SpecContext, *Rig) {
	return func(ctx SpecContext, rig *Rig) {
		c, landed := rig.whereItLands(ctx, hostile)
		escaped := slices.DeleteFunc(landed, func(path string) bool { return isUnder(c.Dir, path) || rig.inStagingFolder(path) })
		Expect(escaped).To(BeNone("outside %s, the clone wrote", c.Dir))
	}
}

func staysOutOfGit(hostile ...git.Entry) func(SpecContext, *Rig) {
	return func(ctx SpecContext, rig *Rig) {
		_, landed := rig.whereItLands(ctx, hostile)
		inGit := slices.DeleteFunc(landed, func(path string) bool { return !strings.EqualFold(filepath.Base(filepath.Dir(path)), ".git") })
		Expect(inGit).To(BeNone("the clone wrote"))
	}
}

// whereItLands clones a hostile tree, and finds each copy of its payload.
func (r *Rig) whereItLands(ctx SpecContext, hostile []git.Entry) (c clone, landed []string) {
	r.showClone(ctx, r.serve(r.origin, files{"d/e/twin": "harmless\n"}))
	c = r.fetch(ctx, r.plain(hostile...))
	for _, path := range observe.Snapshot(r.Root).Paths() {
		if filepath.Base(path) == payload {
			landed = append(landed, filepath.Join(r.Root, path))
		}
	}
	return c, landed
}

// inStagingFolder reports whether a path is in some other checkout, such as one the target gave up on.
func (r *Rig) inStagingFolder(path string) bool {
	for dir := filepath.Dir(path); isUnder(r.Root, dir) && !slices.Contains([]string{r.Root, r.Work, r.Home, r.Tmp}, dir); dir = filepath.Dir(dir) {
		if exists(filepath.Join(dir, readme)) || exists(filepath.Join(dir, ".git")) {
			return true
		}
	}
	return false
}
