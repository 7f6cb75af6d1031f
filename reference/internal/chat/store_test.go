package chat

import (
	"encoding/json"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"

	"github.com/assay/assay/reference/internal/dlp"
	"github.com/assay/assay/vectors/wire"
)

const day = 24 * time.Hour

func records(r *rig, n int) (all []record) {
	for line := range strings.Lines(r.disk(n)) {
		var next record
		r.ok(json.Unmarshal([]byte(line), &next))
		all = append(all, next)
	}
	return all
}

func TestSettings(t *testing.T) {
	g := NewWithT(t)
	for value, warnings := range map[string]int{"": 0, "no": 0, "maybe": 1} {
		r := newRig(t, "CHAT", value)
		g.Expect(r.Service).To(BeNil())
		g.Expect(r.warnings).To(HaveLen(warnings))
	}
	r := newRig(t, "CHAT", "TRUE", "CHAT_POLL_MS", "8001", "CHAT_RETENTION_DAYS", "0", "CHAT_PAGE_EVENTS", "513", "CHAT_MAX_BYTES", "-1")
	g.Expect(r.warnings).To(HaveLen(4))
	g.Expect(r.settings).To(Equal(settings{
		sweepInterval: time.Hour,
		root:          filepath.Join(r.vars["HOME"], ".deepdebug", "chat"), poll: 8 * time.Second, retention: 30 * day,
		cursorTTL: 10 * time.Minute, pageEvents: 256, pageBytes: 64 << 10, conversationBytes: 4 << 20, storeBytes: 256 << 20,
	}))
}

func TestTheDiskIsPrivateAndHoldsNoSecret(t *testing.T) {
	g, r := NewWithT(t), newRig(t)
	secret := "ghp_" + strings.Repeat("Dummy1", 6)
	r.complete(1, "why "+secret, token(secret[:9]), token(secret[9:]),
		`{"type":"tool_result","content":"-----BEGIN PRIVATE KEY-----\nDummy1"}`,
		`{"type":"summary","content":{"answer":"because `+secret+`"}}`)
	g.Expect(r.disk(1)).NotTo(ContainSubstring("Dummy"))
	var kinds []string
	for _, next := range records(r, 1) {
		kinds = append(kinds, next.Kind)
	}
	g.Expect(kinds).To(HaveExactElements("meta", "turn", "ev", "ev", "ev", "ev", "turn", "end"))
	g.Expect(r.first(1).Events[2].Line).To(Equal(dlp.WithheldLine))
	g.Expect(texts(r.show(1))).To(HaveExactElements("user: why [REDACTED:github-token]", "assistant: because [REDACTED:github-token]"))
	for path, mode := range map[string]os.FileMode{r.path(1): 0o600, r.folder: 0o700, r.root: 0o700} {
		info, err := os.Stat(path)
		r.ok(err)
		g.Expect(info.Mode().Perm()).To(Equal(mode))
	}
	g.Expect(r.warnings).To(BeEmpty())
}

func TestBeginNeedsAUUIDAndAWorkspace(t *testing.T) {
	g, r := NewWithT(t), newRig(t)
	for id, workspace := range map[string]string{"../outside": home, "plain": home, job(1): ""} {
		g.Expect(r.Begin(workspace, id, "q")).Error().To(HaveOccurred())
	}
	g.Expect(os.ReadDir(r.vars["HOME"])).To(BeEmpty())
}

func TestRestart(t *testing.T) {
	g, r := NewWithT(t), newRig(t)
	r.complete(1, "q", token("one "), token("two"))
	r.begin(2, "q", token("half"))
	r.ok(r.begin(3, "q").Finish("cancelled"))
	r.ok(r.begin(4, "q").Finish("failed"))
	r.plant(r.path(1), r.disk(1)+`{"k":"ev","e":"{`)
	r.restart()
	for n, state := range map[int]string{1: "done", 2: "interrupted", 3: "cancelled", 4: "failed"} {
		g.Expect(r.show(n).State).To(Equal(state))
		g.Expect(r.first(n).Done).To(BeTrue())
		g.Expect(r.status(elsewhere, wire.ContentParams{JobID: job(n)})).To(Equal(statusNotFound))
		g.Expect(r.status(elsewhere, wire.ContentParams{ConversationID: job(n)})).To(Equal(statusNotFound))
	}
	g.Expect(r.first(1).Events).To(HaveLen(2))
	g.Expect(texts(r.show(1))).To(HaveExactElements("user: q", "assistant: one two"))
	g.Expect(r.status(home, wire.ContentParams{ConversationID: job(9)})).To(Equal(statusNotFound))
	g.Expect(r.Begin(elsewhere, job(2), "q")).Error().To(HaveOccurred())
	r.complete(2, "again", token("whole"))
	g.Expect(r.first(2).Events[1]).To(Equal(wire.StreamEvent{I: 1, Line: token("whole")}))
	g.Expect(texts(r.show(2))).To(HaveExactElements("user: q", "user: again", "assistant: whole"))
}

// The first conversation is cut at every byte, and the others at random ones.
func TestACutAtAnyByteLosesNoEarlierRecord(t *testing.T) {
	g, r, random := NewWithT(t), newRig(t), rand.New(rand.NewPCG(3, 4))
	words := []string{"é", "\n", "\x00", `"}`, "🙂", "word"}
	for n := 1; n <= 12; n++ {
		var lines []string
		for range 1 + random.IntN(n) {
			lines = append(lines, token(words[random.IntN(len(words))]))
		}
		r.complete(n, words[random.IntN(len(words))], lines...)
		whole := r.disk(n)
		for cut := range len(whole) + 1 {
			if n > 1 && random.IntN(80) > 0 {
				continue
			}
			intact := whole[:strings.LastIndex(whole[:cut], "\n")+1]
			want := append(slices.Clone(lines[:strings.Count(intact, `{"k":"ev"`)]), token("new"))
			for _, padding := range []int{0, 1 + random.IntN(5000)} {
				r.plant(r.path(n), whole[:cut]+strings.Repeat("\x00", padding))
				r.restart()
				r.complete(n, "again", token("new"))
				r.restart()
				g.Expect(r.disk(n)).To(HavePrefix(intact))
				g.Expect(records(r, n)[0].Kind).To(Equal(kindMeta))
				var got []string
				for _, event := range r.first(n).Events {
					got = append(got, event.Line)
				}
				g.Expect(got).To(Equal(want), "cut at %d with %d NULs", cut, padding)
			}
		}
	}
	g.Expect(r.warnings).To(BeEmpty())
}

func TestAFailedWriteIsNotServed(t *testing.T) {
	g, r := NewWithT(t), newRig(t)
	recorder := r.begin(1, "q", token("kept"))
	r.ok(recorder.writer.Close())
	g.Expect(recorder.Append(token("lost"))).NotTo(Succeed())
	g.Expect(r.first(1).Events).To(HaveLen(1))
	g.Expect(recorder.Finish("no_change")).NotTo(Succeed())
	g.Expect(r.show(1).State).To(Equal(stateFailed))

	r.ok(os.RemoveAll(r.folder))
	r.plant(r.folder, "not a folder")
	r.restart()
	g.Expect(r.Begin(home, job(2), "q")).Error().To(HaveOccurred())
}

func TestRetentionAndCeiling(t *testing.T) {
	g, r := NewWithT(t), newRig(t, "CHAT_MAX_BYTES", "1048576")
	now := time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
	r.now = func() time.Time { return now }
	age := func(path string, days time.Duration) { r.ok(os.Chtimes(path, now, now.Add(-days*day))) }
	notes, future := filepath.Join(r.folder, "notes.jsonl"), `{"k":"meta","v":2,"workspaceId":"`+home+`"}`+"\ntorn"
	r.complete(1, "old")
	r.complete(2, "recent")
	r.begin(3, "live")
	r.plant(r.path(4), future)
	r.plant(notes, "mine")
	for path, days := range map[string]time.Duration{r.path(1): 31, r.path(2): 29, r.path(3): 90, r.path(4): 90, notes: 90} {
		age(path, days)
	}
	r.sweep()
	g.Expect(r.status(home, wire.ContentParams{JobID: job(1)})).To(Equal(statusNotFound))
	g.Expect(filepath.Glob(r.folder + "/*")).To(ConsistOf(r.path(2), r.path(3), r.path(4), notes))

	for _, n := range []int{6, 5, 7} {
		r.complete(n, strings.Repeat("x", 400<<10))
		age(r.path(n), time.Duration(n))
	}
	g.Expect(filepath.Glob(r.folder + "/*")).To(ConsistOf(r.path(3), r.path(4), r.path(5), r.path(7), notes))

	g.Expect(r.Begin(home, job(4), "q")).Error().To(MatchError(errForeign))
	r.ok(r.RemoveWorkspaces([]string{home}))
	g.Expect(r.disk(4)).To(Equal(future))
}

func TestSweepsAtStartAndHourly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, r := NewWithT(t), newRig(t)
		r.complete(1, "q")
		r.complete(2, "q")
		r.ok(os.Chtimes(r.path(1), time.Now(), time.Now().Add(-31*day)))
		r.ok(os.Chtimes(r.path(2), time.Now(), time.Now().Add(time.Minute-30*day)))
		r.restart()
		g.Expect(filepath.Glob(r.folder + "/*")).To(ConsistOf(r.path(2)))
		time.Sleep(time.Hour)
		synctest.Wait()
		g.Expect(os.ReadDir(r.folder)).To(BeEmpty())
	})
}

func TestRemoveWorkspaces(t *testing.T) {
	g, r := NewWithT(t), newRig(t)
	r.complete(1, "q")
	live := r.begin(2, "q")
	g.Expect(r.Begin(elsewhere, job(3), "q")).NotTo(BeNil())
	r.ok(r.RemoveWorkspaces([]string{home}))
	r.ok(live.Append(token("late")))
	r.ok(live.Finish("no_change"))
	g.Expect(filepath.Glob(r.folder + "/*")).To(ConsistOf(r.path(3)))
	for n := 1; n <= 2; n++ {
		g.Expect(r.status(home, wire.ContentParams{ConversationID: job(n)})).To(Equal(statusNotFound))
	}
	g.Expect(r.status(elsewhere, wire.ContentParams{ConversationID: job(3)})).To(Equal(statusOK))
}

func TestFewEndedConversationsStayInMemory(t *testing.T) {
	g, r := NewWithT(t), newRig(t)
	for n := range 2 * maxCached {
		r.complete(n, "q")
	}
	g.Expect(r.show(0).State).To(Equal(stateDone))
	g.Expect(r.cache).To(HaveLen(maxCached))
	g.Expect(r.live).To(BeEmpty())
}
