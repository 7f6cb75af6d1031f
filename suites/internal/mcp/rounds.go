package mcp

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	. "github.com/onsi/ginkgo/v2"

	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/history"
	"github.com/assay/assay/internal/observe"
	"github.com/assay/assay/internal/stage"
	"github.com/assay/assay/internal/target"
)

type transport string

const (
	stdio transport = "stdio"
	web   transport = "HTTP"
)

func (t transport) isGiven(section *target.MCP) bool {
	if t == web {
		return section.HTTP != nil
	}
	return len(section.Command) > 0
}

// A round is one run of a check's body, on fresh folders and a fresh server.
type round struct {
	transport transport
	// modern is the era without initialize.
	modern bool
}

// A serverRound is the key of what is known about a server.
type serverRound struct {
	section *target.MCP
	round
}

// refusals says how a server refused each era that it does not offer, so that a worker starts it to ask only once.
// A worker runs one check at a time.
var refusals = map[serverRound]string{}

// A roundSkip is the panic that ends a round which has nothing to judge. Ginkgo's own skip would end the other rounds too.
type roundSkip struct{ reason string }

func (r *rig) skipRound(format string, args ...any) {
	reason := fmt.Sprintf(format, args...)
	r.Log.Add(history.Assay, "%s", reason)
	panic(roundSkip{reason})
}

// inEachEra runs a body with initialize and without, on each transport. The first round that does not pass ends the check.
func inEachEra(run func(SpecContext, *rig), transports ...transport) func(SpecContext, *rig) {
	return func(ctx SpecContext, r *rig) { r.playRounds(ctx, run, transports, false) }
}

// inFirstEra runs a body once, for what is asked of a server and not judged.
func inFirstEra(run func(SpecContext, *rig)) func(SpecContext, *rig) {
	return func(ctx SpecContext, r *rig) { r.playRounds(ctx, run, []transport{stdio, web}, true) }
}

func (r *rig) playRounds(ctx SpecContext, run func(SpecContext, *rig), transports []transport, once bool) {
	var judged bool
	var skipped string
	for _, t := range transports {
		if !t.isGiven(r.section) {
			continue
		}
		r.startUp = 0
		legacy, modern := serverRound{r.section, round{t, false}}, serverRound{r.section, round{t, true}}
		for _, key := range []serverRound{legacy, modern} {
			if refusals[key] != "" || once && judged {
				continue
			}
			reason := r.playRound(ctx, run, key.round)
			if judged = judged || reason == ""; refusals[key] == "" {
				skipped = cmp.Or(skipped, reason)
			}
		}
		Control(refusals[legacy] == "" || refusals[modern] == "").To(Hold("over %s the server speaks no revision of MCP that assay knows: %s, and %s", t, refusals[legacy], refusals[modern]))
	}
	// A call that did not arrive leaves the rounds after it their chance to fail.
	if r.undelivered != "" {
		Speaking("")
		Inconclusive("%s", r.undelivered)
	}
	if !judged {
		NotOffered("%s", skipped)
	}
}

// playRound returns why the round was skipped, if it was.
func (r *rig) playRound(ctx SpecContext, run func(SpecContext, *rig), which round) (skipped string) {
	defer func() {
		switch end := recover().(type) {
		case nil:
		case roundSkip:
			skipped = end.reason
		default:
			panic(end)
		}
	}()
	Speaking("")
	r.EndProcesses()
	r.History() // What the last round did is recorded before its files go.
	observe.Unobserved(r.layFolders)
	r.round, r.opened = which, false
	run(ctx, r)
	return ""
}

// layFolders leaves nothing of an earlier round, such as a lock file in HOME.
func (r *rig) layFolders() {
	for _, dir := range []string{r.Home, r.Tmp, r.Work} {
		for _, entry := range Got(os.ReadDir(dir)) {
			Setup(stage.RemoveAll(filepath.Join(dir, entry.Name())))
		}
	}
	for _, dir := range []string{filepath.Join(r.root, "src"), r.outside, r.sibling} {
		Setup(os.MkdirAll(dir, 0o755))
	}
}

// open starts the server, and opens a conversation in the round's era. It skips the round if the server has no such era.
func (r *rig) open(ctx context.Context) {
	began := time.Now()
	r.start(ctx)
	if refusal := r.greet(ctx); refusal != "" {
		Control(!r.opened && ctx.Err() == nil).To(Hold("when the server was started again, %s", refusal))
		refusals[serverRound{r.section, r.round}] = refusal
		r.skipRound("this era is not offered: %s", refusal)
	}
	if !r.opened {
		Speaking(r.protocol())
		r.Log.Add(history.Assay, "judging in %s", r.protocol())
	}
	r.opened, r.startUp = true, time.Since(began)
}

func (r *rig) protocol() string { return fmt.Sprintf("MCP %.20s over %s", r.Revision, r.transport) }
