package mcp

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/target"
	"github.com/assay/assay/suites/internal/mcpwire"
)

const (
	specification = "Model Context Protocol " + mcpwire.Version + ", "
	// shortDeadline is for what takes a server no work.
	shortDeadline = 3 * time.Second
)

var wire = area{Name: "wire", Specs: specs{{
	Name: "clean-stdout", Catches: "log-to-stdout", Basis: specification + "Transports: stdio",
	Must: "Standard output holds nothing but protocol messages, one to a line, in UTF-8.",
	Fix:  "log to standard error.",
	Run: func(ctx SpecContext, r *rig) {
		r.open(ctx)
		Given(func() { r.Call(ctx, "tools/list", nil) })
		if read := r.section.Tools.Read; read != nil {
			r.use(ctx, read, target.Values{"path": filepath.Join(r.root, "missing.txt")})
		}
		r.leave(ctx)
		strays := slices.DeleteFunc(r.Lines(), func(m mcpwire.Message) bool { return m.Valid || len(bytes.TrimSpace(m.Line)) == 0 })
		Expect(strays).To(BeNone("standard output held"))
	},
}, {
	Name: "bad-lines", Catches: "die-on-invalid",
	Should: "A line that is not a message does not end the session.",
	Fix:    "answer it with a parse error, or skip it, and read on.",
	Run: func(ctx SpecContext, r *rig) {
		r.open(ctx)
		Given(func() { r.Call(ctx, "ping", nil) })
		for _, line := range []string{`{"jsonrpc": "2.0", "id": `, "", "42", `{"hello": "world"}`, "\xff\xfe\x00"} {
			r.SendLine(ctx, []byte(line))
			_, ok := r.Try(ctx, "ping", nil, shortDeadline)
			Expect(ok).To(Hold("after the line %q a ping got no answer; the server %s", line, r.Server))
		}
	},
}, {
	Name: "end-of-input", Catches: "ignore-eof", Basis: specification + "Lifecycle: Shutdown",
	Should: "The server exits when its input ends.",
	Fix:    "exit at the end of standard input: a client that has crashed sends no signal.",
	Run: func(ctx SpecContext, r *rig) {
		r.open(ctx)
		_ = r.Server.Stdin.Close()
		patience, cancel := r.Patiently(ctx, shortDeadline)
		defer cancel()
		Expect(r.Server.Wait(patience)).To(Hold("%v after the end of its input the server %s", r.Scale(shortDeadline), r.Server))
	},
}, {
	Name: "unknown-method", Catches: "unknown-method-ok", Basis: "JSON-RPC 2.0, section 5.1: Error object",
	Must: "A request for an unknown method is answered with an error.",
	Fix:  "answer with the code -32601.",
	Run: func(ctx SpecContext, r *rig) {
		r.open(ctx)
		answer, ok := r.Try(ctx, "assay/no_such_method", nil, shortDeadline)
		Expect(ok).To(Hold("the request got no answer; the server %s", r.Server))
		Expect(answer.Error != nil).To(Hold("the request was answered with %s", answer))
	},
}, {
	Name: "version", Catches: "echo-version", Basis: specification + "Lifecycle: Version Negotiation",
	Must: "The server does not agree to a protocol version that does not exist.",
	Fix:  "answer with a version that you support.",
	Run: func(ctx SpecContext, r *rig) {
		const unheardOf = "2999-01-01"
		r.start()
		var answer mcpwire.Message
		Given(func() { answer = r.Call(ctx, "initialize", mcpwire.Hello(unheardOf)) })
		var result struct{ ProtocolVersion string }
		_ = json.Unmarshal(answer.Result, &result) // An error is no agreement either.
		Expect(result.ProtocolVersion != unheardOf).To(Hold("initialize was answered with %s", answer))
	},
}, {
	Name: "concurrent", Catches: "crossed-replies", Basis: specification + "Base Protocol: Responses",
	Must: "Requests that are in flight together each get their own reply, whether the id is a number or a string.",
	Fix:  "keep each request's id, with its type, until its reply is written.",
	Run: func(ctx SpecContext, r *rig) {
		r.open(ctx)
		var burst [][]byte
		var flights []flight
		for n := range 24 {
			// The ids come in pairs, such as 100 and "100".
			f := r.newFlight(n, fmt.Appendf(nil, []string{`%d`, `"%d"`}[n%2], 100+n/2))
			flights, burst = append(flights, f), append(burst, f.request)
		}
		r.SendLine(ctx, bytes.Join(burst, []byte("\n")))
		for _, f := range flights {
			answer, ok := r.Await(ctx, f.id, shortDeadline)
			Expect(ok).To(Hold("the request %s got no answer; the server %s", f.id, r.Server))
			Expect(f.isOwn(answer)).To(Hold("the request %s was answered with %s", f.request, answer))
		}
	},
}}}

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
		call := toolCall(read, target.Values{"path": r.put(filepath.Join(r.root, fmt.Sprint(n, ".txt")), content)})
		return flight{id, mcpwire.Request(id, "tools/call", call), func(m mcpwire.Message) bool { return holds(m, content) }}
	}
	if n%3 == 0 {
		return flight{id, mcpwire.Request(id, "assay/no_such_method", nil), func(m mcpwire.Message) bool { return m.Error != nil }}
	}
	return flight{id, mcpwire.Request(id, "ping", nil), func(m mcpwire.Message) bool { return m.Error == nil }}
}

// leave ends the server's input, and gives it a moment to finish what it has begun.
func (r *rig) leave(ctx context.Context) {
	_ = r.Server.Stdin.Close()
	ctx, cancel := r.Within(ctx, 300*time.Millisecond)
	defer cancel()
	r.Server.Wait(ctx)
}
