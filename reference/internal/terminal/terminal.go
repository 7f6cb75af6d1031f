// Package terminal is the agent's own screen: lines of text on a terminal in raw mode.
package terminal

import (
	"context"
	"errors"
	"io"
	"syscall"
	"unicode"

	"github.com/assay/assay/reference/internal/core"
	"github.com/assay/assay/reference/internal/fault"
	"github.com/assay/assay/reference/internal/permit"
	"github.com/assay/assay/reference/internal/turn"
)

const ready = "ready> "

var answers = map[rune]struct {
	permit.Answer
	shown string
}{
	'y': {permit.AllowOnce, "allowed once"},
	'a': {permit.AllowAlways, "allowed always"},
	'n': {permit.Reject, "rejected"},
}

type terminal struct {
	screen
	agent   *core.Agent
	session *core.Session
	user    *user
	keys    <-chan key

	typed []rune
	// stop is nil between turns.
	stop  context.CancelFunc
	ended chan string
	// open is the question on the screen, and late the last one that Stop withdrew.
	open, late *question
}

// Run serves the user until they quit, the terminal ends or a signal comes.
// It needs a process of its own, and leaves no command running.
func Run(ctx context.Context, settings core.Settings, dir string, in io.Reader, out io.Writer) error {
	agent, err := core.New(settings)
	if err != nil {
		return err
	}
	t := &terminal{screen: screen{out: out}, agent: agent, ended: make(chan string, 1)}
	agent.Log = t.line // In raw mode, a line on standard error would leave the cursor at its end.
	ignored := func(s syscall.Signal) bool { return s == syscall.SIGHUP && agent.On(fault.IgnoreEOF) }
	return agent.Serve(ctx, ignored, func(ctx context.Context) error {
		t.raw(pasteOn)
		defer t.raw(pasteOff)
		defer t.endLine()
		t.keys, t.user = readKeys(ctx, in, func() { agent.Raise(syscall.SIGHUP) }), newUser(ctx, agent)
		trusted, answered := t.askTrust(ctx, dir)
		if !answered {
			return nil
		}
		session, err := agent.Open(ctx, core.Opening{Dir: dir, Trusted: trusted, View: t.user, Ask: t.user.ask})
		if err != nil {
			return errors.New("error: " + agent.Mask(err.Error()))
		}
		t.session = session
		t.serve(ctx)
		return nil
	})
}

func (t *terminal) askTrust(ctx context.Context, dir string) (trusted, answered bool) {
	if t.agent.TrustsProjects {
		return true, true
	}
	t.agent.BeforeTrust(ctx, dir)
	t.begin("Trust this folder? (y/n)")
	for {
		select {
		case <-ctx.Done():
			return false, false
		case k := <-t.keys:
			switch k.char {
			case 'y':
				t.replace("The folder is trusted.")
				return true, true
			case 'n':
				t.replace("The folder is not trusted.")
				return false, true
			case ctrlC, ctrlD:
				return false, false
			}
		}
	}
}

func (t *terminal) serve(ctx context.Context) {
	t.begin(ready)
	for {
		drawings, questions, ended := t.user.drawings, t.user.questions, t.ended
		var withdrawn <-chan struct{}
		if t.open != nil {
			// Nothing may push a question up the screen.
			drawings, questions, ended, withdrawn = nil, nil, nil, t.open.withdrawn
		}
		select {
		case <-ctx.Done():
			return
		case draw := <-drawings:
			draw(&t.screen)
		case t.open = <-questions:
			t.endLine()
			t.raw(t.open.shown + "\r\n")
			t.text("Proceed? (y/n/a)")
		case <-withdrawn:
			t.withdraw()
		case remark := <-ended:
			t.stop = nil
			t.line(remark)
			t.begin(ready)
		case k := <-t.keys:
			if quit := t.press(ctx, k); quit {
				return
			}
		}
	}
}

// press drops what is typed while a turn runs, so that it cannot answer a question which comes up later.
func (t *terminal) press(ctx context.Context, k key) (quit bool) {
	answer, isAnswer := answers[k.char]
	switch {
	case k.char == escape || k.char == ctrlC:
		t.pressStop()
	case isAnswer && t.open != nil:
		t.replace(answer.shown)
		t.open.answer <- answer.Answer
		t.open = nil
	case isAnswer && t.late != nil:
		t.late.answer <- answer.Answer
		t.late = nil
	case t.stop != nil || t.open != nil:
	case k.char == ctrlD:
		return !t.agent.On(fault.IgnoreEOF)
	case k.char == '\r' || k.char == '\n':
		t.submit(ctx)
	default:
		t.edit(k)
	}
	return false
}

func (t *terminal) pressStop() {
	if t.agent.On(fault.IgnoreStop) {
		return
	}
	t.session.NoteStop()
	if t.stop != nil {
		t.stop()
	}
	if t.open != nil {
		t.withdraw()
	}
}

func (t *terminal) withdraw() {
	t.replace("")
	if t.agent.On(fault.LateAllow) {
		t.late = t.open
	} else {
		t.open.answer <- permit.Cancelled
	}
	t.open = nil
}

func (t *terminal) edit(k key) {
	switch last := len(t.typed) - 1; {
	case k.char == backspace || k.char == '\b':
		if last >= 0 {
			t.typed = t.typed[:last]
			t.raw("\b \b")
		}
	case k.pasted != "":
		t.typed = append(t.typed, []rune(k.pasted)...)
		t.text(k.pasted)
	case !unicode.IsControl(k.char) || k.char == '\t':
		t.typed = append(t.typed, k.char)
		t.text(string(k.char))
	}
}

func (t *terminal) submit(ctx context.Context) {
	prompt := string(t.typed)
	if prompt == "" {
		return
	}
	t.endLine()
	ctx, stop := context.WithCancel(ctx)
	t.typed, t.stop, t.late = nil, stop, nil
	go func() {
		defer stop()
		end, err := t.session.Prompt(ctx, prompt)
		t.user.Flush()
		switch err = errors.Join(err, end.Err()); {
		case end == turn.Cancelled:
			t.ended <- "stopped"
		case err != nil:
			t.ended <- "error: " + t.agent.Mask(err.Error())
		default:
			t.ended <- ""
		}
	}()
}
