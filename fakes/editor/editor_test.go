package editor

import (
	"bytes"
	"context"
	"io"
	"testing"

	. "github.com/onsi/gomega"
)

const notification = `{"jsonrpc":"2.0","method":"é"}`

func TestGarbageIsRecordedAsInvalid(t *testing.T) {
	g := NewWithT(t)
	var seen []Message
	e := Attach(io.Discard, Config{OnMessage: func(m Message) { seen = append(seen, m) }})
	defer e.Shutdown()
	garbage := []string{
		"", "starting", "null", "[]", `{"method":"a"}`, `{"jsonrpc":"2.0"}`, `{"jsonrpc":"2.0","id":1}`,
		`{"JSONRPC":"2.0","method":"a"}`, "{\"jsonrpc\":\"2.0\",\"method\":\"\xff\"}", notification + notification,
	}
	for _, line := range garbage {
		must(io.WriteString(e, line+"\n"))
		g.Expect(e.Await(t.Context(), nil)).To(And(HaveField("Valid", false), HaveField("Line", BeEquivalentTo(line))))
	}
	for _, b := range []byte(notification) {
		must(e.Write([]byte{b}))
	}
	g.Expect(e.Close()).To(Succeed())
	g.Expect(e.Await(t.Context(), nil)).To(And(HaveField("Method", "é"), HaveField("N", len(garbage))))
	g.Expect(errorOf(e.Await(t.Context(), nil))).To(MatchError(ErrClosed))
	g.Expect(seen).To(Equal(e.Messages()))
}

func TestLimits(t *testing.T) {
	g := NewWithT(t)
	e := Attach(io.Discard, Config{})
	defer e.Shutdown()
	must(e.Write(append([]byte(notification), bytes.Repeat([]byte(" "), maxLine)...)))
	must(io.WriteString(e, "rest\n"+notification+"\n"))
	cut, next := e.Messages()[0], e.Messages()[1]
	g.Expect([]any{len(cut.Line), cut.Valid, next.Valid}).To(HaveExactElements(maxLine, false, true))

	must(e.Write(bytes.Repeat([]byte("\n"), maxMessages)))
	recorded := len(e.Messages())
	g.Expect(recorded).To(Equal(maxMessages))
	g.Expect(errorOf(e.Await(t.Context(), Message.IsPermissionRequest))).To(MatchError(ErrClosed))
}

func TestAnAgentThatDoesNotReadBlocksOnlyFlush(t *testing.T) {
	g := NewWithT(t)
	stdin, toAgent := io.Pipe()
	e := Attach(toAgent, Config{})
	defer e.Shutdown()
	e.SendLine([]byte("a"))
	e.SendLine([]byte("b\n"))
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	g.Expect(e.Flush(ended)).To(MatchError(context.Canceled))
	g.Expect(io.ReadAll(io.LimitReader(stdin, 4))).To(BeEquivalentTo("a\nb\n"))
	g.Expect(e.Flush(t.Context())).To(Succeed())
	stdin.Close()
	e.Cancel("s")
	g.Expect(e.Flush(t.Context())).To(MatchError(io.ErrClosedPipe))
}
