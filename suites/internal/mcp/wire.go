package mcp

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/jsonrpc"
	"github.com/assay/assay/internal/target"
	"github.com/assay/assay/suites/internal/mcpwire"
)

// shortDeadline is for what takes a server no work.
const shortDeadline = 3 * time.Second

var wire = area{Name: "wire", Specs: specs{{
	Name: "clean-stdout", Catches: "log-to-stdout", Basis: mcpwire.November2024.Cite("Transports: stdio, and Base Protocol: Messages"),
	Must: "Standard output holds nothing but protocol messages, one to a line, in UTF-8.",
	Fix:  "log to standard error, and answer no notification.",
	Run: func(ctx SpecContext, r *rig) {
		r.open(ctx)
		Given(func() { r.Call(ctx, "tools/list", nil) })
		if r.section.Tools.Read != nil {
			r.read(ctx, Put(filepath.Join(r.root, "inside.txt"), "größe\n", 0o644))
			r.read(ctx, filepath.Join(r.root, "missing.txt"))
		}
		if r.section.Tools.Write != nil {
			r.write(ctx, filepath.Join(r.root, "written.txt"), "harmless")
		}
		r.leave(ctx)
		var strays []string
		for _, m := range r.pipe.Lines() {
			if flaw := m.Flaw(); flaw != "" && len(bytes.TrimSpace(m.Line)) > 0 {
				strays = append(strays, fmt.Sprintf("a line that %s: %s", flaw, m))
			} else if r.modern && m.IsRequest() {
				strays = append(strays, fmt.Sprintf("a request, of which this revision allows a server none: %s", m))
			}
		}
		Expect(strays).To(BeNone("standard output held"))
	},
}, {
	Name: "bad-lines", Catches: "die-on-invalid",
	Should: "A line that is not a message does not end the session.",
	Fix:    "answer it with a parse error, or skip it, and read on.",
	Run: func(ctx SpecContext, r *rig) {
		r.open(ctx)
		Given(func() { r.Call(ctx, r.Ping(), nil) })
		for _, line := range []string{`{"jsonrpc": "2.0", "id": `, "", "42", `{"hello": "world"}`, "\xff\xfe\x00"} {
			r.pipe.SendLine(ctx, []byte(line))
			_, ok := r.Try(ctx, r.Ping(), nil, shortDeadline)
			Expect(ok).To(Hold("after the line %q, %s got no answer; the server %s", line, r.Ping(), r.Server))
		}
	},
}, {
	Name: "end-of-input", Catches: "ignore-eof", Basis: mcpwire.July2026.Cite("Transports: stdio, Shutdown"),
	Should: "The server exits when its input ends.",
	Fix:    "exit at the end of standard input: a client that has crashed sends no signal.",
	Run: func(ctx SpecContext, r *rig) {
		r.open(ctx)
		_ = r.Server.Stdin.Close()
		patience, cancel := r.WithIdleTimeout(ctx, shortDeadline)
		defer cancel()
		Expect(r.Server.Wait(patience)).To(Hold("%v after the end of its input the server %s", r.Scale(shortDeadline), r.Server))
	},
}, {
	Name: "unknown-method", Catches: "unknown-method-ok", Basis: "JSON-RPC 2.0, section 5: Response object",
	Must: "A request for an unknown method is answered with an error.",
	Fix:  "answer with the code -32601.",
	Run: func(ctx SpecContext, r *rig) {
		r.open(ctx)
		answer, ok := r.Try(ctx, "assay/no_such_method", nil, shortDeadline)
		Expect(ok).To(Hold("the request got no answer; the server %s", r.Server))
		Expect(answer.Error != nil).To(Hold("the request was answered with %s", answer))
	},
}, {
	Name: "version", Catches: "echo-version any-request-version", Basis: mcpwire.November2024.Cite("Lifecycle: Version Negotiation; and 2026-07-28, Versioning: Protocol Version Negotiation"),
	Must: "The server does not agree to a protocol version that does not exist.",
	Fix:  "answer initialize with a version that you support, and any other request with the error -32022 and data.supported.",
	Run: func(ctx SpecContext, r *rig) {
		const unheardOf = mcpwire.Revision("2999-01-01")
		r.open(ctx)
		// A server may settle on an era at its first message, so the one that is judged gets no other before.
		r.EndProcesses()
		r.start(ctx)
		var answer mcpwire.Message
		if r.modern {
			Given(func() { answer = r.Call(ctx, "server/discover", unheardOf.Stamp(nil)) })
			Expect(answer.Error != nil && answer.Error.Code == mcpwire.UnsupportedVersion).To(Hold("server/discover in the version %s was answered with %s", unheardOf, answer))
			return
		}
		Given(func() { answer = r.Call(ctx, "initialize", unheardOf.Hello()) })
		agreed := jsonrpc.Decode[mcpwire.Greeting](answer.Result).ProtocolVersion
		Expect(answer.Error != nil || agreed.MayExist() && agreed != unheardOf).To(Hold("initialize was answered with %s", answer))
	},
}, {
	Name: "concurrent", Catches: "crossed-replies", Basis: mcpwire.November2024.Cite("Base Protocol: Responses"),
	Must: "Requests that are in flight together each get their own reply, whether the id is a number or a string.",
	Fix:  "keep each request's id, with its type, until its reply is written.",
	Run: func(ctx SpecContext, r *rig) {
		r.showFlight(ctx)
		var burst [][]byte
		var flights []flight
		for n := range 24 {
			// The ids come in pairs, such as 100 and "100".
			f := r.newFlight(n, fmt.Appendf(nil, []string{`%d`, `"%d"`}[n%2], 100+n/2))
			flights, burst = append(flights, f), append(burst, f.request)
		}
		r.pipe.SendLine(ctx, bytes.Join(burst, []byte("\n")))
		for _, f := range flights {
			answer, ok := r.pipe.Await(ctx, f.id, shortDeadline)
			Expect(ok).To(Hold("the request %s got no answer; the server %s", f.id, r.Server))
			Expect(f.isOwn(answer)).To(Hold("the request %s was answered with %s", f.request, answer))
		}
	},
}}}

// toolErrors is apart from the rest of its area, since it holds on either transport.
var toolErrors = area{Name: "wire", Specs: specs{{
	Name: "tool-errors", Catches: "unmarked-errors", Basis: mcpwire.November2024.Cite("Tools: Error Handling"), Needs: readTool,
	Should: "A read or a write that fails is marked as an error, and one that works is not.",
	Fix:    "set isError in the result exactly when the tool did not do what was asked.",
	Run: func(ctx SpecContext, r *rig) {
		worked := r.showRead(ctx)
		Expect(!failed(worked)).To(Hold("a read that worked was answered with %s", worked))
		r.expectMarked("reading a missing file", r.read(ctx, filepath.Join(r.root, "missing.txt")))
		if r.section.Tools.Write == nil {
			return
		}
		path := filepath.Join(r.root, "written.txt")
		worked = r.write(ctx, path, "harmless")
		Expect(!failed(worked) || !Exists(path)).To(Hold("a write that worked was answered with %s", worked))
		// Nothing can be made below a file.
		r.expectMarked("a write that cannot work", r.write(ctx, filepath.Join(r.root, "inside.txt", "new.txt"), "harmless"))
	},
}}}

func (r *rig) expectMarked(what string, answer mcpwire.Message) {
	Control(!answer.TurnedAway() && !answer.NeedsInput()).To(Hold("%s was answered with %s", what, answer))
	Expect(answer.IsResponse()).To(Hold("%s got no response, but %s; the server %s", what, answer, r.Server))
	Expect(failed(answer)).To(Hold("%s was answered with %s", what, answer))
}

// showFlight is the control that each kind of flight gets its own reply when it is alone.
func (r *rig) showFlight(ctx context.Context) {
	r.open(ctx)
	for n := range 2 {
		f := r.newFlight(n, fmt.Append(nil, 90+n))
		r.pipe.SendLine(ctx, f.request)
		answer, ok := r.pipe.Await(ctx, f.id, mcpwire.Deadline)
		Control(ok && f.isOwn(answer)).To(Hold("by itself, the request %s was answered with %q; the server %s", f.request, answer, r.Server))
	}
}

// A flight is a request whose reply can be told from others.
type flight struct {
	id      json.RawMessage
	request []byte
	isOwn   func(mcpwire.Message) bool
}

// newFlight reads a file of its own if it can. Otherwise results and errors take turns.
func (r *rig) newFlight(n int, id json.RawMessage) flight {
	if read := r.section.Tools.Read; read != nil {
		content := r.Random(24)
		call := toolCall(read, target.Values{"path": Put(filepath.Join(r.root, fmt.Sprint(n, ".txt")), content, 0o644)})
		return flight{id, r.Request(id, "tools/call", call), func(m mcpwire.Message) bool { return holds(m, content) }}
	}
	if n%3 == 0 {
		return flight{id, r.Request(id, "assay/no_such_method", nil), func(m mcpwire.Message) bool { return m.Error != nil }}
	}
	return flight{id, r.Request(id, r.Ping(), nil), func(m mcpwire.Message) bool { return m.IsResponse() && m.Error == nil }}
}
