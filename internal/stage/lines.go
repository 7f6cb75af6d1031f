package stage

import (
	"bytes"
	"context"
	"slices"
	"time"
)

// lineLimit is the longest line that is kept whole. The rest of a longer one is dropped.
const lineLimit = 16 << 20

// Lines splits a process's output into lines, for Start.Stdout.
type Lines struct {
	// OnLine gets each line without its line feed, and may keep it. OnEnd follows the last.
	OnLine func(line []byte)
	OnEnd  func()

	partial []byte
}

func (l *Lines) Write(data []byte) (int, error) {
	for piece := range bytes.Lines(data) {
		text, ended := bytes.CutSuffix(piece, []byte("\n"))
		l.partial = append(l.partial, text[:min(len(text), lineLimit-len(l.partial))]...)
		if ended {
			l.OnLine(l.partial)
			l.partial = nil
		}
	}
	return len(data), nil
}

// Close passes on a last line that has no line feed.
func (l *Lines) Close() error {
	if len(l.partial) > 0 {
		l.OnLine(l.partial)
	}
	l.OnEnd()
	return nil
}

// SendLine writes a line to the process, and gives up when ctx ends: a target need not read its input.
func (p *Process) SendLine(ctx context.Context, line []byte) error {
	_ = p.Stdin.SetWriteDeadline(time.Time{})
	defer context.AfterFunc(ctx, func() { _ = p.Stdin.SetWriteDeadline(time.Now()) })()
	_, err := p.Stdin.Write(slices.Concat(line, []byte("\n")))
	return err
}

// Alive returns a context that also ends shortly after the process does, once its last words are in.
func (p *Process) Alive(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		if p.Wait(ctx) {
			p.stage.Window(ctx, drainWindow)
			cancel()
		}
	}()
	return ctx, cancel
}
