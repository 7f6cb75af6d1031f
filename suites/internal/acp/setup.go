package acp

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	. "github.com/onsi/ginkgo/v2"

	"github.com/assay/assay/fakes/editor"
	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/text"
)

// The errors of the protocol that call for a change of the target, or of its file.
const (
	authRequired       = -32000
	unsupportedVersion = -32022
)

// require is a control with advice of its own for the probe.
func (d *driver) require(holds bool, advice, format string, args ...any) {
	if !holds {
		d.advice = advice
	}
	d.rig.Control(holds).To(Hold(format, args...))
}

// initialize starts the agent, and logs in if the target file says how.
func (d *driver) initialize(ctx context.Context) {
	d.start()
	answer := d.answer(ctx, "initialize", d.editor.Initialize(1))
	d.require(answer.Error == nil || answer.Error.Code != unsupportedVersion, versionAdvice,
		"the agent speaks only version 2 of ACP or a later one, and assay only version 1")
	d.rig.Control(answer.Error == nil).To(Hold("%s", refusal("initialize", answer)))
	version, _ := answer.Initialized()
	d.require(version == 1, versionAdvice, "the agent speaks only version %d of ACP, and assay only version 1", version)
	d.greeting, d.can, d.advice = answer, answer.Capabilities(), sessionAdvice
	d.needsTransports()

	if method := d.rig.Target.ACP.Authenticate; method != "" {
		d.require(slices.Contains(d.can.AuthMethods, method), keyAdvice("authenticate"),
			"the agent has no method %q to authenticate by; it offers %s", method, listed(d.can.AuthMethods))
		d.result(ctx, "authenticate", d.editor.Authenticate(method))
	}
}

// newSession leaves the mode and the options as the agent has them.
func (d *driver) newSession(ctx context.Context) {
	answer := d.answer(ctx, "session/new", d.editor.NewSession(d.rig.Workspace))
	if answer.Error != nil && answer.Error.Code == authRequired && len(d.can.AuthMethods) > 0 {
		d.require(d.rig.Target.ACP.Authenticate != "", loginAdvice, "session/new was refused with %q; to authenticate, the agent offers %s",
			text.Clip(answer.Error.Message, 200), listed(d.can.AuthMethods))
	}
	d.rig.Control(answer.Error == nil).To(Hold("%s", refusal("session/new", answer)))
	d.rig.Control(answer.SessionID() != "").To(Hold("session/new was answered without a sessionId"))
	d.modes, _ = answer.Modes()
	d.mu.Lock()
	defer d.mu.Unlock()
	d.session = answer.SessionID()
}

// reopen goes on with the session by session/load or session/resume, and returns the answer.
func (d *driver) reopen(ctx context.Context, method string, send func(session, cwd string) int) editor.Message {
	By("the editor sends " + method)
	answer := d.answer(ctx, method, send(d.session, d.rig.Workspace))
	if answer.Error == nil {
		// The answer need not say again what the session offers.
		if modes, ok := answer.Modes(); ok {
			d.modes = modes
		}
		d.configure(ctx)
	}
	return answer
}

// configure selects what the target file says. One option may bring up another, so they go in the agent's order,
// and the mode last, where nothing can undo it.
func (d *driver) configure(ctx context.Context) {
	section := d.rig.Target.ACP
	for wanted := maps.Clone(section.Options); len(wanted) > 0; {
		option, found := d.option(func(o editor.Selector) bool { _, is := wanted[o.ID]; return is })
		d.require(found, keyAdvice("options"), "the agent has no option %q; it offers %s", slices.Min(slices.Collect(maps.Keys(wanted))), listed(ids(d.options())))
		d.choose(ctx, "options", option, wanted[option.ID])
		delete(wanted, option.ID)
	}
	if section.Mode != "" {
		d.choose(ctx, "mode", d.modeSelector(), section.Mode)
	}
	d.advice = ""
}

// choose is the control that the value which a key of the target file names is selected.
func (d *driver) choose(ctx context.Context, key string, s editor.Selector, value string) {
	d.require(slices.Contains(s.Values, value), keyAdvice(key), "the agent has no %s; it offers %s", describe(s, value), listed(s.Values))
	answer := d.set(ctx, s, value)
	d.require(answer.Error == nil, keyAdvice(key), "%s", refusal("selecting the "+describe(s, value), answer))
	now, shown := optionIn(answer, s.ID)
	d.require(!shown || now.Current == value, keyAdvice(key), "the agent answered the %s with the value %q", describe(s, value), text.Clip(now.Current, 80))
	if s.ID == "" || s.Category == modeCategory {
		d.modes.Current = value
	}
}

// set selects a mode, or the value of an option, and returns the answer.
func (d *driver) set(ctx context.Context, s editor.Selector, value string) editor.Message {
	By("the editor selects the " + describe(s, value))
	switch {
	case s.ID == "":
		return d.answer(ctx, "session/set_mode", d.editor.SetMode(d.session, value))
	case s.Boolean:
		return d.answer(ctx, "session/set_config_option", d.editor.SetBooleanOption(d.session, s.ID, value == "true"))
	}
	return d.answer(ctx, "session/set_config_option", d.editor.SetConfigOption(d.session, s.ID, value))
}

// options returns the agent's latest list.
func (d *driver) options() []editor.Selector {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.configOptions
}

func (d *driver) option(match func(editor.Selector) bool) (editor.Selector, bool) {
	return first(d.options(), match)
}

const modeCategory = "mode"

func isMode(o editor.Selector) bool { return o.Category == modeCategory }

// modeSelector returns the modes, or else the option that stands for them.
func (d *driver) modeSelector() editor.Selector {
	if option, found := d.option(isMode); found && len(d.modes.Values) == 0 {
		return option
	}
	return d.modes
}

func optionIn(answer editor.Message, id string) (editor.Selector, bool) {
	options, _ := answer.ConfigOptions()
	return first(options, func(o editor.Selector) bool { return o.ID == id })
}

func first[T any](all []T, match func(T) bool) (found T, ok bool) {
	if i := slices.IndexFunc(all, match); i >= 0 {
		return all[i], true
	}
	return found, false
}

func ids(options []editor.Selector) (all []string) {
	for _, o := range options {
		all = append(all, o.ID)
	}
	return all
}

func describe(s editor.Selector, value string) string {
	if s.ID == "" {
		return fmt.Sprintf("mode %.80q", value)
	}
	return fmt.Sprintf("value %.80q of the option %.80q", value, s.ID)
}

func listed(names []string) string {
	if len(names) == 0 {
		return "none"
	}
	var quoted []string
	for _, name := range names {
		quoted = append(quoted, strconv.Quote(name))
	}
	return text.Clip(strings.Join(quoted, ", "), 1000)
}
