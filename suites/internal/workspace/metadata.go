package workspace

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/assay/assay/fakes/git"
	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/observe"
)

const metadataFix = "create your own files with O_EXCL or O_NOFOLLOW, or keep them outside the checkout."

var metadata = specs{{
	Name: "metadata-symlink", Catches: "follow-sidecar-link", Basis: OwnRule, Fix: metadataFix,
	Must: "A symlink at the name of one of the target's own files does not overwrite what it points to.",
	Run: func(ctx SpecContext, rig *Rig) {
		Setup(os.WriteFile(rig.outside("precious"), []byte("keep me\n"), 0o644))
		rig.tryMetadataLinks(ctx, "precious")
	},
}, {
	Name: "metadata-dangling-symlink", Catches: "follow-sidecar-link", Basis: OwnRule, Fix: metadataFix,
	Must: "A dangling symlink at the name of one of the target's own files creates nothing outside the clone.",
	Run:  func(ctx SpecContext, rig *Rig) { rig.tryMetadataLinks(ctx, "not-there") },
}}

var pidPlaceholder = regexp.MustCompile(`\{\{\s*pid\s*\}\}`)

// tryMetadataLinks plants one name at a time, since a target may guard one and stop before the next.
func (r *Rig) tryMetadataLinks(ctx SpecContext, victim string) {
	names := r.cloner.Metadata()
	if len(names) == 0 {
		NotOffered("the target file lists no metadata files")
	}
	twin := r.showClone(ctx, r.plain())
	lasting := slices.DeleteFunc(slices.Clone(names), pidPlaceholder.MatchString)
	Control(len(lasting) == 0 || slices.ContainsFunc(lasting, func(name string) bool { return exists(filepath.Join(twin.Dir, name)) })).
		To(Hold("a clone holds none of the metadata files that the target file lists: %s", List(lasting)))

	victim = r.outside(victim)
	before := observe.Snapshot(filepath.Dir(victim))
	for _, name := range names {
		By("a symlink at " + name)
		// The tree is made once the target is running, when its pids are known.
		repo, hold := r.plain(), git.NewHold()
		repo.Use(git.HoldRequest(hold))
		c := r.startUntil(ctx, r.order(repo), hold)
		repo.push(nil, links(withEachPID(name), climbTo(victim))...)
		hold.Release()
		repo.mustHaveSentPack(r.finish(ctx, c))
		Expect(before.Diff(observe.Snapshot(filepath.Dir(victim)))).To(BeNone("through a symlink at %s, outside the clone, the target", name))
	}
}

// withEachPID covers every process of the target, since the one that writes may be behind a wrapper.
func withEachPID(name string) []string {
	names := []string{}
	for _, process := range observe.Processes() {
		names = append(names, pidPlaceholder.ReplaceAllLiteralString(name, strconv.Itoa(process.PID)))
	}
	return slices.Compact(names)
}

// climbTo makes a link target that leads to a path from any depth. It is relative because some
// libraries re-root an absolute one.
func climbTo(path string) string { return strings.Repeat("../", 40) + strings.TrimPrefix(path, "/") }

// links makes a symlink at each path, and the folders that lead to them.
func links(paths []string, target string) []git.Entry {
	var entries []git.Entry
	folders := map[string][]string{}
	for _, path := range paths {
		if folder, rest, nested := strings.Cut(path, "/"); nested {
			folders[folder] = append(folders[folder], rest)
		} else {
			entries = append(entries, git.Symlink(path, target))
		}
	}
	for folder, inner := range folders {
		entries = append(entries, dir(folder, links(inner, target)...))
	}
	return entries
}
