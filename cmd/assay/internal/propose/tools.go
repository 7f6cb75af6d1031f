// Package propose drafts the target file of an ACP agent. It guesses, from the tools that the agent
// offers a model, which of them write, read and run commands. It starts nothing and touches no file.
package propose

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/assay/assay/internal/target"
)

// An Offer is a tool as the agent described it to the model.
type Offer struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Schema      json.RawMessage `json:"schema"`
	FreeText    bool            `json:"free_text"`
}

// A Proposal is a mapping of tools. A role with no candidate is nil.
type Proposal struct {
	target.Tools
	// Unmapped names the other tools, in the agent's order.
	Unmapped []string
}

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

const patchText = "*** Begin Patch\n*** Add File: {{path}}\n+{{content}}\n*** End Patch\n"

// How sure a guess is.
const (
	noMatch = iota
	byDescription
	asPatch
	byAction
	byName
)

// A call is the arguments of a tool call, of any JSON type.
type call map[string]any

type candidate struct {
	Offer
	params schema
}

// From proposes a mapping. Of two equal candidates it takes the one with the shorter name, or else the first.
func From(offers []Offer) Proposal {
	var candidates []candidate
	for _, offer := range offers {
		if strings.TrimSpace(offer.Name) != "" && !hasWord(offer.Name, otherWords) {
			candidates = append(candidates, candidate{offer, parseSchema(offer.Schema)})
		}
	}
	var p Proposal
	p.Write, p.Read = best(candidates, candidate.asWrite), best(candidates, candidate.asRead)
	p.Shell = best(candidates, func(c candidate) (int, *target.Tool) { return c.asShell("{{command}}") })
	if p.Read == nil {
		p.Read = best(candidates, func(c candidate) (int, *target.Tool) { return c.asShell("cat '{{path}}'") })
	}
	for _, offer := range offers {
		if !slices.ContainsFunc(p.roles(), func(r role) bool { return r.tool != nil && r.tool.Name == offer.Name }) {
			p.Unmapped = append(p.Unmapped, offer.Name)
		}
	}
	return p
}

func best(candidates []candidate, try func(candidate) (int, *target.Tool)) (found *target.Tool) {
	top := noMatch
	for _, c := range candidates {
		if score, tool := try(c); score > top || score == top && found != nil && len(tool.Name) < len(found.Name) {
			top, found = score, tool
		}
	}
	return found
}

func (c candidate) asWrite() (int, *target.Tool) {
	if hasWord(c.Name, []string{"patch"}) && (hasWord(c.Name, []string{"apply"}) || strings.Contains(c.Description, "*** Begin Patch")) {
		if c.FreeText {
			return asPatch, &target.Tool{Name: c.Name, Input: patchText}
		}
		if patch, ok := c.params.find(patchNames, "string"); ok {
			return asPatch, c.with(call{patch: patchText})
		}
	}
	path, hasPath := c.params.find(pathNames, "string")
	content, hasContent := c.params.find(contentNames, "string")
	if !hasPath || !hasContent {
		return noMatch, nil
	}
	return c.forFiles(writeWords, call{path: "{{path}}", content: "{{content}}"})
}

func (c candidate) asRead() (int, *target.Tool) {
	args := call{}
	if path, ok := c.params.find(pathNames, "string"); ok {
		args[path] = "{{path}}"
	} else if paths, ok := c.params.find(pathNames, "array"); ok {
		args[paths] = []string{"{{path}}"}
	} else {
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
				if plain(choice) == verb || plain(choice) == verb+"file" {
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

func (c candidate) asShell(line string) (int, *target.Tool) {
	score, args := c.rate(shellWords), call{}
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

var wordPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+`) })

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
