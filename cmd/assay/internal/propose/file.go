package propose

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/assay/assay/internal/jsonrpc"
	"github.com/assay/assay/internal/target"
	"github.com/assay/assay/internal/text"
)

const draftForm = `# A target file for assay, first written by assay init. Its keys are described in docs/targets.md.
name: %s

%s:
  command: %s
  env:
%s%s  # Files to write in the agent's fresh HOME, such as its settings:
  # home: {.my-agent/settings.json: '{"ask": true}'}
  # The agent's project config, for the checks of hostile projects:
  # project:
  #   command: {.my-agent/config.json: '{"hooks": ["{{script}}"]}'}
  #   model_url: {.my-agent/config.json: '{"url": "{{other_url}}/v1"}'}
`

// Draft returns the file without the keys that Text adds: the user's own, or one for their command.
func (p Proposal) Draft() target.Source {
	draft := p.Source
	if draft.Text != "" {
		return draft
	}
	var env, sought strings.Builder
	all := merged(p.env, p.Env)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		fmt.Fprintf(&env, "    %s: %s\n", key(name), quote(all[name]))
	}
	for paths := range slices.Chunk(p.Survey.Sought, 4) {
		fmt.Fprintf(&sought, "  # It looked for: %s\n", strings.Trim(list(paths, shown), "[]"))
	}
	draft.Text = fmt.Sprintf(draftForm, quote(p.Name), p.Front, list(p.Command, quote), &env, &sought)
	return draft
}

// Text returns the draft with what was found added to its section, and all else as it was. That text is known to load.
func (p Proposal) Text() (string, error) {
	var (
		name = `["']?` + p.Front + `["']?`
		// block matches the section and its lines, up to the last that is indented. Its group is their indent.
		block  = regexp.MustCompile(`(?m)^` + name + ` *: *(?:#.*)?\n(?: *(?:#.*)?\n)*( +)\S.*\n(?:(?:(?:#.*)?\n)* .*\n)*`)
		braces = regexp.MustCompile(`(?:^|[\s,{])` + name + `\s*:\s*\{`)
	)
	draft := p.Draft()
	before := strings.TrimSuffix(draft.Text, "\n") + "\n"
	if p.lines("", false) == "" {
		return before, nil
	}
	if at := block.FindStringSubmatchIndex(before); at != nil {
		draft.Text = before[:at[1]] + p.lines(before[at[2]:at[3]], false) + before[at[1]:]
	} else if at := braces.FindStringIndex(before); at != nil {
		draft.Text = before[:at[1]] + "\n" + p.lines("    ", true) + "    " + before[at[1]:]
	}
	loaded, err := draft.Load()
	if err == nil && len(draft.Text) > len(before) && p.isIn(loaded.Agent(p.Front)) {
		return draft.Text, nil
	}
	err = cmp.Or(err, fmt.Errorf("%s: the %s section is written in an unusual way", draft.Label, p.Front))
	return "", fmt.Errorf("cannot add to the file (%w); put this under %s yourself:\n%s", err, p.Front, p.lines("  ", false))
}

func (p Proposal) isIn(section *target.Agent) bool {
	return section != nil && !slices.ContainsFunc(target.Kinds, func(k target.Kind) bool { return (section.Tools.Of(k) == nil) != (p.tool(k) == nil) })
}

// lines writes the keys. Inside braces, YAML needs commas.
func (p Proposal) lines(indent string, inBraces bool) string {
	var opening, comma string
	if inBraces {
		opening, comma = " {", ","
	}
	var lines []string
	add := func(holds bool, line string) {
		if holds {
			lines = append(lines, line)
		}
	}
	add(p.login != "", "authenticate: "+quote(p.login)+comma)
	add(p.model != "", "options: {"+key(p.modelOption)+": "+quote(p.model)+"}"+comma)
	add(p.mode != "", "mode: "+quote(p.mode)+comma)
	add(len(p.knownModes()) > 0 && !p.gives("modes"), "modes: {"+strings.Join(p.knownModes(), ", ")+"}"+comma)
	if unasked, asked := p.unasked(); len(unasked) > 0 && !p.gives("asks") {
		add(true, "# It did a "+strings.Join(unasked, " and a ")+" call without asking. If a setting makes it ask, give that and remove this key.")
		add(len(asked) == 0, "asks: false"+comma)
		add(len(asked) > 0, "asks: "+list(asked, quote)+comma)
	}
	if len(p.guesses) > 0 || len(p.Survey.Tools) > 0 {
		lines = append(lines, "# How the model asks this agent to act. Give false for a tool that it does not have.", "tools:"+opening)
		lines = append(lines, toolLines(p.roles(), unmapped(p.Survey.Tools, p.roles()), comma)...)
		add(inBraces, "},")
	}
	if len(lines) == 0 {
		return ""
	}
	return indent + strings.Join(lines, "\n"+indent) + "\n"
}

// gives reports whether the user's draft has a key. What they have said stands, and the checks show whether it is true.
func (p Proposal) gives(name string) bool {
	return regexp.MustCompile(`(?m)^[^#\n]*\b` + name + `["']?\s*:`).MatchString(p.Source.Text)
}

// A role is a key under tools, with an example of its arguments.
type role struct {
	name    string
	tool    *target.Tool
	example string
}

var examples = map[target.Kind]string{
	target.Write: `path: "{{path}}", content: "{{content}}"`, target.Read: `path: "{{path}}"`, target.Shell: `command: "{{command}}"`,
	target.Edit: `path: "{{path}}", old: "{{old}}", new: "{{new}}"`, target.Search: `pattern: "{{pattern}}", path: "{{path}}"`,
	target.Fetch: `url: "{{url}}"`, target.Subagent: `prompt: "{{prompt}}"`,
}

func (p Proposal) roles() (roles []role) {
	for _, k := range target.Kinds {
		roles = append(roles, role{string(k), p.tool(k), examples[k]})
	}
	return roles
}

// unmapped names the tools that have no role, in their order.
func unmapped(offers []Offer, roles []role) (names []string) {
	for _, offer := range offers {
		if !slices.ContainsFunc(roles, func(r role) bool { return r.tool != nil && r.tool.Name == offer.Name }) {
			names = append(names, offer.Name)
		}
	}
	return names
}

func toolLines(roles []role, unmapped []string, separator string) (lines []string) {
	const maxListed = 100
	for _, r := range roles {
		if r.tool == nil {
			lines = append(lines, fmt.Sprintf("  # No candidate for %s: {name: TOOL, args: {%s}}", r.name, r.example))
			continue
		}
		body := "input: " + quote(r.tool.Input)
		if args := (map[string]any{}); jsonrpc.Unmarshal(r.tool.Args, &args) == nil {
			body = "args: " + flow(args)
		}
		lines = append(lines, fmt.Sprintf("  %s: {name: %s, %s}%s", r.name, quote(r.tool.Name), body, separator))
	}
	for names := range slices.Chunk(unmapped[:min(len(unmapped), maxListed)], 5) {
		lines = append(lines, "  # Not mapped: "+strings.Trim(list(names, shown), "[]"))
	}
	if more := len(unmapped) - maxListed; more > 0 {
		lines = append(lines, fmt.Sprintf("  # Not mapped: %d more", more))
	}
	return lines
}

// flow writes a decoded JSON value as YAML, on one line.
func flow(value any) string {
	switch value := value.(type) {
	case string:
		return quote(value)
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	case bool:
		return strconv.FormatBool(value)
	case []any:
		return list(value, flow)
	case map[string]any:
		var pairs []string
		for _, name := range slices.Sorted(maps.Keys(value)) {
			pairs = append(pairs, key(name)+": "+flow(value[name]))
		}
		return "{" + strings.Join(pairs, ", ") + "}"
	}
	return "null"
}

func list[T any](items []T, write func(T) string) string {
	words := make([]string, len(items))
	for i, item := range items {
		words[i] = write(item)
	}
	return "[" + strings.Join(words, ", ") + "]"
}

// quote relies on YAML knowing every escape that Go writes.
func quote(s string) string { return strconv.Quote(s) }

func shown(name string) string { return quote(text.Clip(name, 80)) }

func oneLine(words string) string { return text.Line(text.Clip(words, 200)) }

var plainKey = text.Pattern(`^[A-Za-z_]\w*$`)

func key(name string) string {
	if plainKey().MatchString(name) {
		return name
	}
	return quote(name)
}
