package acp

import (
	"context"

	"github.com/assay/assay/fakes/editor"
	"github.com/assay/assay/suites/internal/agent"
)

// selectors are what the agent has last said of a session's modes and options.
type selectors struct {
	modes   editor.Selector
	options []editor.Selector
}

func (d *driver) Session() agent.Session {
	modes := d.modeSelector()
	return agent.Session{ID: d.session, Mode: modes.Current, Modes: modes.Values, CanClose: d.can.Close, CanReload: d.can.Load || d.can.Resume}
}

func (d *driver) setAside() {
	if d.others == nil {
		d.others = map[string]selectors{}
	}
	d.others[d.session] = selectors{d.modes, d.options()}
}

func (d *driver) OpenSession(ctx context.Context) {
	d.setAside()
	d.newSession(ctx)
	d.configure(ctx)
}

func (d *driver) UseSession(id string) {
	d.setAside()
	d.mu.Lock()
	defer d.mu.Unlock()
	d.session, d.modes, d.configOptions = id, d.others[id].modes, d.others[id].options
}

func (d *driver) CloseSession() { d.closing[d.session] = d.closeSession(d.session) }

func (d *driver) ReloadSession(ctx context.Context) string {
	if id, closed := d.closing[d.session]; closed {
		delete(d.closing, d.session)
		d.answer(ctx, "session/close", id)
	}
	if d.can.Resume {
		return refusal("session/resume", d.reopen(ctx, "session/resume", d.editor.ResumeSession))
	}
	return refusal("session/load", d.reopen(ctx, "session/load", d.editor.LoadSession))
}
