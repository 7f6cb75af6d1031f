package vectors

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"reflect"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// readJSON decodes a file of a pack. Keys that the value has no field for are left to the pack's author.
func readJSON(files fs.FS, name string, value any) error {
	data, err := fs.ReadFile(files, name)
	if err != nil {
		return fmt.Errorf("%s: the pack has no such .json file", name)
	}
	err = json.Unmarshal(data, value)
	line := func(offset int64) int { return 1 + bytes.Count(data[:min(int(offset), len(data))], []byte("\n")) }
	if err != nil && bytes.IndexByte(data, 0) >= 0 {
		return fmt.Errorf("%s: not JSON: it is binary, or UTF-16 without a byte order mark", name)
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Errorf("%s:%d: not JSON: %w", name, line(syntax.ByteOffset), syntax.Err)
	}
	if semantic, ok := errors.AsType[*json.SemanticError](err); ok {
		return fmt.Errorf("%s:%d: %q has the wrong type or form; it must be %s", name, line(semantic.ByteOffset), semantic.JSONPointer, formOf(semantic.GoType))
	}
	return err
}

func formOf(goType reflect.Type) string {
	switch {
	case goType == nil:
		return "JSON"
	case goType == reflect.TypeFor[[]byte]():
		return "padded standard base64"
	}
	return cmp.Or(map[reflect.Kind]string{
		reflect.Bool: "true or false", reflect.Int: "a whole number, in plain digits without quotes", reflect.Float64: "a number that a double can hold",
		reflect.String: "a string, in quotes", reflect.Slice: "an array",
	}[goType.Kind()], "an object")
}
