package vectors

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"net/url"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"golang.org/x/text/message"
)

// packURL is where a pack's files seem to be. It has a folder, so that a $ref that climbs out of the pack shows.
const packURL = "pack:///files/"

type lazySchema func() (*jsonschema.Schema, error)

// A schemaSet compiles the schemas of one pack. It is the compiler's only way to a document.
type schemaSet struct {
	files fs.FS
	// fields holds every key of the documents that were read.
	fields sync.Map

	mu       sync.Mutex
	compiler *jsonschema.Compiler
}

func newSchemaSet(files fs.FS) *schemaSet {
	s := &schemaSet{files: files, compiler: jsonschema.NewCompiler()}
	s.compiler.DefaultDraft(jsonschema.Draft2020)
	s.compiler.UseLoader(s)
	s.compiler.UseRegexpEngine(compilePattern)
	s.compiler.RegisterVocabulary(&jsonschema.Vocabulary{URL: "urn:assay:max-bytes", Compile: compileMaxBytes})
	s.compiler.AssertVocabs()
	return s
}

func (s *schemaSet) lazy(file string) lazySchema {
	return sync.OnceValues(func() (*jsonschema.Schema, error) {
		s.mu.Lock()
		defer s.mu.Unlock()
		schema, err := s.compiler.Compile(packURL + (&url.URL{Path: file}).EscapedPath())
		if err != nil {
			return nil, compileError(file, err)
		}
		return schema, nil
	})
}

func compileError(file string, err error) error {
	if load, ok := errors.AsType[*jsonschema.LoadURLError](err); ok {
		err = load.Err
	} else if invalid, ok := errors.AsType[*jsonschema.SchemaValidationError](err); ok {
		if cause, ok := errors.AsType[*jsonschema.ValidationError](invalid.Err); ok {
			for len(cause.Causes) > 0 {
				cause = cause.Causes[0]
			}
			err = fmt.Errorf("%s: not a schema: %w", strings.TrimSuffix(invalid.URL, "#"), cause)
		}
	}
	text := strings.ReplaceAll(err.Error(), packURL, "")
	if !strings.HasPrefix(text, file+":") {
		text = file + ": " + text
	}
	return errors.New(text)
}

// Load implements jsonschema.URLLoader.
func (s *schemaSet) Load(address string) (any, error) {
	name, inside := strings.CutPrefix(address, packURL)
	if !inside {
		if name, inside = s.fileWithID(address); !inside {
			return nil, fmt.Errorf("%q is outside the pack, and a schema may refer only to files inside", strings.TrimPrefix(address, "pack:///"))
		}
	} else if unescaped, err := url.PathUnescape(name); err == nil {
		name = unescaped
	}
	var document any
	if err := readJSON(s.files, name, &document); err != nil {
		return nil, err
	}
	s.learnFields(document)
	return document, nil
}

// fileWithID finds the schema that calls itself by an address. Under an absolute $id, even a relative $ref has one.
func (s *schemaSet) fileWithID(address string) (file string, found bool) {
	// A file that cannot be read is not the one.
	_ = fs.WalkDir(s.files, ".", func(name string, _ fs.DirEntry, _ error) error {
		var head struct {
			ID string `json:"$id"`
		}
		if readJSON(s.files, name, &head) == nil && strings.TrimSuffix(head.ID, "#") == address {
			file, found = name, true
			return fs.SkipAll
		}
		return nil
	})
	return file, found
}

func (s *schemaSet) learnFields(document any) {
	switch node := document.(type) {
	case map[string]any:
		for key, child := range node {
			s.fields.LoadOrStore(key, nil)
			s.learnFields(child)
		}
	case []any:
		for _, child := range node {
			s.learnFields(child)
		}
	}
}

func (s *schemaSet) names(field string) bool {
	_, ok := s.fields.Load(field)
	return ok
}

const maxBytesKeyword = "x-maxBytes"

// maxBytes limits a string's length in UTF-8, which standard JSON Schema cannot. It is its own error.
type maxBytes int

func compileMaxBytes(_ *jsonschema.CompilerContext, schema map[string]any) (jsonschema.SchemaExt, error) {
	value, present := schema[maxBytesKeyword]
	if !present {
		return nil, nil
	}
	limit, ok := value.(float64)
	if !ok || limit < 0 || limit > largestLimit || limit != math.Trunc(limit) {
		return nil, fmt.Errorf("%s must be a whole number from 0 to %d", maxBytesKeyword, largestLimit)
	}
	return maxBytes(limit), nil
}

func (m maxBytes) Validate(ctx *jsonschema.ValidatorContext, value any) {
	if text, ok := value.(string); ok && len(text) > int(m) {
		ctx.AddError(m)
	}
}

func (maxBytes) KeywordPath() []string { return []string{maxBytesKeyword} }

func (m maxBytes) LocalizedString(*message.Printer) string {
	return fmt.Sprintf("must be at most %d bytes in UTF-8", int(m))
}
