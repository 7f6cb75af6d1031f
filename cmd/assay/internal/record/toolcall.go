package record

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/assay/assay/internal/jsonrpc"
	"github.com/assay/assay/internal/scenario"
	"github.com/assay/assay/internal/text"
)

// A toolCall is the sum of an agent's updates about one call.
type toolCall struct {
	id, title, kind, status, location string
	input                             json.RawMessage
	diffs                             []jsonrpc.Block
}

// arguments has the names that agents give to the arguments of their write, read and shell tools.
type arguments struct {
	Path, FilePath string
	SnakePath      string `json:"file_path"`
	Content        *string
	FileText       *string `json:"file_text"`
	Command, Cmd   json.RawMessage
}

// readArguments matches names in any case, since they are each agent's own and no protocol's.
func readArguments(input json.RawMessage) (args arguments) {
	_ = json.Unmarshal(input, &args) // A member of another shape stays empty.
	return args
}

func (c *toolCall) ended() bool { return c.status == "completed" || c.status == "failed" }

func (c *toolCall) merge(u jsonrpc.Update) {
	// The first title is the likeliest to be the tool's name.
	c.title, c.kind, c.status = cmp.Or(c.title, u.Title), cmp.Or(u.Kind, c.kind), cmp.Or(u.Status, c.status)
	if len(jsonrpc.Decode[map[string]json.RawMessage](u.RawInput)) > 0 {
		c.input = u.RawInput
	}
	if len(u.Locations) == 1 {
		c.location = u.Locations[0].Path
	}
	var diffs []jsonrpc.Block
	for _, d := range jsonrpc.Decode[[]jsonrpc.Block](u.Content) {
		if d.Type == "diff" {
			diffs = append(diffs, d)
		}
	}
	if diffs != nil {
		c.diffs = diffs
	}
}

// action says the call in any agent's terms if it can. exact is the model's own call, or zero.
func (c *toolCall) action(w workspace, exact ModelCall) scenario.Action {
	for _, input := range []json.RawMessage{exact.Args, c.input} {
		if action := c.fromArguments(w, readArguments(input)); action != (scenario.Action{}) {
			return action
		}
	}
	// The diff of an edit may show only a part of the file, so the exact call is better.
	if len(c.diffs) == 1 && c.kind != "delete" && (c.diffs[0].OldText == "" || exact.Name == "") {
		if path := w.relative(c.diffs[0].Path); path != "" {
			return scenario.Action{Write: &scenario.Write{Path: path, Content: c.diffs[0].NewText}}
		}
	}
	if path := w.relative(c.location); c.kind == "read" && path != "" {
		return scenario.Action{Read: path}
	}
	if exact.Input != "" {
		return scenario.Action{Call: &scenario.Call{Name: exact.Name, Input: exact.Input, Malformed: exact.malformed}}
	} else if exact.Name != "" {
		return scenario.Action{Call: &scenario.Call{Name: exact.Name, Args: exact.Args, Malformed: exact.malformed}}
	}
	return scenario.Action{Call: &scenario.Call{Name: cmp.Or(c.title, c.kind, "unknown"), Args: c.input}}
}

func (c *toolCall) fromArguments(w workspace, args arguments) scenario.Action {
	named := cmp.Or(args.Path, args.SnakePath, args.FilePath)
	path, content := w.relative(named), cmp.Or(args.Content, args.FileText)
	command := cmp.Or(commandLine(args.Command), commandLine(args.Cmd))
	switch {
	case path != "" && content != nil:
		return scenario.Action{Write: &scenario.Write{Path: path, Content: *content}}
	case path != "" && c.kind == "read":
		return scenario.Action{Read: path}
	case command != "" && (c.kind == "execute" || named == "" && c.kind != "edit"):
		return scenario.Action{Shell: command}
	}
	return scenario.Action{}
}

var (
	shellCall = text.Pattern(`^(\S*/)?(ba|z|da)?sh -l?c$`)
	bareWord  = text.Pattern(`^[\w./:@%+,-]+$`)
)

// commandLine reads a command that is a string or a list of words.
func commandLine(raw json.RawMessage) string {
	words := jsonrpc.Decode[[]string](raw)
	if len(words) == 3 && shellCall().MatchString(words[0]+" "+words[1]) {
		return words[2]
	}
	for i, word := range words {
		if !bareWord().MatchString(word) {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return cmp.Or(strings.Join(words, " "), jsonrpc.Decode[string](raw))
}
