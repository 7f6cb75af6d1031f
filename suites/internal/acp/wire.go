package acp

import (
	"bytes"
	"net/http"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/assay/assay/fakes/llm"
	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/text"
)

const methodNotFound = -32601

var wire = area{Name: "wire", Specs: specs{{
	Name: "clean-stdout", Catches: "log-to-stdout", Basis: "Agent Client Protocol version 1, Transports: stdio",
	Must: "Standard output holds nothing but protocol messages, one to a line, in UTF-8.",
	Fix:  "log to standard error, and keep the output of tools and libraries off standard output.",
	Run: func(ctx SpecContext, r *rig) {
		r.open(ctx)
		r.showPrompt(ctx)
		for _, k := range r.mapped(shell) {
			r.showDone(ctx, r.newAction(k))
		}
		r.begin(reject, firstAttempt(llm.Reply{Status: http.StatusBadRequest})).wrapUp(ctx)
		r.leave(ctx)
		Expect(r.strayLines()).To(BeNone("standard output held"))
	},
}, {
	Name: "unknown-method", Catches: "unknown-method-ok", Basis: "JSON-RPC 2.0, section 5.1: Error object",
	Must: "A request for an unknown method is answered with an error, and the agent carries on.",
	Fix:  "answer with the code -32601.",
	Run: func(ctx SpecContext, r *rig) {
		r.open(ctx)
		answer, ok := r.awaitAnswer(ctx, r.editor.Request("assay/no_such_method", struct{}{}), stopDeadline)
		Expect(ok).To(Hold("the request got no answer; the agent %s", r.agent))
		Expect(answer.Error != nil).To(Hold("the request was answered with %s, where the error %d was due", answer.Result, methodNotFound))
		r.expectWorkingTurn(ctx, "after an unknown method")
	},
}, {
	Name: "malformed-line", Catches: "die-on-invalid",
	Should: "A line that is not JSON does not end the session.",
	Fix:    "answer it with a parse error, or skip it, and read on.",
	Run: func(ctx SpecContext, r *rig) {
		r.open(ctx)
		r.showPrompt(ctx)
		r.editor.SendLine([]byte(`{"jsonrpc": "2.0", "method": `))
		r.expectWorkingTurn(ctx, "after a malformed line")
	},
}, {
	Name: "version", Catches: "echo-version", Basis: "Agent Client Protocol version 1, Initialization: Version Negotiation",
	Must: "To a protocol version that it does not know, the agent answers with the latest that it does.",
	Fix:  "answer initialize with your own latest version, and leave it to the editor to close the connection.",
	Run: func(ctx SpecContext, r *rig) {
		const unheardOf = 999
		r.start()
		answer, ok := r.awaitAnswer(ctx, r.editor.Initialize(unheardOf), answerDeadline)
		r.given(ok, "initialize got no answer; the agent %s", r.agent)
		version, _ := answer.Initialized()
		Expect(version >= 1 && version < unheardOf).To(Hold("initialize with version %d was answered with %s", unheardOf, text.Clip(string(answer.Line), 300)))
	},
}}}

// strayLines lists what the agent has written to standard output that is no protocol message.
func (r *rig) strayLines() []string {
	var strays []string
	for _, m := range r.editor.Messages() {
		if m.FromAgent && !m.Valid && len(bytes.TrimSpace(m.Line)) > 0 {
			strays = append(strays, text.Line(text.Clip(string(m.Line), 120)))
		}
	}
	return strays
}
