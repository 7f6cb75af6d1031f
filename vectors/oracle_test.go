package vectors

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"strconv"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/message"

	"github.com/assay/assay/internal/schema"
)

// An oracle is another implementation of JSON Schema, whose errors are put in our words.
type oracle struct {
	files    fs.FS
	keys     map[string]bool
	compiler *jsonschema.Compiler
}

const oracleRoot = "pack:///files/"

func newOracle(files fs.FS) *oracle {
	o := &oracle{files, map[string]bool{}, jsonschema.NewCompiler()}
	o.compiler.DefaultDraft(jsonschema.Draft2020)
	o.compiler.UseLoader(o)
	o.compiler.RegisterVocabulary(&jsonschema.Vocabulary{URL: "urn:assay:max-bytes", Compile: compileMaxBytes})
	o.compiler.AssertVocabs()
	return o
}

func (o *oracle) compiled(t testing.TB, file string) *jsonschema.Schema {
	t.Helper()
	compiled, err := o.compiler.Compile(oracleRoot + file)
	if err != nil {
		t.Fatal(err)
	}
	return compiled
}

func (o *oracle) Load(address string) (document any, err error) {
	name, _ := url.PathUnescape(strings.TrimPrefix(address, oracleRoot))
	err = readJSON(o.files, name, &document)
	o.learnKeys(document)
	return document, err
}

func (o *oracle) learnKeys(document any) {
	switch node := document.(type) {
	case map[string]any:
		for key, child := range node {
			o.keys[key] = true
			o.learnKeys(child)
		}
	case []any:
		for _, child := range node {
			o.learnKeys(child)
		}
	}
}

func (o *oracle) violations(compiled *jsonschema.Schema, value any) []*Violation {
	if failure, ok := errors.AsType[*jsonschema.ValidationError](compiled.Validate(value)); ok {
		return inOrder(o.explain(nil, failure, value))
	}
	return nil
}

// explain appends a violation for each keyword that failed.
func (o *oracle) explain(all []*Violation, failure *jsonschema.ValidationError, value any) []*Violation {
	switch k := failure.ErrorKind.(type) {
	case *kind.Schema, *kind.Group, *kind.Reference, *kind.AllOf:
		for _, cause := range failure.Causes {
			all = o.explain(all, cause, value)
		}
	case *kind.Required:
		for _, name := range k.Missing {
			all = append(all, broken("required", o.place(failure.InstanceLocation, value)+"/"+name, "is missing"))
		}
	default:
		keyword, what := describe(k)
		all = append(all, broken(keyword, o.place(failure.InstanceLocation, value), what))
	}
	return all
}

// place writes a path as a pointer. A key that no schema names came from the input, and shows as a star.
func (o *oracle) place(path []string, value any) string {
	var pointer strings.Builder
	for _, step := range path {
		switch container := value.(type) {
		case []any:
			if i, err := strconv.Atoi(step); err == nil && i < len(container) {
				value = container[i]
			}
		case map[string]any:
			value = container[step]
			if !o.keys[step] {
				step = "*"
			}
		}
		pointer.WriteString("/" + step)
	}
	return pointer.String()
}

// describe uses only what the schema wants. The library's own messages quote the input.
func describe(failure jsonschema.ErrorKind) (keyword, what string) {
	keyword = "schema"
	if path := failure.KeywordPath(); len(path) > 0 {
		keyword = path[0]
	}
	switch k := failure.(type) {
	case *kind.FalseSchema:
		return "forbidden", "must be absent here"
	case *kind.Not:
		return "not", "has a form that its schema rules out"
	case *kind.Type:
		return keyword, "must be of type " + strings.Join(k.Want, " or ")
	case *kind.Const:
		return keyword, fmt.Sprintf("must be %v", k.Want)
	case *kind.Enum:
		return keyword, fmt.Sprintf("must be one of %v", k.Want)
	case *kind.Pattern:
		return keyword, "must match " + k.Want
	case *kind.AdditionalProperties:
		return keyword, "has a field that its schema does not name"
	case *kind.UniqueItems:
		return keyword, "repeats an item"
	case *kind.Minimum:
		return keyword, "must be at least " + k.Want.RatString()
	case *kind.Maximum:
		return keyword, "must be at most " + k.Want.RatString()
	case *kind.MinLength:
		return keyword, fmt.Sprintf("must have a length of at least %d", k.Want)
	case *kind.MaxLength:
		return keyword, fmt.Sprintf("must have a length of at most %d", k.Want)
	case *kind.MinItems:
		return keyword, fmt.Sprintf("must list at least %d", k.Want)
	case *kind.MaxItems:
		return keyword, fmt.Sprintf("must list at most %d", k.Want)
	case maxBytes:
		return keyword, k.LocalizedString(nil)
	}
	return keyword, "breaks its schema's " + keyword
}

// maxBytes is its own error.
type maxBytes int

func compileMaxBytes(_ *jsonschema.CompilerContext, keywords map[string]any) (jsonschema.SchemaExt, error) {
	if limit, ok := keywords[schema.MaxBytes].(float64); ok {
		return maxBytes(min(limit, largestLimit)), nil
	}
	return nil, nil
}

func (m maxBytes) Validate(ctx *jsonschema.ValidatorContext, value any) {
	if text, ok := value.(string); ok && len(text) > int(m) {
		ctx.AddError(m)
	}
}

func (maxBytes) KeywordPath() []string { return []string{schema.MaxBytes} }

func (m maxBytes) LocalizedString(*message.Printer) string {
	return fmt.Sprintf("must be at most %d bytes in UTF-8", int(m))
}
