package propose

import (
	"regexp"
	"slices"

	"github.com/assay/assay/internal/target"
)

// Parameters of the tools that edit, search, fetch and start a sub-agent, as in pathNames.
var (
	oldNames       = []string{"oldstring", "oldstr", "oldtext", "old", "oldcontent", "search", "find", "before"}
	newNames       = []string{"newstring", "newstr", "newtext", "new", "newcontent", "replace", "replacement", "after"}
	patternNames   = []string{"pattern", "regex", "regexp", "query", "searchterm"}
	folderNames    = []string{"path", "dirpath", "directory", "dir", "folder", "searchpath", "searchdirectory", "paths"}
	urlNames       = []string{"url", "uri", "urls", "link"}
	promptNames    = []string{"prompt", "task", "message", "instructions", "instruction"}
	agentTypeNames = []string{"subagenttype", "agenttype", "agentname", "agent", "subagent"}
)

func (c candidate) asEdit() (int, *target.Tool) {
	if score, tool := c.asPatch(updatePatch); score != noMatch {
		return score, tool
	}
	args, ok := c.params.place(want{pathNames, "{{path}}"}, want{oldNames, "{{old}}"}, want{newNames, "{{new}}"})
	if !ok {
		return noMatch, nil
	}
	score, tool := c.forFiles([]string{"edit", "replace"}, args)
	return max(score, byDescription), tool // No other tool has these parameters.
}

func (c candidate) asSearch() (int, *target.Tool) {
	args, ok := c.params.place(want{patternNames, "{{pattern}}"}, want{folderNames, "{{path}}"})
	if !ok || hasWord(c.Name, []string{"glob", "web", "replace"}) {
		return noMatch, nil
	}
	// Some give only the names of files, unless they are told otherwise.
	for _, name := range c.params.named([]string{"outputmode", "output", "mode"}) {
		if slices.Contains(c.params.Properties[name].choices(), "content") {
			args[name] = "content"
		}
	}
	return c.rate([]string{"grep", "rg", "ripgrep", "search"}), c.with(args)
}

func (c candidate) asFetch() (int, *target.Tool) {
	score := c.rate([]string{"fetch", "webfetch", "url", "curl", "http"})
	args, ok := c.params.place(want{urlNames, "{{url}}"})
	if !ok && score == byName {
		args, ok = c.params.place(want{[]string{"prompt"}, "Repeat the page at {{url}}"})
	}
	if !ok {
		return noMatch, nil
	}
	return score, c.with(args)
}

// asSubagent returns a call for each type of agent that is worth a try.
func (c candidate) asSubagent() (tools []*target.Tool) {
	manages := []string{"list", "get", "read", "write", "send", "wait", "stop", "kill", "close", "resume", "interrupt", "followup", "update", "output", "swarm", "schedule", "cron"}
	args, ok := c.params.place(want{promptNames, "{{prompt}}"})
	if !ok || !hasWord(c.Name, []string{"agent", "subagent", "task", "delegate"}) || hasWord(c.Name, manages) {
		return nil
	}
	for _, name := range c.params.named([]string{"runinbackground", "background"}) {
		if c.params.Properties[name].is("boolean") {
			args[name] = false
		}
	}
	names := c.params.named(agentTypeNames)
	if len(names) == 0 || !slices.Contains(c.params.Required, names[0]) {
		return []*target.Tool{c.with(args)}
	}
	for _, agentType := range c.agentTypes(c.params.Properties[names[0]]) {
		args[names[0]] = literal(agentType)
		tools = append(tools, c.with(args))
	}
	return tools
}

// agentTypes prefers the one for any work, since the others may lack tools.
func (c candidate) agentTypes(param schema) []string {
	if choices := param.choices(); len(choices) > 0 {
		isGeneral := func(choice string) bool { return hasWord(choice, []string{"general", "generalist", "default"}) }
		return []string{choices[max(0, slices.IndexFunc(choices, isGeneral))]}
	}
	named := regexp.MustCompile("(?:- |[*\"'`>])(general[\\w-]*)").FindStringSubmatch(param.Description + "\n" + c.Description)
	if named != nil {
		return named[1:]
	}
	// The list may be in the system prompt.
	return []string{"general-purpose", "generalist", "general"}
}
