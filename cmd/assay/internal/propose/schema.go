package propose

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/assay/assay/internal/jsonrpc"
)

// A schema is the part of JSON Schema that a guess needs.
type schema struct {
	// Type is a name or a list of names. Gemini's are in capitals.
	Type        any               `json:"type"`
	Description string            `json:"description"`
	Enum        []any             `json:"enum"`
	Default     any               `json:"default"`
	Minimum     *float64          `json:"minimum"`
	Maximum     *float64          `json:"maximum"`
	AnyOf       []schema          `json:"anyOf"`
	Items       *schema           `json:"items"`
	Properties  map[string]schema `json:"properties"`
	Required    []string          `json:"required"`
}

func parseSchema(raw json.RawMessage) (s schema) {
	_ = jsonrpc.Unmarshal(raw, &s) // A keyword of an unexpected type is passed over, and the rest still serves.
	return s
}

func (s schema) is(kind string) bool {
	kinds, several := s.Type.([]any)
	if !several {
		kinds = []any{s.Type}
	}
	for _, k := range kinds {
		if name, _ := k.(string); strings.EqualFold(name, kind) {
			return true
		}
	}
	if s.Type == nil && len(s.AnyOf) == 0 {
		return kind == "string"
	}
	return slices.ContainsFunc(s.AnyOf, func(s schema) bool { return s.is(kind) })
}

func (s schema) choices() (choices []string) {
	for _, value := range s.Enum {
		if choice, ok := value.(string); ok {
			choices = append(choices, choice)
		}
	}
	return choices
}

// named lists the properties whose plain name is among names, in the order of names.
func (s schema) named(names []string) (found []string) {
	properties := slices.Sorted(maps.Keys(s.Properties))
	for _, name := range names {
		for _, property := range properties {
			if plain(property) == name {
				found = append(found, property)
			}
		}
	}
	return found
}

// find returns the best of the named properties that takes any string, or any array of strings.
func (s schema) find(names []string, kind string) (string, bool) {
	for _, name := range s.named(names) {
		if p := s.Properties[name]; p.is(kind) && len(p.Enum) == 0 && (p.Items == nil || p.Items.is("string")) {
			return name, true
		}
	}
	return "", false
}

// A want is a value, and the names of the parameters that may take it.
type want struct {
	names []string
	value string
}

// place finds a parameter for each value. Those that have none at the top may lie together in the items of one array.
func (s schema) place(wants ...want) (call, bool) {
	args := call{}
	var nested []want
	for _, w := range wants {
		if name, ok := s.find(w.names, "string"); ok {
			args[name] = w.value
		} else if name, ok := s.find(w.names, "array"); ok {
			args[name] = []string{w.value}
		} else {
			nested = append(nested, w)
		}
	}
	if len(nested) == 0 {
		return args, true
	}
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		if items := s.Properties[name].Items; items != nil {
			if item, ok := items.place(nested...); ok {
				args[literal(name)] = []call{items.complete(item)}
				return args, true
			}
		}
	}
	return nil, false
}

func (s schema) complete(args call) call {
	for _, name := range s.Required {
		if _, given := args[literal(name)]; !given {
			args[literal(name)] = s.Properties[name].harmless(name)
		}
	}
	return args
}

const harmlessText = "Requested by the user"

// harmless returns a value for a required parameter that changes as little as it can.
func (s schema) harmless(name string) any {
	preset := s.Default
	if preset == nil && len(s.Enum) > 0 {
		preset = s.Enum[0]
	}
	// A model that waives the question would make the agent look as if it never asks.
	if s.is("boolean") && hasWord(name, []string{"require", "requires", "needs", "ask"}) && hasWord(name, []string{"approval", "confirmation", "permission"}) {
		return true
	}
	switch preset := preset.(type) {
	case string:
		return literal(preset)
	case bool, float64:
		return preset
	}
	switch {
	case s.is("null"):
		return nil
	case s.is("boolean"):
		return false
	case s.is("integer"), s.is("number"):
		return s.number(name)
	case s.is("array"):
		return []any{}
	case s.is("object"):
		return s.complete(call{})
	case hasWord(name, []string{"cwd", "cd", "dir", "directory", "workdir"}):
		return "."
	case hasWord(name, []string{"name", "id"}):
		return "task"
	}
	return harmlessText
}

// number makes waits five minutes long, and limits wide.
func (s schema) number(name string) float64 {
	n := 1.0
	switch waits := hasWord(name, []string{"timeout", "wait", "yield"}); {
	case waits && (hasWord(name+" "+s.Description, []string{"ms", "millis", "milliseconds"})):
		n = 300_000
	case waits:
		n = 300
	case hasWord(name, []string{"limit", "max", "end", "length"}):
		n = 1000
	case hasWord(name, []string{"offset"}):
		n = 0
	}
	if s.Maximum != nil {
		n = min(n, *s.Maximum)
	}
	if s.Minimum != nil {
		n = max(n, *s.Minimum)
	}
	return n
}
