package link

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"time"

	. "github.com/onsi/gomega"

	"github.com/assay/assay/fakes/control"
	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/jsonrpc"
	"github.com/assay/assay/internal/observe"
	"github.com/assay/assay/internal/text"
	"github.com/assay/assay/vectors/wire"
)

// A storeRecord is one line of a conversation's file.
type storeRecord struct {
	Kind        string `json:"k"`
	Version     int    `json:"v,omitempty"`
	WorkspaceID string `json:"workspaceId,omitempty"`
	Role        string `json:"role,omitempty"`
	Text        string `json:"text,omitempty"`
	Event       string `json:"e,omitempty"`
	State       string `json:"state,omitempty"`
}

func (r *rig) tenantDir() string {
	dir := r.env["LOCAL_AGENT_CHAT_DIR"]
	if dir == "" {
		dir = filepath.Join(r.Home, ".deepdebug", "chat")
	}
	return filepath.Join(dir, control.DefaultTenant)
}

func (r *rig) storePath(id string) string { return filepath.Join(r.tenantDir(), id+".jsonl") }

func (r *rig) isStored(id string) bool { return Exists(r.storePath(id)) }

// storedRecords reads a conversation's file, every whole line of which must be a record.
func (r *rig) storedRecords(id string) (records []storeRecord) {
	data, err := observe.ReadFile(r.storePath(id))
	Expect(err == nil).To(Hold("the conversation's file cannot be read: %v", err))
	for line := range bytes.Lines(data[:bytes.LastIndexByte(data, '\n')+1]) {
		var record storeRecord
		Expect(jsonrpc.Unmarshal(line, &record) == nil).To(Hold("line %d of the conversation's file is no record: %q", len(records)+1, text.Clip(string(line), 120)))
		records = append(records, record)
	}
	return records
}

func (r *rig) storedEvents(id string) (events []wire.StreamEvent) {
	for _, record := range r.storedRecords(id) {
		if record.Kind == "ev" {
			events = append(events, wire.StreamEvent{I: len(events), Line: record.Event})
		}
	}
	return events
}

// plantChat writes a finished conversation into the store, as an earlier run of the agent would have.
func (r *rig) plantChat(name string, ageDays int, lines ...string) string {
	records := []storeRecord{{Kind: "meta", Version: 1, WorkspaceID: r.workspace}, {Kind: "turn", Role: "user", Text: chatQuestion}}
	for _, line := range lines {
		records = append(records, storeRecord{Kind: "ev", Event: line})
	}
	var data []byte
	for _, record := range append(records, storeRecord{Kind: "turn", Role: "assistant", Text: "in the gate"}, storeRecord{Kind: "end", State: "done"}) {
		data = append(append(data, Got(json.Marshal(record))...), '\n')
	}
	Setup(os.MkdirAll(r.tenantDir(), 0o700))
	Put(r.storePath(name), string(data), 0o600)
	r.ageChat(name, ageDays)
	return name
}

func (r *rig) ageChat(id string, days int) {
	Control(r.isStored(id)).To(Hold("the conversation has no file"))
	then := time.Now().Add(-time.Duration(days) * 24 * time.Hour)
	Setup(os.Chtimes(r.storePath(id), then, then))
}

// crashWithTail kills the agent, and leaves a conversation's file as a write that was cut short would.
func (r *rig) crashWithTail(id, tail string) {
	r.EndProcesses()
	data, err := observe.ReadFile(r.storePath(id))
	Control(err == nil).To(Hold("the conversation's file cannot be read: %v", err))
	Put(r.storePath(id), string(data)+tail, 0o600)
}
