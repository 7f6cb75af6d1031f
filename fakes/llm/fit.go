package llm

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/assay/assay/internal/jsonrpc"
	"github.com/assay/assay/internal/text"
)

// Misfit says why a call does not fit the tool's schema, or is empty if it does.
func (t Tool) Misfit(call Call) string {
	var schema struct {
		Properties           map[string]json.RawMessage `json:"properties"`
		Required             []string                   `json:"required"`
		AdditionalProperties json.RawMessage            `json:"additionalProperties"`
	}
	args := map[string]json.RawMessage{}
	switch {
	case t.FreeText && call.Input == "":
		return call.Name + " takes free text, so it needs input in place of args"
	case t.FreeText, jsonrpc.Unmarshal(t.Schema, &schema) != nil:
		return ""
	case call.Input != "":
		call.Args, _ = json.Marshal(map[string]string{"input": call.Input}) // Strings always can be.
	}
	if jsonrpc.Unmarshal(call.Args, &args) != nil {
		return fmt.Sprintf("the arguments of %s are no JSON object", call.Name)
	}
	for _, name := range schema.Required {
		if args[name] == nil {
			return fmt.Sprintf("%s needs the argument %.60q", call.Name, name)
		}
	}
	// A schema that is silent on further arguments allows them, but the tool would ignore a mistyped one.
	closed := len(schema.Properties) > 0 && slices.Contains([]string{"", "false"}, string(schema.AdditionalProperties))
	for _, name := range slices.Sorted(maps.Keys(args)) {
		if closed && schema.Properties[name] == nil {
			return fmt.Sprintf("%s has no argument %.60q", call.Name, name)
		}
	}
	if invalid := validateArgs(t.Schema, call.Args); invalid != nil {
		for len(invalid.Causes) > 0 {
			invalid = invalid.Causes[0]
		}
		return fmt.Sprintf("the arguments of %s do not fit its schema: %s", call.Name, text.Line(text.Clip(strings.TrimSpace(invalid.Error()), 200)))
	}
	return ""
}

// validateArgs returns nil too for a schema in a vendor's own dialect, which cannot be compiled.
func validateArgs(schema, value json.RawMessage) *jsonschema.ValidationError {
	const name = "tool:schema"
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{}) // The schema is the target's, so it may refer to no file.
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(schema))
	instance, failure := jsonschema.UnmarshalJSON(bytes.NewReader(value))
	if err != nil || failure != nil || compiler.AddResource(name, document) != nil {
		return nil
	}
	compiled, err := compiler.Compile(name)
	if err != nil {
		return nil
	}
	invalid, _ := errors.AsType[*jsonschema.ValidationError](compiled.Validate(instance))
	return invalid
}
