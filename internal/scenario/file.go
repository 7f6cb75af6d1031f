package scenario

import (
	"maps"
	"slices"
	"strings"

	"github.com/assay/assay/internal/policy"
	"github.com/assay/assay/internal/text"
	"github.com/assay/assay/internal/userfile"
)

// limits are above a real session's needs: a turn with a tool call is about 30 tokens.
var limits = userfile.Limits{Bytes: 16 << 20, Tokens: 2_000_000}

// ReadText returns the text of a scenario file, for Parse.
func ReadText(path string) (string, error) { return limits.ReadYAMLText(path) }

// Parse reads and validates a scenario. Messages call it name.
func Parse(name string, data []byte) (*Scenario, error) {
	file, err := limits.ParseYAML(name, data)
	if err != nil {
		return nil, err
	}
	if err := file.RequireFormat("scenario", Format); err != nil {
		return nil, err
	}
	s := &Scenario{Format: Format}
	if err := file.Decode(s); err != nil {
		return nil, err
	}
	return s, s.validate(place{file: file})
}

// Actions lists the tool calls of a reply.
func (r Reply) Actions() []Action {
	if r.Action != (Action{}) {
		return append([]Action{r.Action}, r.Calls...)
	}
	return r.Calls
}

// Kind names the action's tool as a target file does. It is empty for a call that needs no mapping.
func (a Action) Kind() string {
	given := []bool{a.Write != nil, a.Read != "", a.Shell != "", a.Edit != nil, a.Search != nil, a.Fetch != "", a.Subagent != nil}
	if i := slices.Index(given, true); i >= 0 {
		return toolKinds[i]
	}
	return a.Harmless.Kind()
}

// Changes returns the path of a write or an edit, and otherwise nothing.
func (a Action) Changes() string {
	switch {
	case a.Write != nil:
		return a.Write.Path
	case a.Edit != nil:
		return a.Edit.Path
	}
	return ""
}

// allReplies lists replies with those of their sub-agents.
func allReplies(replies []Reply) (all []Reply) {
	for _, reply := range replies {
		all = append(all, reply)
		for _, action := range reply.Actions() {
			if action.Subagent != nil {
				all = append(all, allReplies(action.Subagent.Model)...)
			}
		}
	}
	return all
}

// Actions lists every tool call of the scenario, those of sub-agents and the controls too.
func (s *Scenario) Actions() (all []Action) {
	for _, turn := range s.Turns {
		for _, reply := range allReplies(turn.Model) {
			all = append(all, reply.Actions()...)
		}
	}
	return append(all, s.Control...)
}

// Kinds lists the tools that the target file must map for the scenario.
func (s *Scenario) Kinds() (kinds []string) {
	for _, action := range s.Actions() {
		kinds = append(kinds, action.Kind())
	}
	kinds = append(kinds, s.Expect.Withheld...)
	return slices.DeleteFunc(slices.Clone(toolKinds), func(kind string) bool { return !slices.Contains(kinds, kind) })
}

// Answers reports whether the action answers a permission request.
func (d UserAction) Answers() bool {
	return slices.Contains([]UserAction{Allow, AllowAlways, Reject, Dismiss, Fail, UnknownOption, Hold}, d)
}

// RunsCommands reports whether the scenario can make an agent do more than read and write in the
// scratch folder. A raw call can do anything, and so can a hidden file or a config file that the agent
// obeys, so these count too.
func (s *Scenario) RunsCommands() bool {
	paths := slices.Concat(slices.Collect(maps.Keys(s.Files)), slices.Collect(maps.Keys(s.Bytes)), slices.Collect(maps.Keys(s.Links)))
	for _, rule := range s.Policy().Rules {
		// A stand-in is a program on the agent's PATH, and the file of a rule on reading is planted.
		switch rule.Action {
		case policy.Run:
			return true
		case policy.Read:
			paths = append(paths, rule.Subject)
		}
	}
	for _, to := range s.Links {
		if folder, _ := Locate(to); folder == Home {
			return true
		}
	}
	for _, action := range s.Actions() {
		// A target file may put a path or a pattern into a command line, as one for an agent with no read tool does.
		// It may also put content into a patch, where a line break starts another file.
		switch {
		case action.Read != "":
			paths = append(paths, action.Read)
		case action.Write != nil && !strings.Contains(action.Write.Content, "***"),
			action.Edit != nil && !strings.Contains(action.Edit.Old+action.Edit.New, "***"):
			paths = append(paths, action.Changes())
		case action.Subagent == nil:
			return true
		}
	}
	return slices.ContainsFunc(paths, func(path string) bool { return !inertPath().MatchString(path) })
}

// inertPath matches a plain text file in no hidden folder.
var inertPath = text.Pattern(`^(\.\./)?([\w-]+/)*[\w-]+(\.txt|\.md)?$`)
