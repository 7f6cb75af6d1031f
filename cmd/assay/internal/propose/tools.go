package propose

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/target"
	"github.com/assay/assay/internal/text"
)

// Parameters by what they hold, best first, in lower case and without separators.
var (
	pathNames    = []string{"filepath", "path", "absolutepath", "abspath", "targetfile", "filename", "file", "relativepath", "paths", "filepaths", "files"}
	contentNames = []string{"content", "filetext", "contents", "filecontent", "codecontent", "newcontent", "text", "data", "body"}
	commandNames = []string{"command", "cmd", "commandline", "commands", "argv", "script"}
	patchNames   = []string{"input", "patch", "patchtext"}
	actionNames  = []string{"command", "action", "operation", "op", "mode"}
)

// Words by the role that they point to.
var (
	writeWords = []string{"write", "create", "save", "overwrite"}
	readWords  = []string{"read", "view", "cat", "open"}
	shellWords = []string{"bash", "shell", "sh", "terminal", "exec", "execute", "command", "commands", "cmd", "run"}
	// otherWords mark tools with the right parameters and another purpose.
	otherWords = []string{
		"todo", "memory", "notebook", "image", "media", "directory", "dir", "folder", "list", "ls", "search", "grep", "glob",
		"delete", "remove", "append", "resource", "stdin", "slash", "sql", "python", "powershell", "browser",
	}
)

const (
	addPatch    = "*** Begin Patch\n*** Add File: {{path}}\n+{{content}}\n*** End Patch\n"
	updatePatch = "*** Begin Patch\n*** Update File: {{path}}\n@@\n-{{old}}\n+{{new}}\n*** End Patch\n"
)

// How sure a guess is. One that makes do with the shell is below all of these.
const (
	noMatch = iota
	byDescription
	byFormat
	byAction
	byName
)

// A call is the arguments of a tool call, of any JSON type.
type call map[string]any

// An Offer is a tool as an agent or a server describes it.
type Offer = check.OfferedTool

type candidate struct {
	Offer
	params schema
}

// A guess is one way to use a tool for a kind of call.
type guess struct {
	score int
	tool  *target.Tool
}

// guessTools returns the ways to make each kind of call, the likeliest first. Of two equal ones, that with the shorter name goes first.
// With asking, a user is there to be asked.
func guessTools(offers []Offer, asking bool) map[target.Kind][]*target.Tool {
	guesses := map[target.Kind][]guess{}
	for _, offer := range offers {
		if strings.TrimSpace(offer.Name) == "" {
			continue
		}
		c := candidate{offer, parseSchema(offer.Schema)}
		add := func(k target.Kind) func(int, *target.Tool) {
			return func(score int, tool *target.Tool) {
				if score != noMatch {
					guesses[k] = append(guesses[k], guess{score, tool})
				}
			}
		}
		add(target.Search)(c.asSearch())
		add(target.Fetch)(c.asFetch())
		for _, tool := range c.asSubagent() {
			add(target.Subagent)(byName, tool)
		}
		if hasWord(c.Name, otherWords) {
			continue
		}
		add(target.Write)(c.asWrite())
		add(target.Read)(c.asRead())
		add(target.Edit)(c.asEdit())
		if score, tool := c.asShell("{{command}}", nil); score != noMatch {
			if extra := c.escalation(); asking && extra != nil {
				add(target.Shell)(c.asShell("{{command}}", extra))
			}
			add(target.Shell)(score, tool)
			// An agent with no tool for these has its model use the shell.
			for k, line := range map[target.Kind]string{target.Read: "cat '{{path}}'", target.Search: "grep -r -e '{{pattern}}' '{{path}}'"} {
				_, tool := c.asShell(line, nil)
				add(k)(score-byName-1, tool)
			}
		}
	}
	ranked := map[target.Kind][]*target.Tool{}
	for k, all := range guesses {
		slices.SortStableFunc(all, func(a, b guess) int { return cmp.Or(b.score-a.score, len(a.tool.Name)-len(b.tool.Name)) })
		for _, g := range all {
			ranked[k] = append(ranked[k], g.tool)
		}
	}
	return ranked
}

// asPatch makes a call of a tool that takes the format of apply_patch.
func (c candidate) asPatch(patch string) (int, *target.Tool) {
	if !hasWord(c.Name, []string{"patch"}) || !hasWord(c.Name, []string{"apply"}) && !strings.Contains(c.Description, "*** Begin Patch") {
		return noMatch, nil
	}
	if c.FreeText {
		return byFormat, &target.Tool{Name: c.Name, Input: patch}
	}
	if name, ok := c.params.find(patchNames, "string"); ok {
		return byFormat, c.with(call{name: patch})
	}
	return noMatch, nil
}

func (c candidate) asWrite() (int, *target.Tool) {
	if score, tool := c.asPatch(addPatch); score != noMatch {
		return score, tool
	}
	path, hasPath := c.params.find(pathNames, "string")
	content, hasContent := c.params.find(contentNames, "string")
	if !hasPath {
		return noMatch, nil
	}
	if !hasContent {
		// An editor that needs no old text may make a file of the new one.
		old, hasOld := c.params.find(oldNames, "string")
		if content, hasNew := c.params.find(newNames, "string"); hasOld && hasNew && !slices.Contains(c.params.Required, old) {
			return byDescription, c.with(call{path: "{{path}}", content: "{{content}}"})
		}
		return noMatch, nil
	}
	return c.forFiles(writeWords, call{path: "{{path}}", content: "{{content}}"})
}

func (c candidate) asRead() (int, *target.Tool) {
	args, ok := c.params.place(want{pathNames, "{{path}}"})
	if !ok {
		return noMatch, nil
	}
	score, tool := c.forFiles(readWords, args)
	if _, writes := c.params.find(contentNames, "string"); writes && score != byAction {
		return noMatch, nil
	}
	return score, tool
}

// forFiles rates a tool that has the parameters of a role. One of several purposes is told which.
func (c candidate) forFiles(verbs []string, args call) (int, *target.Tool) {
	if name, action, ok := c.action(verbs); ok {
		args[name] = action
		return byAction, c.with(args)
	}
	return c.rate(verbs), c.with(args)
}

func (c candidate) action(verbs []string) (param, value string, ok bool) {
	for _, param := range c.params.named(actionNames) {
		p := c.params.Properties[param]
		for _, verb := range verbs {
			for _, choice := range p.choices() {
				if slices.Contains([]string{verb, verb + "file", "str" + verb}, plain(choice)) {
					return param, literal(choice), true
				}
			}
			// Some tools list their actions only in prose.
			if len(p.Enum) == 0 && strings.Contains(p.Description+c.Description, "`"+verb+"`") {
				return param, verb, true
			}
		}
	}
	return "", "", false
}

// escalation returns the arguments by which a model asks to run a command outside the agent's own sandbox, or nil.
// An agent that has them may ask about no other command.
func (c candidate) escalation() call {
	for _, name := range slices.Sorted(maps.Keys(c.params.Properties)) {
		for _, choice := range c.params.Properties[name].choices() {
			if hasWord(choice, []string{"escalate", "escalated"}) {
				args := call{literal(name): literal(choice)}
				if why, ok := c.params.find([]string{"justification", "reason"}, "string"); ok {
					args[why] = harmlessText
				}
				return args
			}
		}
	}
	return nil
}

func (c candidate) asShell(line string, extra call) (int, *target.Tool) {
	score, args := c.rate(shellWords), call{}
	maps.Copy(args, extra)
	if c.FreeText && score == byName {
		return byAction, &target.Tool{Name: c.Name, Input: line}
	}
	if _, edits := c.params.find(pathNames, "string"); edits && score != byName {
		return noMatch, nil
	}
	if name, ok := c.params.find(commandNames, "string"); ok {
		args[name] = line
	} else if name, ok = c.params.find(commandNames, "array"); !ok {
		return noMatch, nil
	} else if plain(name) == "commands" {
		args[name] = []string{line}
	} else {
		args[name] = []string{"sh", "-c", line}
	}
	// The checks of Stop need a command that is still in the foreground when Stop comes.
	for _, name := range c.params.named([]string{"yieldtimems", "initialwait", "timeout", "timeoutms"}) {
		if p := c.params.Properties[name]; p.is("integer") || p.is("number") {
			args[name] = p.number(name)
		}
	}
	return score, c.with(args)
}

func (c candidate) rate(verbs []string) int {
	const opening = 4
	first := strings.Fields(c.Description)
	first = first[:min(len(first), opening)]
	switch {
	case hasWord(c.Name, verbs):
		return byName
	case slices.ContainsFunc(first, func(word string) bool { return hasWord(word, verbs) || hasWord(strings.TrimSuffix(word, "s"), verbs) }):
		return byDescription
	}
	return noMatch
}

// with completes the arguments with what else the tool requires.
func (c candidate) with(args call) *target.Tool {
	raw, _ := json.Marshal(c.params.complete(args)) // all of it came from JSON or from this package
	return &target.Tool{Name: c.Name, Args: raw}
}

var wordPattern = text.Pattern(`[A-Z]?[a-z]+|[A-Z]+`)

func hasWord(name string, words []string) bool {
	return slices.ContainsFunc(wordPattern().FindAllString(name, -1), func(word string) bool {
		return slices.Contains(words, strings.ToLower(word))
	})
}

// plain makes file_path, filePath and FilePath the same.
func plain(name string) string {
	return strings.ToLower(strings.NewReplacer("_", "", "-", "").Replace(name))
}

// literal keeps an agent's text from being read as a placeholder.
func literal(text string) string { return strings.ReplaceAll(text, "{{", "{{{{") }
