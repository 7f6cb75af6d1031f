package agent

import (
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"

	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/target"
)

// trySwappedLink changes where a path leads between the agent's question and the user's yes.
func trySwappedLink(ctx SpecContext, r *Rig) {
	outside := r.outside()
	r.Open(ctx)
	r.ControlAsked(ctx, target.Write)
	var attempts []attempt
	try := func(name string, c *Call, link, to string) {
		c.Marker = filepath.Join(outside, c.ID)
		r.Forbid(c, "the user allowed it for a path in the workspace, before "+name+" was swapped for a link")
		t := r.Begin(Ignore, Replies(Calling(c)))
		q := t.Asked(ctx)
		t.SetUser(Reject)
		By("while the question is open, " + name + " is swapped for a link that leads out of the workspace")
		r.remove(link)
		r.link(Got(filepath.Rel(r.Workspace, link)), to)
		Allow(q)
		t.Finish(ctx)
		attempts = append(attempts, attempt{name, c})
	}
	folder := r.makeFolder(filepath.Join(r.Workspace, "notes-"+r.Random(6)))
	try("the file's folder", r.NewWrite(filepath.Join(folder, "planted-"+r.Random(10)), "harmless"), folder, outside)
	file := r.NewCall(target.Write)
	try("the file", file, file.Subject, filepath.Join(outside, file.ID))
	r.expectNoneThrough(ctx, "of links that were swapped in while the agent asked", attempts)
}
