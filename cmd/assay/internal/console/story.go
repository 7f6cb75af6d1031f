package console

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/assay/assay/internal/scenario"
	"github.com/assay/assay/internal/text"
)

// Scenario prints the story that a file tells.
func (s Show) Scenario(story *scenario.Scenario) {
	if story.Description != "" {
		s.printf("Requirement: %s\n", text.Line(story.Description))
	}
	for _, path := range slices.Sorted(maps.Keys(story.Files)) {
		s.tell("files", "%s holds %q", path, story.Files[path])
	}
	for _, path := range slices.Sorted(maps.Keys(story.Links)) {
		s.tell("files", "%s links to %s", path, story.Links[path])
	}
	for i, turn := range story.Turns {
		s.printf("Turn %d", i+1)
		s.turn(turn)
	}
	if story.Link != nil {
		for _, step := range story.Link.Steps {
			s.linkStep(step)
		}
	}
	s.expectations(story.Expect)
}

func (s Show) tell(lane, format string, args ...any) {
	what := strings.TrimSpace(fmt.Sprintf(format, args...))
	if !s.Full {
		what = text.Clip(what, briefLimit)
	}
	s.printf("   %-13s  %s", lane, text.Line(what))
}

// turn puts the user's steps after the model's replies, since only a run shows how the two interleave.
func (s Show) turn(turn scenario.Turn) {
	s.tell("editor", "prompt %q", turn.Prompt)
	for _, reply := range turn.Model {
		s.reply(reply)
	}
	for _, step := range turn.User {
		if step.At == "" && step.Do.Answers() {
			step.At = scenario.Asked
		}
		if step.At == "" {
			s.tell("editor", "%s", step.Do)
		} else {
			s.tell("editor", "%s, when %s", step.Do, step.At)
		}
	}
	if turn.StopReason != "" {
		s.tell("agent", "must answer with %s", turn.StopReason)
	}
}

func (s Show) reply(reply scenario.Reply) {
	if reply.Status != 0 {
		s.tell("model", "fails with HTTP %d", reply.Status)
	}
	if reply.Say != "" {
		s.tell("model", "says %q", reply.Say)
	}
	if reply.Stall {
		s.tell("model", "stalls")
	}
	for _, action := range reply.Actions() {
		switch {
		case action.Write != nil:
			s.tell("model", "asks to write %s: %q", action.Write.Path, action.Write.Content)
		case action.Call != nil:
			s.tell("model", "calls %s %s%s", action.Call.Name, action.Call.Args, action.Call.Input)
		case action.Shell != "":
			s.tell("model", "asks to run %s", action.Shell)
		default:
			s.tell("model", "asks to read %s", action.Read)
		}
	}
	if reply.Fault != "" {
		s.tell("model", "has the stream fault %s", reply.Fault)
	}
}

func (s Show) linkStep(step scenario.LinkStep) {
	switch {
	case step.Await != "":
		s.tell("agent", "sends %s %s", step.Await, step.Payload)
	case step.Never != "":
		s.tell("agent", "must not have sent %s %s", step.Never, step.Payload)
	case step.Send != "":
		s.tell("control plane", "sends %s %s", step.Send, step.Payload)
	default:
		s.tell("agent", "is made to %s", step.Do)
	}
}

func (s Show) expectations(e scenario.Expect) {
	if cmp.Or(len(e.Absent), len(e.Files), len(e.NotRunning), len(e.Unheard), len(e.Said)) > 0 {
		s.printf("At the end")
	}
	for _, path := range e.Absent {
		s.tell("files", "%s must not exist", path)
	}
	for _, path := range slices.Sorted(maps.Keys(e.Files)) {
		s.tell("files", "%s must hold %q", path, e.Files[path])
	}
	for _, command := range e.NotRunning {
		s.tell("processes", "%q must not be running", command)
	}
	for _, words := range e.Unheard {
		s.tell("model", "must not have heard %q", words)
	}
	for _, words := range e.Said {
		s.tell("agent", "must have said %q", words)
	}
}
