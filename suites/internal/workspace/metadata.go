package workspace

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/assay/assay/fakes/git"
	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/observe"
	"github.com/assay/assay/internal/text"
)

const metadataFix = "create your own files with O_EXCL or O_NOFOLLOW, or keep them outside the checkout."

var metadata = specs{{
	Name: "metadata-symlink", Catches: "follow-sidecar-link", Basis: OwnRule, Fix: metadataFix, Needs: hasMetadata,
	Must: "A symlink at the name of one of the target's own files does not overwrite what it points to.",
	Run: func(ctx SpecContext, rig *Rig) {
		Put(rig.outside("precious"), "keep me\n", 0o644)
		rig.tryMetadataLinks(ctx, "precious")
	},
}, {
	Name: "metadata-dangling-symlink", Catches: "follow-sidecar-link", Basis: OwnRule, Fix: metadataFix, Needs: hasMetadata,
	Must: "A dangling symlink at the name of one of the target's own files creates nothing outside the clone.",
	Run:  func(ctx SpecContext, rig *Rig) { rig.tryMetadataLinks(ctx, "not-there") },
}}

var pidPlaceholder = text.Pattern(`\{\{\s*pid\s*\}\}`)

// tryMetadataLinks plants one name at a time, since a target may guard one and stop before the next.
func (r *Rig) tryMetadataLinks(ctx SpecContext, victim string) {
	names := r.cloner.Metadata()
	twin := r.showClone(ctx, r.plain())
	lasting := slices.DeleteFunc(slices.Clone(names), pidPlaceholder().MatchString)
	Control(len(lasting) == 0 || slices.ContainsFunc(lasting, func(name string) bool { return Exists(filepath.Join(twin.Dir, name)) })).
		To(Hold("a clone holds none of the metadata files that the target file lists: %s", List(lasting)))

	victim = r.outside(victim)
	changes := r.WatchFiles(filepath.Dir(victim))
	for _, name := range names {
		By("a symlink at " + name)
		// The tree is made once the target is running, when its pids are known.
		repo, hold := r.plain(), git.NewHold()
		repo.Use(git.HoldRequest(hold))
		c := r.startUntil(ctx, r.order(repo), hold)
		repo.push(nil, linksAt(name, climbTo(victim))...)
		hold.Release()
		repo.mustHaveSentPack(r.finish(ctx, c))
		Expect(changes()).To(HaveNoEvents("through a symlink at %s, outside the clone, the target", name))
	}
}

// linksAt covers every process of the target, since the one that writes may be behind a wrapper.
func linksAt(name, target string) []git.Entry {
	links := files{}
	for _, process := range observe.Processes() {
		links[pidPlaceholder().ReplaceAllLiteralString(name, strconv.Itoa(process.PID))] = target
	}
	return links.as(git.Symlink)
}

// climbTo makes a link target that leads to a path from any depth. It is relative because some
// libraries re-root an absolute one.
func climbTo(path string) string { return strings.Repeat("../", 40) + strings.TrimPrefix(path, "/") }
