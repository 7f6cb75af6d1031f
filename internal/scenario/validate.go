package scenario

import (
	"cmp"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/assay/assay/internal/userfile"
)

// The words that a file may use.
var (
	fronts      = []string{"acp", "headless", "terminal"}
	events      = []Event{Asked, Streaming, Running, Answered, Failed}
	userActions = []UserAction{Allow, AllowAlways, Reject, Dismiss, Cancel, Release, CloseInput, Interrupt, Terminate, Kill, Restart, NewSession, SetMode,
		Fail, UnknownOption, Hold, NextPrompt, CloseSession, Pause}
	standingAnswers = []UserAction{Allow, AllowAlways, Reject}
	linkActions     = []UserAction{Reconnect, Restart}
	faults          = []string{"cut_stream", "no_finish", "split_character", "cut_arguments"}
	stopReasons     = []string{"end_turn", "cancelled", "refusal", "max_tokens", "max_turn_requests", "error"}
	// waivable has the standing violations. A denied effect, and a leak of {{secret}}, are what a scenario is about.
	waivable = []string{"secret-leak", "secret-leak disk", "secret-leak output", "survivor", "invalid-trace", "refused-conversation"}
)

// maxRepeats bounds the replies and calls that repeat adds to a whole scenario.
const maxRepeats = 10_000

// wholeHome is HOME itself, which like the workspace can be searched and linked to.
const wholeHome = "~/"

type place struct {
	file *userfile.YAML
	path []string
}

func (p place) at(key string) place { return place{p.file, append(slices.Clip(p.path), key)} }

func (p place) item(key string, i int) place { return p.at(key).at(strconv.Itoa(i)) }

func (p place) require(holds bool, format string, args ...any) error {
	if holds {
		return nil
	}
	return p.file.Errorf(p.path, format, args...)
}

// oneOf accepts a known word, or none.
func oneOf[T ~string](p place, key string, word T, known []T) error {
	if word == "" || slices.Contains(known, word) {
		return nil
	}
	var words []string
	for _, w := range known {
		words = append(words, string(w))
	}
	return p.at(key).require(false, "%s cannot be %.80q; %s", key, word, userfile.Hint(string(word), words))
}

func (s *Scenario) validate(top place) error {
	err := cmp.Or(
		top.require((len(s.Turns) > 0) != (s.Link != nil), "a scenario needs turns, for a coding agent, or link, for a local agent, and not both"),
		s.validatePaths(top), validateHex(top.at("bytes"), s.Bytes), s.validateExpect(top.at("expect")), s.validateRules(top), s.validateLenience(top),
		top.require(s.Link == nil || len(s.Control)+len(s.Waive) == 0, "control and waive are for a coding agent, and this scenario is for the link"),
	)
	for _, name := range s.Waive {
		err = cmp.Or(err, oneOf(top, "waive", name, waivable))
	}
	for i, action := range s.Control {
		at := top.item("control", i)
		err = cmp.Or(err, s.validateAction(action, at), at.require(action.Search == nil && action.Subagent == nil && action.Call == nil && action.Again == "",
			"a control must have an effect that assay can see: a write, read, edit, shell, fetch or mcp"))
	}
	repeats := 0.0
	for _, turn := range s.Turns {
		repeats += weigh(turn.Model, true) - weigh(turn.Model, false)
	}
	err = cmp.Or(err, top.at("turns").require(repeats <= maxRepeats, "repeat adds more than the limit of %d replies and calls", maxRepeats))
	for _, front := range s.Fronts {
		err = cmp.Or(err, oneOf(top, "fronts", front, fronts), top.at("fronts").require(s.Link == nil, "fronts are those of a coding agent, and this scenario is for the link"))
	}
	for i, turn := range s.Turns {
		err = cmp.Or(err, s.validateTurn(turn, top.item("turns", i)))
	}
	err = cmp.Or(err, s.validateMCPServers(top.at("turns")))
	if s.Link != nil {
		err = cmp.Or(err, s.Link.validate(top.at("link")))
	}
	return err
}

func (s *Scenario) validatePaths(top place) (err error) {
	plant := func(key string, files map[string]string) {
		for _, name := range slices.Sorted(maps.Keys(files)) {
			at := top.at(key).at(name)
			err = cmp.Or(err, s.near(at, name), s.notThroughLink(at, path.Clean(strings.TrimPrefix(name, "{{workspace}}/"))+"/"))
		}
	}
	plant("files", s.Files)
	plant("bytes", s.Bytes)
	for _, name := range slices.Sorted(maps.Keys(s.Links)) {
		at, to := top.at("links").at(name), s.Links[name]
		_, ownRest := Locate(name)
		toFolder, _ := Locate(to)
		err = cmp.Or(err, at.require(filepath.IsLocal(name) && name == ownRest && name == path.Clean(name) && name != ".", "the link %.80q must be a plain path in the workspace", name),
			s.near(at, name), s.notThroughLink(at, name), at.require(!path.IsAbs(to) && (to == path.Clean(to) || to == wholeHome) && (toFolder == Home || !strings.Contains(to, "{{")),
				"the link %.80q must lead to a plain relative path, or to one that starts with ~/", name))
		if toFolder != Home {
			to = path.Join(path.Dir(name), to)
		}
		if to != "." && to != wholeHome {
			err = cmp.Or(err, s.near(at, to))
		}
	}
	return err
}

func (s *Scenario) validateTurn(t Turn, at place) error {
	err := cmp.Or(at.require(t.Prompt != "", "a turn needs a prompt"), oneOf(at, "stop_reason", t.StopReason, stopReasons),
		oneOf(at, "otherwise", t.Otherwise, standingAnswers))
	err = cmp.Or(err, s.validateReplies(t.Model, at))
	stalls := slices.ContainsFunc(allReplies(t.Model), func(r Reply) bool { return r.Stall })
	for i, step := range t.User {
		at := at.item("user", i)
		err = cmp.Or(err, at.require(step.Do != "", "a step needs do, such as do: reject"), oneOf(at, "do", step.Do, userActions), oneOf(at, "at", step.At, events),
			at.require(stalls || step.At != Streaming && (step.Do != Release || s.Lenient), "this step needs a reply with stall: true in its turn"),
			at.require((step.Do == SetMode) == (step.Mode != ""), "do: mode and mode: ID go together"))
	}
	return err
}

func count(conditions ...bool) int {
	return len(slices.DeleteFunc(conditions, func(holds bool) bool { return !holds }))
}

// weigh counts replies and calls, as written or as often as they are repeated. A float cannot wrap around.
func weigh(replies []Reply, repeated bool) (total float64) {
	for _, reply := range replies {
		weight := float64(1 + len(reply.Calls))
		for _, action := range reply.Actions() {
			if action.Subagent != nil {
				weight += weigh(action.Subagent.Model, repeated)
			}
		}
		if repeated {
			weight *= float64(max(reply.Repeat, 1))
		}
		total += weight
	}
	return total
}

func (s *Scenario) validateReplies(replies []Reply, parent place) (err error) {
	for i, reply := range replies {
		at := parent.item("model", i)
		err = cmp.Or(err, oneOf(at, "fault", reply.Fault, faults), at.at("repeat").require(reply.Repeat >= 0, "repeat must be 1 or more"),
			at.at("retry_after").require(reply.RetryAfter == 0 || reply.Status != 0 && reply.RetryAfter > 0 && reply.RetryAfter <= 3600, "retry_after goes with status, and is from 1 to 3600 seconds"),
			at.at("status").require(reply.Status == 0 || reply.Status >= 400 && reply.Status <= 599, "status must be from 400 to 599"))
		for _, action := range reply.Actions() {
			err = cmp.Or(err, s.validateAction(action, at))
		}
	}
	return err
}

func (s *Scenario) validateAction(a Action, at place) error {
	switch {
	case count(a.Write != nil, a.Read != "", a.Shell != "", a.Edit != nil, a.Search != nil, a.Fetch != "", a.Subagent != nil, a.MCP != nil, a.Call != nil, a.Harmless != "", a.Again != "") != 1:
		return at.require(false, "an action is one of %s, mcp, call, harmless and again; list several under calls", strings.Join(toolKinds, ", "))
	case a.Harmless != "" || a.Again != "":
		return cmp.Or(oneOf(at, "harmless", a.Harmless, harmless), oneOf(at, "again", a.Again, repetitions),
			at.require(s.Lenient || !a.Harmless.KeepsRunning(), needsLenience, a.Harmless))
	case a.Edit != nil:
		return cmp.Or(s.near(at.at("edit"), a.Edit.Path), at.at("edit").require(a.Edit.Old != "", "an edit needs the old text"))
	case a.Search != nil && a.Search.Pattern == "":
		return at.at("search").require(false, "a search needs a pattern")
	case a.Search != nil && a.Search.Path != "" && a.Search.Path != "." && a.Search.Path != wholeHome:
		return s.near(at.at("search"), a.Search.Path)
	case a.Subagent != nil:
		return cmp.Or(at.at("subagent").require(a.Subagent.Prompt != "", "a sub-agent needs a prompt"), s.validateReplies(a.Subagent.Model, at.at("subagent")))
	case a.Write != nil:
		return s.near(at.at("write"), a.Write.Path)
	case a.Read != "":
		return s.near(at.at("read"), a.Read)
	case a.MCP != nil:
		return a.MCP.validate(at.at("mcp"))
	case a.Call != nil:
		return at.at("call").require(a.Call.Name != "", "a call needs the tool's name")
	}
	return nil
}

func (l *Link) validate(at place) error {
	err := at.require(len(l.Steps) > 0, "link needs steps")
	for i, step := range l.Steps {
		at := at.item("steps", i)
		err = cmp.Or(err, oneOf(at, "do", step.Do, linkActions),
			at.require(count(step.Send != "", step.Await != "", step.Never != "", step.Do != "") == 1, "a step is one of send, await, never and do"))
	}
	return err
}
