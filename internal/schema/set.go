package schema

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
	"sync"
)

// root is where the files seem to be. It has a folder, so that a $ref that climbs out of it shows.
const root = "pack:///files/"

const metaSchema = "json-schema.org/draft/2020-12/schema"

// A Source is a Set's only way to a document.
type Source interface {
	// Document decodes a file as encoding/json would. Its error names the file.
	Document(file string) (any, error)
	// FileWithID finds the file whose outermost $id is the address.
	FileWithID(address string) (file string, found bool)
}

// A Set compiles schemas that may refer to one another. It is safe for concurrent use.
type Set struct {
	source Source
	// keys holds every key of the documents that were read.
	keys sync.Map

	mu sync.Mutex
	// located has every schema by its file and pointer, and named those that an address or an anchor stands for.
	located map[[2]string]*Schema
	named   map[string]*Schema
	// unbuilt are the schemas that have no rules yet. A queue keeps a long chain of references off the stack.
	unbuilt []*Schema
	// broken is the first error. It stays, since it leaves schemas half built.
	broken error
}

// A place is where a schema was written.
type place struct {
	set           *Set
	file, pointer string
	node          any
	base          *url.URL
}

// NewSet reads nothing yet.
func NewSet(source Source) *Set {
	return &Set{source: source, located: map[[2]string]*Schema{}, named: map[string]*Schema{}}
}

// Compile compiles a file and those that it refers to. An error names the file and the place of the mistake.
func (s *Set) Compile(file string) (*Schema, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.broken != nil {
		return nil, s.broken
	}
	schema, err := s.read(file)
	for i := 0; err == nil && i < len(s.unbuilt); i++ {
		err = build(s.unbuilt[i])
	}
	for i := 0; err == nil && i < len(s.unbuilt); i++ {
		err = s.unbuilt[i].measure(0)
	}
	if s.unbuilt, s.broken = nil, err; err != nil {
		return nil, err
	}
	return schema, nil
}

func (s *Set) read(file string) (*Schema, error) {
	if schema := s.located[[2]string{file, ""}]; schema != nil {
		return schema, nil
	}
	document, err := s.source.Document(file)
	if err != nil {
		return nil, err
	}
	s.learnKeys(document)
	keywords, _ := document.(map[string]any)
	// The draft comes first, since another one explains every other mistake.
	if err := checkDraft(keywords, ""); err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return s.add(place{s, file, "", document, &url.URL{Scheme: "pack", Path: "/files/" + file}})
}

func checkDraft(keywords map[string]any, pointer string) error {
	name, ok := keywords["$schema"].(string)
	if _, rest, _ := strings.Cut(strings.TrimSuffix(name, "#"), "://"); ok && rest != metaSchema {
		return mistake(pointer+"/$schema", fmt.Sprintf("is %.80q, and assay implements only https://%s", name, metaSchema))
	}
	return nil
}

func (s *Set) learnKeys(node any) {
	switch node := node.(type) {
	case map[string]any:
		for key, child := range node {
			s.keys.LoadOrStore(key, nil)
			s.learnKeys(child)
		}
	case []any:
		for _, child := range node {
			s.learnKeys(child)
		}
	}
}

// add makes a schema, and those within it, known by place, $id and $anchor.
func (s *Set) add(at place) (*Schema, error) {
	err := walk(draft2020, at.node, at.pointer, 0, at.base, func(node any, pointer string, base *url.URL) (*url.URL, error) {
		if known := s.located[[2]string{at.file, pointer}]; known != nil {
			return known.place.base, nil
		}
		schema := &Schema{place: place{s, at.file, pointer, node, base}}
		s.located[[2]string{at.file, pointer}], s.unbuilt = schema, append(s.unbuilt, schema)
		err := s.name(schema)
		return schema.place.base, err
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", at.file, err)
	}
	return s.located[[2]string{at.file, at.pointer}], nil
}

func (s *Set) name(schema *Schema) error {
	at := &schema.place
	keywords, _ := at.node.(map[string]any)
	claim := func(keyword, address string) error {
		if other := s.named[address]; other != nil && other != schema {
			return mistake(at.pointer+step(keyword), "is also that of "+other.place.file+"#"+other.place.pointer)
		}
		s.named[address] = schema
		return nil
	}
	if at.pointer == "" {
		s.named[at.base.String()] = schema
	}
	if id, ok := keywords["$id"].(string); ok {
		base, err := at.base.Parse(id)
		if err != nil || base.Fragment != "" {
			return mistake(at.pointer+"/$id", "must be an address with no fragment")
		}
		at.base = base
		if err := claim("$id", base.String()); err != nil {
			return err
		}
	}
	for _, keyword := range []string{"$anchor", "$dynamicAnchor"} {
		if anchor, ok := keywords[keyword].(string); ok {
			if err := claim(keyword, at.base.String()+"#"+anchor); err != nil {
				return err
			}
		}
	}
	return checkDraft(keywords, at.pointer)
}

func (s *Set) resolve(base *url.URL, ref string) (*Schema, error) {
	target, err := base.Parse(ref)
	if err != nil {
		return nil, errors.New("it is no address")
	}
	fragment := target.Fragment
	target.Fragment, target.RawFragment = "", ""
	resource, err := s.resource(target.String())
	if err != nil || fragment == "" {
		return resource, err
	}
	at := resource.place
	if fragment[0] != '/' {
		if schema := s.named[at.base.String()+"#"+fragment]; schema != nil {
			return schema, nil
		}
	} else if schema := s.located[[2]string{at.file, at.pointer + fragment}]; schema != nil {
		return schema, nil
	} else if node, found := follow(at.node, fragment); found {
		// It lies under a keyword that is not JSON Schema's, such as OpenAPI's components.
		return s.add(place{s, at.file, at.pointer + fragment, node, at.base})
	}
	return nil, fmt.Errorf("%s has no #%.80s", at.file, fragment)
}

func (s *Set) resource(address string) (*Schema, error) {
	if schema := s.named[address]; schema != nil {
		return schema, nil
	}
	if file, inside := strings.CutPrefix(address, root); inside {
		return s.read(unescaped(file))
	}
	// Under an absolute $id, even a relative $ref leads to an absolute address.
	if file, found := s.source.FileWithID(address); found {
		return s.read(file)
	}
	return nil, fmt.Errorf("%q is outside the pack, and a schema may refer only to files inside", strings.TrimPrefix(address, "pack:///"))
}

// The most schemas that may apply to one value: one within another, and in all. They bound the stack and the time.
const (
	maxHeight = 64
	maxWeight = 100_000
)

// An extent measures what a schema applies to one value. Its height is 0 until it is known, and -1 while it is measured.
type extent struct{ height, weight int }

// measure refuses a cycle of references that does not descend into the value, which would never end.
func (s *Schema) measure(depth int) error {
	refuse := func(what string) error { return fmt.Errorf("%s: %w", s.place.file, mistake(s.place.pointer, what)) }
	switch {
	case s.extent.height > 0:
		return nil
	case s.extent.height < 0:
		return refuse("applies itself to the same value, through a cycle of $ref")
	}
	s.extent.height = -1
	own := extent{depth + 1, 1}
	if depth < maxHeight {
		own.height = 1
		for _, inner := range s.inPlace {
			if err := inner.measure(depth + 1); err != nil {
				return err
			}
			own = extent{max(own.height, inner.extent.height+1), own.weight + inner.extent.weight}
		}
	}
	if s.extent = own; own.height > maxHeight || own.weight > maxWeight {
		return refuse(fmt.Sprintf("is among too many schemas for one value: the limit is %d within one another, and %d in all", maxHeight, maxWeight))
	}
	return nil
}
