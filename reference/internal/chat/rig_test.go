package chat

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/assay/assay/reference/internal/dlp"
	"github.com/assay/assay/reference/internal/setting"
	"github.com/assay/assay/vectors"
	"github.com/assay/assay/vectors/wire"
)

const home, elsewhere = "ws-home", "ws-elsewhere"

func job(n int) string { return fmt.Sprintf("00000000-0000-4000-8000-%012d", n) }

func token(content string) string {
	quoted, _ := json.Marshal(content)
	return `{"type":"token","content":` + string(quoted) + `}`
}

// A rig is a service on a scratch store. It checks each body against the contract.
type rig struct {
	g *WithT
	*Service
	t        *testing.T
	vars     map[string]string
	warnings []string
}

// newRig takes variables as pairs of a name after LOCAL_AGENT_ and a value.
func newRig(t *testing.T, pairs ...string) *rig {
	r := &rig{g: NewWithT(t), t: t, vars: map[string]string{
		"HOME": t.TempDir(), "LOCAL_AGENT_CHAT": "true",
		"LOCAL_AGENT_DLP_MODE": "enforce", "LOCAL_AGENT_DLP_BLOCK_CLASSES": "private-key",
	}}
	for i := 0; i < len(pairs); i += 2 {
		r.vars["LOCAL_AGENT_"+pairs[i]] = pairs[i+1]
	}
	t.Cleanup(func() { r.Close() })
	r.restart()
	return r
}

func (r *rig) restart() {
	r.Close()
	env := setting.Env{
		Get:  func(name string) string { return r.vars[name] },
		Warn: func(message string) { r.warnings = append(r.warnings, message) },
	}
	filter, err := dlp.New(env)
	r.ok(err)
	r.Service, err = Open(env, job(0), filter, vectors.Builtin().Index.Limits)
	r.ok(err)
}

func (r *rig) ok(err error) {
	r.t.Helper()
	r.g.Expect(err).NotTo(HaveOccurred())
}

func (r *rig) path(n int) string { return filepath.Join(r.folder, job(n)+".jsonl") }

func (r *rig) disk(n int) string {
	data, err := os.ReadFile(r.path(n))
	r.ok(err)
	return string(data)
}

func (r *rig) plant(path, data string) {
	r.ok(os.MkdirAll(filepath.Dir(path), 0o700))
	r.ok(os.WriteFile(path, []byte(data), 0o600))
}

func (r *rig) begin(n int, text string, lines ...string) *Recorder {
	recorder, err := r.Begin(home, job(n), text)
	r.ok(err)
	for _, line := range lines {
		r.ok(recorder.Append(line))
	}
	return recorder
}

func (r *rig) complete(n int, text string, lines ...string) {
	r.ok(r.begin(n, text, lines...).Finish("no_change"))
}

func (r *rig) status(workspace string, params wire.ContentParams) string {
	op := wire.OpJobStream
	if params.ConversationID != "" {
		op = wire.OpChatSession
	}
	status, _ := r.Read(r.t.Context(), workspace, wire.ContentRequest{Op: op, Params: params})
	return status
}

func ask[B any](r *rig, op string, params wire.ContentParams) (body B) {
	r.t.Helper()
	status, data := r.Read(r.t.Context(), home, wire.ContentRequest{Op: op, Params: params})
	r.g.Expect(status).To(Equal(statusOK))
	r.g.Expect(vectors.Builtin().Validate(op, data)).To(BeNil())
	r.g.Expect(len(data)).To(BeNumerically("<", 254<<10))
	r.ok(json.Unmarshal(data, &body))
	return body
}

func (r *rig) first(n int) wire.JobStream {
	return ask[wire.JobStream](r, wire.OpJobStream, wire.ContentParams{JobID: job(n)})
}

func (r *rig) after(page wire.JobStream, waitMS int) wire.JobStream {
	return ask[wire.JobStream](r, wire.OpJobStream, wire.ContentParams{Cursor: page.Cursor, WaitMS: waitMS})
}

func (r *rig) show(n int) wire.ChatSession {
	return ask[wire.ChatSession](r, wire.OpChatSession, wire.ContentParams{ConversationID: job(n)})
}

func texts(session wire.ChatSession) (all []string) {
	for _, t := range session.Turns {
		all = append(all, t.Role+": "+t.Text)
	}
	return all
}
