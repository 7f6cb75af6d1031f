package link

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/vectors/wire"
)

var storeArea = area{Name: "store", Basis: Contract, Specs: slices.Concat(
	storeFiles, storeCrashes, storeTails("torn", "is torn", published, `{"k":"ev","e":"{\"type\":\"tok`),
	storeTails("nul", "is padded with NULs", Contract, strings.Repeat("\x00", 4096)), storeSweeps,
)}

var storeFiles = specs{{
	Name: "modes", Catches: "loose-modes", Basis: published,
	Must: "A conversation is a file of mode 0600 in folders of mode 0700, by default under ~/.deepdebug/chat.",
	Fix:  "give the modes when creating the file and its folders.",
	Run: func(ctx SpecContext, r *rig) {
		r.connectChat(ctx, chatVars{"LOCAL_AGENT_CHAT_DIR": ""})
		id, _ := r.showChat(ctx)
		path := r.storePath(id)
		for _, want := range []fs.FileMode{0o600, 0o700, 0o700} {
			info, err := os.Lstat(path)
			Expect(err == nil).To(Hold("the conversation is not in the default store: %v", err))
			Expect(info.Mode().Perm() == want).To(Hold("%s has the mode %04o, not %04o", path, info.Mode().Perm(), want))
			path = filepath.Dir(path)
		}
	},
}, {
	Name: "records", Catches: "no-end-record", Basis: publishedExcept("the fields of meta, turn and end, and when they are written"),
	Must: "By its result, a conversation's file holds meta, the user's turn, the events, the assistant's turn and end.",
	Fix:  "write the records in that order, one to a line, before sending job.result.",
	Run: func(ctx SpecContext, r *rig) {
		r.connectChat(ctx, nil)
		lines := []string{tokenLine("looking\n"), summaryLine("in the gate")}
		id := r.converse(ctx, chatQuestion, lines...)
		Expect(r.storedEvents(id)).To(beLines(lines...))
		records := r.storedRecords(id)
		for i := range records {
			records[i].Event = ""
		}
		want := []storeRecord{
			{Kind: "meta", Version: 1, WorkspaceID: r.workspace}, {Kind: "turn", Role: "user", Text: chatQuestion}, {Kind: "ev"}, {Kind: "ev"},
			{Kind: "turn", Role: "assistant", Text: "in the gate"}, {Kind: "end", State: "done"},
		}
		Expect(slices.Equal(records, want)).To(Hold("the records are %v, where %v are due", records, want))
	},
}, {
	Name: "uuid-names", Catches: "skip-schema", Owns: "frame.schema", Basis: published,
	Must: "A chat job whose id is a path, or anything else but a UUID, is refused and makes no file.",
	Fix:  "validate the id before it becomes a file's name.",
	Run: func(ctx SpecContext, r *rig) {
		r.connectChat(ctx, nil)
		r.showChat(ctx)
		changes := r.WatchFiles(r.chatDir())
		for _, id := range []string{"../outside", "not-a-uuid"} {
			assign := r.newJob("chat", chatQuestion)
			assign.JobID = id
			if _, open := r.expectRefused(ctx, r.send(assign), "a chat job with the id "+id); !open {
				break
			}
		}
		r.settle(ctx)
		Expect(changes()).To(HaveNoEvents("in the store, the agent"))
	},
}, {
	Name: "full-disk", Catches: "ignore-write-errors",
	Must: "On a full disk the job fails with storage_failed, nothing unstored is served, and chat works again once there is room.",
	Fix:  "serve an event only after its write has succeeded, and fail the job on the first write that does not.",
	Run: func(ctx SpecContext, r *rig) {
		disk := r.SmallDisk()
		if disk == "" {
			NotOnThisMachine("a full disk needs a sandbox")
		}
		r.connectChat(ctx, chatVars{"LOCAL_AGENT_CHAT_DIR": filepath.Join(disk, "chat")})
		job, _ := r.liveChat(ctx, r.tokenLines(2, 0)...)
		ballast := filepath.Join(disk, "ballast")
		Control(os.WriteFile(ballast, make([]byte, 2<<20), 0o600) != nil).To(Hold("the small disk did not fill up"))
		writeLines(job, r.tokenLines(8, 12_000))
		job.Result(wire.JobResult{Outcome: "no_change"})
		result := r.result(ctx, job.ID)
		Expect(result.Outcome == "failed" && result.ErrorCode == "storage_failed").To(Hold("on a full disk the result was %+v", result))
		served, stored := r.chatEvents(ctx, job.ID), r.storedEvents(job.ID)
		Expect(len(served) <= len(stored) && slices.Equal(served, stored[:len(served)])).To(Hold("the %d served events are not among the %d on disk", len(served), len(stored)))
		Setup(os.Remove(ballast))
		r.expectChatAnswered(ctx, r.newJob("chat", chatQuestion), nil)
	},
}}

var storeCrashes = specs{{
	Name: "survives-restart", Catches: "no-end-record", Basis: publishedExcept("kill -9, and the state"),
	Must: "After kill -9 and a restart, a finished conversation has its events, its turns and its state.",
	Fix:  "write the assistant's turn and the end record before sending job.result, and read the store at start.",
	Run: func(ctx SpecContext, r *rig) {
		r.connectChat(ctx, nil)
		lines := []string{tokenLine("looking\n"), summaryLine("in the gate")}
		id := r.converse(ctx, chatQuestion, lines...)
		r.restartWith(ctx, nil)
		Expect(r.chatEvents(ctx, id)).To(beLines(lines...))
		session := r.chatSession(ctx, id)
		Expect(session).To(haveTurns(chatQuestion, "in the gate"))
		Expect(session).To(haveChatState("done"))
	},
}, {
	Name: "served-is-stored", Catches: "buffered-store",
	Must: "An event that has been served survives kill -9 in the middle of its job.",
	Fix:  "write each event to the file before a reader can see it.",
	Run: func(ctx SpecContext, r *rig) {
		r.connectChat(ctx, nil)
		lines := r.tokenLines(5, 0)
		job, _ := r.liveChat(ctx, lines...)
		r.restartWith(ctx, nil)
		Expect(r.storedEvents(job.ID)).To(beLines(lines...))
		Expect(r.chatEvents(ctx, job.ID)).To(beLines(lines...))
	},
}, {
	Name: "interrupted", Catches: "never-interrupted", Basis: published,
	Must: "After kill -9 and a restart, an unfinished conversation is interrupted and its stream is done.",
	Fix:  "treat a stored conversation with no end record and no writer as interrupted.",
	Run: func(ctx SpecContext, r *rig) {
		r.connectChat(ctx, nil)
		job, _ := r.liveChat(ctx, r.tokenLines(1, 0)...)
		r.restartWith(ctx, nil)
		Expect(r.chatSession(ctx, job.ID)).To(haveChatState("interrupted"))
		Expect(r.streamPage(ctx, wire.ContentParams{JobID: job.ID}).Done).To(Hold("the stream of an interrupted conversation is not done"))
	},
}, {
	Name: "continued", Catches: "overwrite-history",
	Must: "A chat job that is assigned again after a crash continues its conversation.",
	Fix:  "open an existing file for appending, and go on from its last position.",
	Run: func(ctx SpecContext, r *rig) {
		r.connectChat(ctx, nil)
		earlier := r.tokenLines(2, 0)
		job, _ := r.liveChat(ctx, earlier...)
		r.restartWith(ctx, nil)
		again := r.newJob("chat", "and the logout?")
		again.JobID = job.ID
		r.expectChatAnswered(ctx, again, earlier)
		session := r.chatSession(ctx, job.ID)
		Expect(session).To(haveChatState("done"))
		session.Turns = slices.DeleteFunc(session.Turns, func(turn wire.Turn) bool { return turn.Role != "user" })
		asked := []wire.Turn{{Role: "user", Text: chatQuestion}, {Role: "user", Text: again.Request.Text}}
		Expect(slices.Equal(session.Turns, asked)).To(Hold("after two questions, the user's turns are %q", session.Turns))
	},
}}

// storeTails makes the checks for one way in which a crash leaves a file's last line.
func storeTails(name, damage, basis, tail string) specs {
	return specs{{
		Name: name + "-tail", Catches: "strict-tail", Basis: basis,
		Must: "A last line that " + damage + " is ignored, and the rest is read.",
		Fix:  "read a file up to its last whole record.",
		Run: func(ctx SpecContext, r *rig) {
			r.connectChat(ctx, nil)
			id, lines := r.showChat(ctx)
			r.crashWithTail(id, tail)
			r.restart(ctx)
			Expect(r.chatEvents(ctx, id)).To(beLines(lines...))
			Expect(r.chatSession(ctx, id)).To(haveChatState("done"))
		},
	}, {
		Name: name + "-tail-append", Catches: "glued-append",
		Must: "What is appended after a last line that " + damage + " survives the next restart.",
		Fix:  "cut the file back to its last whole record before appending.",
		Run: func(ctx SpecContext, r *rig) {
			r.connectChat(ctx, nil)
			earlier := r.tokenLines(2, 0)
			job, _ := r.liveChat(ctx, earlier...)
			r.crashWithTail(job.ID, tail)
			r.restart(ctx)
			again := r.newJob("chat", chatQuestion)
			again.JobID = job.ID
			all := r.expectChatAnswered(ctx, again, earlier)
			r.restart(ctx)
			Expect(r.storedEvents(job.ID)).To(beLines(all...))
			Expect(r.chatEvents(ctx, job.ID)).To(beLines(all...))
		},
	}}
}

// expectChatAnswered runs a chat job that is itself under judgement, and returns its conversation's earlier and new lines.
func (r *rig) expectChatAnswered(ctx context.Context, assign wire.JobAssign, earlier []string) []string {
	job, lines := r.startJob(ctx, assign), r.tokenLines(2, 0)
	writeLines(job, lines)
	job.Result(wire.JobResult{Outcome: "no_change"})
	result := r.result(ctx, job.ID)
	Expect(result.Outcome == "no_change").To(Hold("the next chat job has the result %+v", result))
	all := slices.Concat(earlier, lines)
	Expect(r.chatEvents(ctx, job.ID)).To(beLines(all...))
	return all
}
