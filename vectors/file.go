package vectors

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"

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
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Errorf("%s:%d: not JSON: %w", name, line(syntax.ByteOffset), syntax.Err)
	}
	if semantic, ok := errors.AsType[*json.SemanticError](err); ok {
		return fmt.Errorf("%s:%d: %q has the wrong type or form", name, line(semantic.ByteOffset), semantic.JSONPointer)
	}
	return err
}
