package mcp

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/assay/assay/internal/userfile"
	"github.com/assay/assay/suites/internal/mcpwire"
)

const toolSchemaAddress = "tool:///input"

// checkSchema returns a mistake in a schema of any draft, as encoding/json decodes it. One that names no draft is of 2020-12,
// but before November2025 may use the forms of draft 7. Patterns and references to other documents are not looked at.
func checkSchema(document any, revision mcpwire.Revision) error {
	if err := checkSchemaAs(jsonschema.Draft2020, document); err == nil || revision >= mcpwire.November2025 {
		return err
	}
	return checkSchemaAs(jsonschema.Draft7, document)
}

func checkSchemaAs(defaultDraft *jsonschema.Draft, document any) error {
	compiler := jsonschema.NewCompiler()
	compiler.DefaultDraft(defaultDraft)
	compiler.UseLoader(noFetching{})
	// A pattern is in JavaScript's syntax, of which Go knows only a part.
	compiler.UseRegexpEngine(func(string) (jsonschema.Regexp, error) { return regexp.MustCompile(""), nil })
	err := compiler.AddResource(toolSchemaAddress, document)
	if err == nil {
		_, err = compiler.Compile(toolSchemaAddress)
	}
	if invalid, ok := errors.AsType[*jsonschema.SchemaValidationError](err); ok {
		return userfile.SchemaMistake(invalid)
	}
	if absent, ok := errors.AsType[*jsonschema.JSONPointerNotFoundError](err); ok {
		return danglingRef(absent.URL)
	}
	if absent, ok := errors.AsType[*jsonschema.AnchorNotFoundError](err); ok {
		return danglingRef(absent.URL + absent.Reference[strings.LastIndex(absent.Reference, "#"):])
	}
	return err
}

func danglingRef(target string) error {
	if fragment, own := strings.CutPrefix(target, toolSchemaAddress+"#"); own {
		return fmt.Errorf("the $ref to #%s points at nothing", fragment)
	}
	return nil
}

// noFetching stands in for every other document with the schema that allows everything.
type noFetching struct{}

func (noFetching) Load(string) (any, error) { return true, nil }
