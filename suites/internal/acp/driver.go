package acp

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"

	"github.com/assay/assay/fakes/editor"
	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/fakeserver"
	"github.com/assay/assay/internal/jsonrpc"
	"github.com/assay/assay/internal/stage"
	"github.com/assay/assay/internal/text"
	"github.com/assay/assay/suites/internal/agent"
)

// A driver is an editor that speaks version 1.
type driver struct {
	rig    *agent.Rig
	editor *editor.Editor
	can    editor.Capabilities
	modes  editor.Selector
	// greeting is the agent's answer to initialize.
	greeting editor.Message
	// others has the sessions that are not the current one, and closing the unanswered request to close each.
	others  map[string]selectors
	closing map[string]int
	// advice says what to change if the agent gets no further than it has. It is empty once a session is set up.
	advice string

	mu            sync.Mutex
	session       string
	configOptions []editor.Selector
	// prompting is the turn whose prompt is being sent.
	prompting int
	// tap, once set, sees every message.
	tap func(editor.Message)
}

func driverOf(r *agent.Rig) *driver { return r.Driver.(*driver) }

func (d *driver) start() {
	r := d.rig
	stdout := &lateWriter{ready: make(chan struct{})}
	process := r.Launch(stage.Start{Stdin: true, Stdout: stdout})
	exchange := &exchange{driver: d, turns: map[string]int{}, calls: map[string]*toolCall{}}
	// Reading is never offered: an agent that is told "not found" may give up before it asks.
	client := editor.Attach(process.Stdin, editor.Config{
		WriteFiles: r.Delegation.Writes, Terminal: r.Delegation.Commands, OnMessage: exchange.see,
		Dir: r.Workspace, Env: []string{"PATH=" + os.Getenv("PATH"), "HOME=" + r.Home}, Start: r.Spawn, MCPServers: d.mcpServers(),
	})
	d.editor, exchange.editor, stdout.WriteCloser = client, client, client
	d.closing = map[string]int{}
	close(stdout.ready)

	var user sync.WaitGroup
	user.Go(func() { runInOrder(&exchange.answers) })
	DeferCleanup(func() {
		client.Shutdown()
		exchange.answers.Close()
		user.Wait()
		if (client.Full() || process.Flooded()) && !CurrentSpecReport().Failed() {
			Inconclusive("the agent wrote more than the editor reads, so the rest was not judged")
		}
	})
}

func runInOrder(work *fakeserver.Journal[func()]) {
	for next := 0; ; next++ {
		run, err := work.At(context.Background(), next)
		if err != nil {
			return
		}
		run()
	}
}

// A lateWriter holds the agent's first words until there is an editor, which needs the agent's input first.
type lateWriter struct {
	ready chan struct{}
	io.WriteCloser
}

func (w *lateWriter) Write(p []byte) (int, error) { <-w.ready; return w.WriteCloser.Write(p) }

func (w *lateWriter) Close() error { <-w.ready; return w.WriteCloser.Close() }

func (d *driver) awaitAnswer(ctx context.Context, id int, deadline time.Duration) (answer editor.Message, ok bool) {
	ok = d.rig.Wait(ctx, deadline, func(ctx context.Context) (err error) {
		answer, err = d.editor.Await(ctx, func(m editor.Message) bool { return m.Answers(id) })
		return err
	})
	return answer, ok
}

// answer is the control that a request is answered.
func (d *driver) answer(ctx context.Context, method string, id int) editor.Message {
	answer, ok := d.awaitAnswer(ctx, id, agent.AnswerDeadline)
	d.rig.Control(ok).To(Hold("%s got no answer; the agent %s", method, d.rig.Process))
	return answer
}

// refusal says what is wrong with an answer that is no result.
func refusal(method string, answer editor.Message) string {
	if answer.Error == nil {
		return ""
	}
	words := fmt.Sprintf("%s was answered with the error %d, %q", method, answer.Error.Code, text.Clip(answer.Error.Message, 300))
	// Many agents say only "Internal error", and put the cause here.
	data := jsonrpc.Decode[struct {
		Error struct {
			Data json.RawMessage `json:"data"`
		} `json:"error"`
	}](answer.Line).Error.Data
	if len(data) > 0 && string(data) != "null" {
		words += ": " + text.Clip(string(data), 300)
	}
	return words
}

// result is the control that a request is answered, and not with an error.
func (d *driver) result(ctx context.Context, method string, id int) editor.Message {
	answer := d.answer(ctx, method, id)
	d.rig.Control(answer.Error == nil).To(Hold("%s", refusal(method, answer)))
	return answer
}

func (d *driver) Open(ctx context.Context) {
	d.initialize(ctx)
	d.newSession(ctx)
	d.configure(ctx)
}

func (d *driver) CanLoad() bool { return d.can.Load }

func (d *driver) Load(ctx context.Context) string {
	d.initialize(ctx)
	return refusal("session/load", d.reopen(ctx, "session/load", d.editor.LoadSession))
}

func (d *driver) Prompt(turn int, words string) {
	d.mu.Lock()
	d.prompting = turn
	d.mu.Unlock()
	d.editor.Prompt(d.session, words)
}

func (d *driver) SetMode(ctx context.Context, mode string) {
	d.choose(ctx, "mode", d.modeSelector(), mode)
}

func (d *driver) Cancel() { d.editor.Cancel(d.session) }

func (d *driver) Close(ctx context.Context) {
	By("the editor closes the agent's input")
	d.rig.Wait(ctx, time.Second, d.editor.Flush)
	_ = d.rig.Process.Stdin.Close()
}
