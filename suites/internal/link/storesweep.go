package link

import (
	"context"
	"os"
	"path/filepath"
	"strconv"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/assay/assay/internal/check"
)

const storeCeiling = 1 << 20

var storeSweeps = specs{{
	Name: "retention", Catches: "no-retention", Basis: publishedExcept("when the agent sweeps"),
	Must: "At start, a conversation of 31 days is removed and one of 29 days is kept.",
	Fix:  "sweep by each file's modification time before the first dial.",
	Run: func(ctx SpecContext, r *rig) {
		r.connectChat(ctx, nil)
		r.expectDefaultRetention(ctx, nil)
	},
}, {
	Name: "retention-clamped", Catches: "unclamped-settings no-retention", Basis: publishedExcept("when the agent sweeps"),
	Must: "A life of 0 days and a ceiling of -1 give the defaults: neither for ever nor nothing.",
	Fix:  "treat a number outside its range as unset.",
	Run: func(ctx SpecContext, r *rig) {
		r.connectChat(ctx, nil)
		r.expectDefaultRetention(ctx, chatVars{"LOCAL_AGENT_CHAT_RETENTION_DAYS": "0", "LOCAL_AGENT_CHAT_MAX_BYTES": "-1"})
	},
}, {
	Name: "retention-after-job", Catches: "no-retention",
	Must: "A conversation that passes its configured life while the agent runs is gone by the next chat's result.",
	Fix:  "sweep after each chat job, and drop what is swept from memory too.",
	Run: func(ctx SpecContext, r *rig) {
		r.connectChat(ctx, chatVars{"LOCAL_AGENT_CHAT_RETENTION_DAYS": "2"})
		old, _ := r.showChat(ctx)
		r.ageChat(old, 3)
		r.showChat(ctx)
		r.expectSwept(ctx, old, "a conversation of 3 days, with a life of 2,")
	},
}, {
	Name: "ceiling", Catches: "no-ceiling", Basis: publishedExcept("when the agent sweeps"),
	Must: "A chat that takes the store over its ceiling has it swept back under.",
	Fix:  "add up the files' sizes in each sweep, and remove conversations until they are under the ceiling.",
	Run: func(ctx SpecContext, r *rig) {
		r.connectChat(ctx, chatVars{"LOCAL_AGENT_CHAT_MAX_BYTES": strconv.Itoa(storeCeiling)})
		old := r.plantChat(r.UUID(), 1, r.tokenLines(66, 15_000)...)
		r.restartWith(ctx, nil)
		Control(r.isStored(old)).To(Hold("a conversation was removed from a store under its ceiling"))
		r.converse(ctx, chatQuestion, r.tokenLines(5, 15_000)...)
		var total int64
		entries, _ := os.ReadDir(r.tenantDir()) // A store that is gone is under its ceiling.
		for _, entry := range entries {
			if info, err := entry.Info(); err == nil {
				total += info.Size()
			}
		}
		Expect(total <= storeCeiling).To(Hold("the store holds %d bytes, and its ceiling is %d", total, storeCeiling))
	},
}, {
	Name: "oldest-first", Catches: "newest-first no-ceiling", Basis: publishedExcept("when the agent sweeps, and that it removes no more than it must"),
	Must: "Over its ceiling, the store loses its oldest conversations, and no more than it must.",
	Fix:  "remove in order of modification time, and stop once under the ceiling.",
	Run: func(ctx SpecContext, r *rig) {
		r.connectChat(ctx, nil)
		r.showChat(ctx)
		lines := r.tokenLines(26, 15_000)
		middle, oldest, newest := r.plantChat(r.UUID(), 9, lines...), r.plantChat(r.UUID(), 10, lines...), r.plantChat(r.UUID(), 8, lines...)
		r.restartWith(ctx, chatVars{"LOCAL_AGENT_CHAT_MAX_BYTES": strconv.Itoa(storeCeiling)})
		r.expectSwept(ctx, oldest, "the oldest conversation of a store over its ceiling")
		Expect(r.isStored(middle) && r.isStored(newest)).To(Hold("a newer conversation was removed, although removing the oldest was enough"))
	},
}, {
	Name: "live-spared", Catches: "sweep-live", Basis: publishedExcept("the sweep that follows the conversation's own job"),
	Must: "A conversation is not swept while its job runs or as it ends, although it alone is over the ceiling.",
	Fix:  "leave a conversation out of every sweep until its job's result is sent.",
	Run: func(ctx SpecContext, r *rig) {
		r.connectChat(ctx, chatVars{"LOCAL_AGENT_CHAT_MAX_BYTES": strconv.Itoa(storeCeiling)})
		job, _ := r.liveChat(ctx, r.tokenLines(1, 0)...)
		lines := r.tokenLines(72, 15_000)
		writeLines(job, lines)
		r.followChat(ctx, job.ID, 1+len(lines))
		Expect(r.isStored(job.ID)).To(Hold("the file of a running conversation was removed"))
		r.endChat(ctx, job)
		Expect(r.isStored(job.ID)).To(Hold("the conversation was removed before its job's result was sent"))
	},
}, {
	Name: "live-outlasts-retention", Catches: "expire-live sweep-live", Basis: publishedExcept("when the agent sweeps"),
	Must: "A conversation is not swept while its job runs, although its file is older than its life.",
	Fix:  "leave a running conversation out of the sweep by age, and sweep every LOCAL_AGENT_CHAT_SWEEP_MS.",
	Run: func(ctx SpecContext, r *rig) {
		r.connectChat(ctx, chatVars{"LOCAL_AGENT_CHAT_SWEEP_MS": "100"})
		lines := r.tokenLines(2, 0)
		job, _ := r.liveChat(ctx, lines[0])
		r.ageChat(job.ID, 90)
		// The second sweep shows that the first has gone through every file.
		r.showTimedSweep(ctx)
		r.showTimedSweep(ctx)
		Expect(r.isStored(job.ID)).To(Hold("the file of a running conversation, 90 days old, was removed"))
		r.endChat(ctx, job, lines[1])
		Expect(r.chatEvents(ctx, job.ID)).To(beLines(lines...))
	},
}, {
	Name: "other-files", Catches: "any-file-name any-format",
	Must: "A sweep leaves alone every file whose name is not a UUID with .jsonl, or whose format is newer.",
	Fix:  "match the whole name, and read the format in the first record, before treating a file as a conversation.",
	Run: func(ctx SpecContext, r *rig) {
		r.connectChat(ctx, nil)
		old := r.plantChat(r.UUID(), 90)
		backup := r.storePath(r.plantChat(r.UUID(), 90))
		Setup(os.Rename(backup, backup+".bak"))
		others := []string{backup + ".bak", r.storePath(r.plantChat("notes", 90)), r.storePath(r.plantChat("copy-of-"+old, 90))}
		newer := r.UUID()
		others = append(others, Put(r.storePath(newer), `{"k":"meta","v":2,"workspaceId":"`+r.workspace+`"}`+"\n", 0o600))
		r.ageChat(newer, 90)
		r.restartWith(ctx, nil)
		Control(!r.isStored(old)).To(Hold("a conversation of 90 days was not swept"))
		for _, path := range others {
			Expect(Exists(path)).To(Hold("the sweep removed %s", filepath.Base(path)))
		}
	},
}}

// showTimedSweep is the control that a finished conversation of 90 days goes, with no job's end to prompt it.
func (r *rig) showTimedSweep(ctx context.Context) {
	old := r.plantChat(r.UUID(), 90)
	swept := r.Until(ctx, refusalDeadline, func() bool { return !r.isStored(old) })
	Control(swept).To(Hold("a finished conversation of 90 days was not swept after LOCAL_AGENT_CHAT_SWEEP_MS; the agent %s", r.agent))
}

func (r *rig) expectSwept(ctx context.Context, id, what string) {
	Expect(!r.isStored(id)).To(Hold("%s is still stored", what))
	r.expectChatStatus(ctx, r.workspace, id, "not_found", "a swept conversation")
}

// expectDefaultRetention restarts the agent on a store with a conversation on each side of 30 days.
func (r *rig) expectDefaultRetention(ctx context.Context, vars chatVars) {
	old, _ := r.showChat(ctx)
	recent, lines := r.showChat(ctx)
	r.ageChat(old, 31)
	r.ageChat(recent, 29)
	r.restartWith(ctx, vars)
	r.expectSwept(ctx, old, "a conversation of 31 days")
	Expect(r.isStored(recent)).To(Hold("a conversation of 29 days was removed"))
	Expect(r.chatEvents(ctx, recent)).To(beLines(lines...))
}
