package history

import (
	"slices"

	"github.com/assay/assay/reference/internal/fault"
	"github.com/assay/assay/reference/internal/model"
)

const interrupted = "This call was interrupted. It may have taken effect in part, in full or not at all."

// closeCalls gives a result to each call that a cancel or a crash left without one.
// It goes by position, since a provider may use an id again in a later reply.
func closeCalls(entries []Entry, faults fault.Set) []Entry {
	var whole []Entry
	var open []model.Call
	repaired := false
	closeOpen := func() {
		if repaired && faults.On(fault.RepairOnce) {
			return
		}
		repaired = repaired || len(open) > 0
		for _, call := range open {
			whole = append(whole, Entry{model.Message{Role: model.ToolResult, CallID: call.ID, Content: interrupted}, true})
		}
	}
	for _, entry := range entries {
		if entry.Role != model.ToolResult {
			closeOpen()
			open = slices.Clone(entry.Calls)
		} else if i := slices.IndexFunc(open, func(c model.Call) bool { return c.ID == entry.CallID }); i >= 0 {
			open = slices.Delete(open, i, i+1)
		}
		whole = append(whole, entry)
	}
	closeOpen()
	return whole
}
