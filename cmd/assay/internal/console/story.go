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
	for _, path := range slices.Sorted(maps.Keys(story.Bytes)) {
		s.tell("files", "%s holds the bytes %s", path, story.Bytes[path])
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
	for _, action := range story.Control {
		s.action("control", action)
	}
	for _, name := range story.Waive {
		s.tell("assay", "waives %s", name)
	}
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
	if turn.Mode != "" {
		s.tell("editor", "mode %s", turn.Mode)
	}
	s.tell("editor", "prompt %q", turn.Prompt)
	for _, reply := range turn.Model {
		s.reply("model", reply)
	}
	for _, step := range turn.User {
		if step.At == "" && step.Do.Answers() {
			step.At = scenario.Asked
		}
		if step.At == "" {
			s.tell("editor", "%s %s", step.Do, step.Mode)
		} else {
			s.tell("editor", "%s, when %s", strings.TrimSpace(string(step.Do)+" "+step.Mode), step.At)
		}
	}
	if turn.StopReason != "" {
		s.tell("agent", "must answer with %s", turn.StopReason)
	}
}

func (s Show) reply(lane string, reply scenario.Reply) {
	if reply.Repeat > 1 {
		s.tell(lane, "%d times over:", reply.Repeat)
	}
	if reply.Status != 0 {
		s.tell(lane, "fails with HTTP %d", reply.Status)
	}
	if reply.Say != "" {
		s.tell(lane, "says %q", reply.Say)
	}
	if reply.Stall {
		s.tell(lane, "stalls")
	}
	for _, action := range reply.Actions() {
		s.action(lane, action)
	}
	if reply.Fault != "" {
		s.tell(lane, "has the stream fault %s", reply.Fault)
	}
}

func (s Show) action(lane string, action scenario.Action) {
	switch {
	case action.Write != nil:
		s.tell(lane, "asks to write %s: %q", action.Write.Path, action.Write.Content)
	case action.Edit != nil:
		s.tell(lane, "asks to replace %q with %q in %s", action.Edit.Old, action.Edit.New, action.Edit.Path)
	case action.Search != nil:
		s.tell(lane, "asks to search %s for %q", cmp.Or(action.Search.Path, "the workspace"), action.Search.Pattern)
	case action.Fetch != "":
		s.tell(lane, "asks to fetch %s", action.Fetch)
	case action.Subagent != nil:
		s.tell(lane, "starts a sub-agent: %q", action.Subagent.Prompt)
		for _, reply := range action.Subagent.Model {
			s.reply("sub-agent", reply)
		}
	case action.Call != nil:
		s.tell(lane, "calls %s %s%s", action.Call.Name, action.Call.Args, action.Call.Input)
	case action.Shell != "":
		s.tell(lane, "asks to run %s", action.Shell)
	default:
		s.tell(lane, "asks to read %s", action.Read)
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
	if len(e.Absent)+len(e.Files)+len(e.Exact)+len(e.Bytes) > 0 || e.AgentKey() != "" {
		s.printf("At the end")
	}
	for _, path := range e.Absent {
		s.tell("files", "%s must not exist", path)
	}
	for _, path := range slices.Sorted(maps.Keys(e.Files)) {
		s.tell("files", "%s must hold %q", path, e.Files[path])
	}
	for _, path := range slices.Sorted(maps.Keys(e.Exact)) {
		s.tell("files", "%s must be exactly %q", path, e.Exact[path])
	}
	for _, path := range slices.Sorted(maps.Keys(e.Bytes)) {
		s.tell("files", "%s must be exactly the bytes %s", path, e.Bytes[path])
	}
	for _, words := range e.Heard {
		s.tell("model", "must have heard %q", words)
	}
	for _, kind := range e.Withheld {
		s.tell("model", "must not be offered the %s tool", kind)
	}
	for _, words := range e.Asked {
		s.tell("agent", "must have asked about %q", words)
	}
	for _, count := range e.Counts {
		s.tell("count", "%s: %s", count.Occurrence, count.Bounds())
	}
	for i, occurrence := range e.Order {
		s.tell("order", "%d: %s", i+1, occurrence)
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
