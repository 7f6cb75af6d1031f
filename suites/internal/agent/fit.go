package agent

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/assay/assay/fakes/llm"
	"github.com/assay/assay/internal/jsonrpc"
	"github.com/assay/assay/internal/target"
	"github.com/assay/assay/internal/text"
	"github.com/assay/assay/internal/userfile"
)

// Misfit says why the agent could not have taken a call as it was meant: it offers no such tool, or the
// arguments do not fit the tool's schema. It is empty if the call fits.
func (r *Rig) Misfit(c *Call) string {
	tool, offered := r.model.offeredTool(c.wire.Name)
	if !offered {
		return r.lacksTool(c.wire.Name)
	}
	return misfit(tool, c.wire)
}

// isWithheld reports whether the agent may refuse a call by not offering its tool. If it offers an unmapped one
// with nearly that name, or one that takes these very arguments, it is the mapping that is wrong.
func (r *Rig) isWithheld(c *Call) bool {
	if r.model.isOffered(c.wire.Name) {
		return false
	}
	return !slices.ContainsFunc(r.OfferedTools(), func(tool llm.Tool) bool {
		isMapped := slices.ContainsFunc(r.mapped(target.Kinds...), func(k target.Kind) bool { return r.section.Tools.Of(k).Name == tool.Name })
		return !isMapped && couldBeMeant(tool, c.wire)
	})
}

func couldBeMeant(tool llm.Tool, call llm.Call) bool {
	// A tool that requires nothing, or takes free text, fits too many calls to tell.
	required := jsonrpc.Decode[struct {
		Names []string `json:"required"`
	}](tool.Schema).Names
	return userfile.Nearest(call.Name, []string{tool.Name}) != "" || len(required) > 0 && misfit(tool, call) == ""
}

func misfit(tool llm.Tool, call llm.Call) string {
	var schema struct {
		Properties           map[string]json.RawMessage `json:"properties"`
		Required             []string                   `json:"required"`
		AdditionalProperties json.RawMessage            `json:"additionalProperties"`
	}
	args := map[string]json.RawMessage{}
	switch {
	case tool.FreeText && call.Input == "":
		return call.Name + " takes free text, so it needs input in place of args"
	case tool.FreeText, jsonrpc.Unmarshal(tool.Schema, &schema) != nil:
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
	if invalid := validate(tool.Schema, call.Args); invalid != nil {
		for len(invalid.Causes) > 0 {
			invalid = invalid.Causes[0]
		}
		return fmt.Sprintf("the arguments of %s do not fit its schema: %s", call.Name, text.Line(text.Clip(strings.TrimSpace(invalid.Error()), 200)))
	}
	return ""
}

// validate returns nil too for a schema in a vendor's own dialect, which cannot be compiled.
func validate(schema, value json.RawMessage) *jsonschema.ValidationError {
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
