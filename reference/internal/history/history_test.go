package history

import (
	"os"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/assay/assay/reference/internal/dlp"
	"github.com/assay/assay/reference/internal/fault"
	"github.com/assay/assay/reference/internal/model"
	"github.com/assay/assay/reference/internal/setting"
)

func entry(role, id string, calls ...string) Entry {
	e := Entry{Message: model.Message{Role: role, CallID: id}}
	for _, call := range calls {
		e.Calls = append(e.Calls, model.Call{ID: call})
	}
	return e
}

func TestEveryCallGetsOneResult(t *testing.T) {
	whole := closeCalls([]Entry{
		entry(model.Assistant, "", "a", "b"), entry(model.ToolResult, "a"),
		entry(model.User, ""), entry(model.Assistant, "", "a"),
	}, fault.Set{})
	var got []string
	for _, e := range whole {
		got = append(got, e.Role+e.CallID)
	}
	g := NewWithT(t)
	g.Expect(strings.Join(got, " ")).To(Equal("assistant toola toolb user assistant toola"))
	g.Expect(closeCalls(whole, fault.Set{})).To(Equal(whole))
}

func TestRecentStartsAtAPrompt(t *testing.T) {
	log := &Log{entries: []Entry{entry(model.User, ""), entry(model.Assistant, ""), entry(model.User, ""), entry(model.Assistant, "", "a"), entry(model.ToolResult, "a")}}
	g := NewWithT(t)
	g.Expect(log.Recent(1)).To(Equal(log.entries[2:]))
	g.Expect(log.Recent(3)).To(Equal(log.entries))
}

func TestLoadContinuesAMaskedHistoryPastATornTail(t *testing.T) {
	const key = "dummy-model-key"
	g := NewWithT(t)
	filter, err := dlp.New(setting.Env{Get: func(string) string { return "" }})
	g.Expect(err).NotTo(HaveOccurred())
	filter.AddSecret(key)
	store := Store{Dir: t.TempDir(), Filter: filter}
	log, err := store.Create()
	g.Expect(err).NotTo(HaveOccurred())
	path := store.file(log.ID).Path
	for range 2 {
		g.Expect(log.Append(Entry{Message: model.Message{Role: model.User, Content: "use " + key}})).To(Succeed())
		g.Expect(log.Close()).To(Succeed())
		stored, _ := os.ReadFile(path)
		g.Expect(string(stored)).To(And(ContainSubstring("use "), Not(ContainSubstring(key))))
		g.Expect(os.WriteFile(path, append(stored, `{"v":1,"en`...), 0o600)).To(Succeed())
		log, err = store.Load(log.ID)
		g.Expect(err).NotTo(HaveOccurred())
	}
	defer log.Close()
	g.Expect(log.Entries()).To(HaveLen(2))
	g.Expect(store.Load("../" + log.ID)).Error().To(MatchError(ContainSubstring("no session")))
}
