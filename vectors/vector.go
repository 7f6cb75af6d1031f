package vectors

import (
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// A Vector is an input, with the verdict that every validator must reach on it.
type Vector struct {
	// ID is unique in its group.
	ID string
	// Kind is KindFrame or a body's name.
	Kind  string
	Valid bool
	// Rule is the one rule that an invalid vector breaks, as in Violation.
	Rule string
	// Layer says what finds that: "json" (strict JSON), "schema" (standard JSON Schema) or "bytes" (x-maxBytes).
	Layer string
	Bytes []byte
}

type storedVector struct {
	ID     string         `json:"id"`
	Valid  *bool          `json:"valid"`
	Rule   string         `json:"rule"`
	Layer  string         `json:"layer"`
	JSON   jsontext.Value `json:"json"`
	Text   *string        `json:"text"`
	Base64 *[]byte        `json:"base64"`
}

// Vectors reads the vectors of a group.
func (p *Pack) Vectors(group string) ([]Vector, error) {
	at := slices.IndexFunc(p.Index.Groups, func(g Group) bool { return g.Name == group })
	if at < 0 {
		return nil, fmt.Errorf("the pack has no group %q", group)
	}
	name := p.Index.Groups[at].File
	file := struct {
		Format  int            `json:"format"`
		Vectors []storedVector `json:"vectors"`
	}{Format: packFormat}
	if err := readJSON(p.files, name, &file); err != nil {
		return nil, err
	}
	if file.Format != packFormat {
		return nil, fmt.Errorf("%s: /format is %d, and this assay reads format %d", name, file.Format, packFormat)
	}
	if len(file.Vectors) == 0 {
		return nil, fmt.Errorf("%s: /vectors must list at least one vector", name)
	}
	vectors, seen := make([]Vector, len(file.Vectors)), map[string]bool{}
	for i, stored := range file.Vectors {
		vector, err := stored.vector(p.Index.Groups[at].Kind)
		if err != nil {
			return nil, fmt.Errorf("%s: /vectors/%d %w", name, i, err)
		}
		if seen[vector.ID] {
			return nil, fmt.Errorf("%s: /vectors/%d repeats the id %q", name, i, vector.ID)
		}
		vectors[i], seen[vector.ID] = vector, true
	}
	return vectors, nil
}

func (s storedVector) vector(kind string) (Vector, error) {
	var inputs [][]byte
	if s.JSON != nil {
		// Without its white space, so that reformatting a file changes no vector.
		if err := s.JSON.Compact(); err != nil {
			return Vector{}, fmt.Errorf("has a bad json: %w", err)
		}
		inputs = append(inputs, s.JSON)
	}
	if s.Text != nil {
		inputs = append(inputs, []byte(*s.Text))
	}
	if s.Base64 != nil {
		inputs = append(inputs, *s.Base64)
	}
	switch {
	case s.ID == "":
		return Vector{}, errors.New("needs an id")
	case s.Valid == nil:
		return Vector{}, errors.New("needs valid, as true or false")
	case len(inputs) != 1:
		return Vector{}, errors.New("needs exactly one of json, text and base64")
	case !slices.Contains([]string{"", "json", "schema", "bytes"}, s.Layer):
		return Vector{}, errors.New("has a layer other than json, schema and bytes")
	}
	return Vector{ID: s.ID, Kind: kind, Valid: *s.Valid, Rule: s.Rule, Layer: s.Layer, Bytes: inputs[0]}, nil
}
