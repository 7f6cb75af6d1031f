package llm

import (
	"encoding/json"
	"slices"
	"strings"

	jsonv1 "github.com/go-json-experiment/json/v1"

	"github.com/assay/assay/internal/jsonrpc"
)

const (
	unscriptedText = "OK"
	// maxExampleSteps bounds the work on a schema that refers to itself or asks for a great deal.
	maxExampleSteps = 2000
)

func unscripted(q Request) Reply {
	if !q.wantsJSON {
		return Reply{Text: unscriptedText}
	}
	var root schema
	// What a schema says in other shapes, such as true for "anything", is skipped.
	_ = jsonrpc.Unmarshal(q.schema, &root)
	return Reply{Text: (&example{root: root}).of(root)}
}

// A schema is the part of JSON Schema that examples follow. Patterns, formats and upper bounds are left out.
type schema struct {
	Type        listOrText[string] `json:"type"`
	Ref         string             `json:"$ref"`
	Defs        map[string]schema  `json:"$defs"`
	Definitions map[string]schema  `json:"definitions"`
	Const       json.RawMessage    `json:"const"`
	Enum        []json.RawMessage  `json:"enum"`
	AnyOf       []schema           `json:"anyOf"`
	OneOf       []schema           `json:"oneOf"`
	AllOf       []schema           `json:"allOf"`
	Properties  map[string]schema  `json:"properties"`
	Required    []string           `json:"required"`
	Items       *schema            `json:"items"`
	// Gemini sends counts as strings.
	Minimum   jsonv1.Number `json:"minimum"`
	MinItems  jsonv1.Number `json:"minItems"`
	MinLength jsonv1.Number `json:"minLength"`
}

type example struct {
	root  schema
	steps int
}

// of returns a small value that fits the schema, as JSON.
func (e *example) of(s schema) string {
	choices := slices.Concat(s.AnyOf, s.OneOf, s.AllOf)
	isNull := func(s schema) bool { return s.Type.text == "null" || slices.Contains(s.Type.items, "null") }
	e.steps++
	switch {
	case e.steps > maxExampleSteps:
		return "null"
	case s.Ref != "":
		return e.of(e.resolve(s.Ref))
	case s.Const != nil:
		return e.quote(s.Const)
	case len(s.Enum) > 0:
		return e.quote(s.Enum[0])
	case isNull(s), slices.ContainsFunc(choices, isNull):
		return "null"
	case len(choices) > 0:
		return e.of(choices[0])
	}
	kind := s.Type.text
	if len(s.Type.items) > 0 {
		kind = s.Type.items[0]
	}
	var members []string
	switch strings.ToLower(kind) {
	case "string":
		return `"` + unscriptedText + strings.Repeat(".", max(count(s.MinLength)-len(unscriptedText), 0)) + `"`
	case "boolean":
		return "false"
	case "integer", "number":
		if s.Minimum != "" {
			return e.quote([]byte(s.Minimum))
		}
		return "0"
	case "array":
		for i := 0; s.Items != nil && i < count(s.MinItems) && e.steps <= maxExampleSteps; i++ {
			members = append(members, e.of(*s.Items))
		}
		return "[" + strings.Join(members, ",") + "]"
	}
	for _, name := range s.Required {
		if e.steps > maxExampleSteps {
			break
		}
		key, _ := json.Marshal(name)
		members = append(members, e.quote(key)+":"+e.of(s.Properties[name]))
	}
	return "{" + strings.Join(members, ",") + "}"
}

// quote charges for what is copied from the schema, since an array can ask for a long value many times.
func (e *example) quote(value []byte) string {
	e.steps += len(value) >> 10
	return string(value)
}

func (e *example) resolve(ref string) schema {
	if name, ok := strings.CutPrefix(ref, "#/$defs/"); ok {
		return e.root.Defs[name]
	}
	if name, ok := strings.CutPrefix(ref, "#/definitions/"); ok {
		return e.root.Definitions[name]
	}
	return e.root
}

func count(n jsonv1.Number) int {
	value, _ := n.Int64()
	return int(min(value, maxExampleSteps))
}
