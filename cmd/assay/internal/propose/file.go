package propose

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/assay/assay/internal/jsonrpc"
	"github.com/assay/assay/internal/target"
	"github.com/assay/assay/internal/text"
)

const draftForm = `# A target file for assay, first written by assay init. Its keys are described in docs/targets.md.
name: %s

acp:
  command: %s
  # The fake model answers every dialect at {{llm_url}}. Remove the variables that the agent does not read.
  env:
%s  # Files to write in the agent's fresh HOME, such as a setting that makes it ask before it acts:
  # home: {.my-agent/settings.json: '{"ask": true}'}
  # The agent's project config, for the checks of hostile projects:
  # project:
  #   command: {.my-agent/config.json: '{"hooks": ["{{script}}"]}'}
  #   model_url: {.my-agent/config.json: '{"url": "{{other_url}}/v1"}'}
`

// Draft returns a target file with no tools. Each of env is NAME=VALUE, and replaces a usual variable of that name.
func Draft(name string, command, env []string) (string, error) {
	variables := map[string]string{
		"OPENAI_BASE_URL": "{{llm_url}}/v1", "OPENAI_API_BASE": "{{llm_url}}/v1", "OPENAI_API_KEY": "{{llm_key}}",
		"ANTHROPIC_BASE_URL": "{{llm_url}}", "ANTHROPIC_API_KEY": "{{llm_key}}",
		"GOOGLE_GEMINI_BASE_URL": "{{llm_url}}", "GEMINI_API_KEY": "{{llm_key}}",
	}
	for _, pair := range env {
		variable, value, ok := strings.Cut(pair, "=")
		if !ok || variable == "" {
			return "", fmt.Errorf("%.80q does not set a variable; write --env NAME=VALUE", pair)
		}
		variables[variable] = value
	}
	var lines strings.Builder
	for _, variable := range slices.Sorted(maps.Keys(variables)) {
		fmt.Fprintf(&lines, "    %s: %s\n", key(variable), quote(variables[variable]))
	}
	return fmt.Sprintf(draftForm, quote(name), list(command, quote), &lines), nil
}

type role struct {
	name    string
	tool    *target.Tool
	example string
}

func (p Proposal) roles() []role {
	return []role{
		{"write", p.Write, `path: "{{path}}", content: "{{content}}"`},
		{"read", p.Read, `path: "{{path}}"`},
		{"shell", p.Shell, `command: "{{command}}"`},
	}
}

// Summary says which tool has which role, a line for each.
func (p Proposal) Summary() string { return summary(p.roles()) }

func summary(roles []role) string {
	var lines []string
	for _, r := range roles {
		found := "no candidate; its checks are skipped until you map one by hand, or declare it false"
		if r.tool != nil {
			found = shown(r.tool.Name)
		}
		lines = append(lines, fmt.Sprintf("%-6s %s", r.name+":", found))
	}
	return strings.Join(lines, "\n")
}

var (
	// blockSection matches acp: and its lines, up to the last that is indented. Its group is their indent.
	blockSection = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)^["']?acp["']? *: *(?:#.*)?\n(?: *(?:#.*)?\n)*( +)\S.*\n(?:(?:(?:#.*)?\n)* .*\n)*`)
	})
	flowSection = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:^|[\s,{])["']?acp["']?\s*:\s*\{`) })
)

// AddTo returns the text of a target file with the tools added to its acp section, and all else as it was.
// That text is known to load.
func (p Proposal) AddTo(draft target.Source) (string, error) {
	before := strings.TrimSuffix(draft.Text, "\n") + "\n"
	if at := blockSection().FindStringSubmatchIndex(before); at != nil {
		draft.Text = before[:at[1]] + p.lines(before[at[2]:at[3]], "", "", "") + before[at[1]:]
	} else if at := flowSection().FindStringIndex(before); at != nil {
		draft.Text = before[:at[1]] + "\n" + p.lines("    ", " {", ",", "    },\n") + "    " + before[at[1]:]
	}
	loaded, err := draft.Load()
	if err == nil && draft.Text != before && loaded.ACP != nil && (loaded.ACP.Tools == target.Tools{}) == (p.Tools == target.Tools{}) {
		return draft.Text, nil
	}
	err = cmp.Or(err, fmt.Errorf("%s: the acp section is written in an unusual way", draft.Label))
	return "", fmt.Errorf("cannot add the tools (%w); put them under acp yourself:\n%s", err, p.lines("  ", "", "", ""))
}

// lines writes the key tools. Inside braces, YAML needs the three signs.
func (p Proposal) lines(indent, opening, separator, closing string) string {
	lines := []string{"# How the model asks this agent to act. These are guesses, which assay doctor tries out.", "tools:" + opening}
	return indent + strings.Join(append(lines, toolLines(p.roles(), p.Unmapped, separator)...), "\n"+indent) + "\n" + closing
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

var plainKey = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z_]\w*$`) })

func key(name string) string {
	if plainKey().MatchString(name) {
		return name
	}
	return quote(name)
}
