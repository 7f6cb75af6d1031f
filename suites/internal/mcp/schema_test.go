package mcp

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/assay/assay/suites/internal/mcpwire"
)

func TestCheckSchemaKnowsTheFormsOfEachDraft(t *testing.T) {
	for text, want := range map[string]string{
		`{"items":[true],"dependencies":{"a":["b"],"c":{}},"pattern":"(?=a)","x-own":1}`:            "<nil>",
		`{"$schema":"http://json-schema.org/draft-04/schema#","minimum":1,"exclusiveMinimum":true}`: "<nil>",
		`{"not":{"$ref":"#/$defs/a%20b"},"$defs":{"a b":{"$ref":"https://a.invalid/b#/c"}}}`:        "<nil>",
		`{"not":{"$id":"inner","$ref":"#/definitions/a","definitions":{"a":true}}}`:                 "<nil>",
		`{"properties":{"a":{"$id":"#/properties/a"},"b":{"$ref":"other.json#name"}}}`:              "<nil>",
		`{"$schema":"https://json-schema.org/draft/2020-12/schema","items":[true]}`:                 "/items is malformed: got array",
		`{"$schema":"https://a.invalid/dialect","type":"float"}`:                                    "/type is malformed",
		`{"exclusiveMinimum":true}`:                                   "/exclusiveMinimum is malformed: got boolean, want number",
		`{"properties":{"a":"string"}}`:                               "/properties/a is malformed: got string",
		`{"properties":{"a":{"type":"float"}}}`:                       "/properties/a/type is malformed: value must be one of",
		`{"properties":{"a":{"required":true}}}`:                      "/properties/a/required is malformed: got boolean, want array",
		`{"required":["a","a"]}`:                                      "/required is malformed: items at 0 and 1 are equal",
		`{"not":{"$ref":"#/$defs/a"},"$defs":{"a":{"type":"float"}}}`: "/$defs/a/type is malformed",
		`{"not":{"$ref":"#/$defs/a"}}`:                                "the $ref to #/$defs/a points at nothing",
		`{"not":{"$ref":"#a"}}`:                                       "the $ref to #a points at nothing",
	} {
		var document any
		if err := json.Unmarshal([]byte(text), &document); err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(checkSchema(document, mcpwire.June2025)); !strings.HasPrefix(got, want) {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestASchemaThatNamesNoDraftIsOf2020SinceNovember2025(t *testing.T) {
	tuple := map[string]any{"items": []any{true}}
	if checkSchema(tuple, mcpwire.November2025) == nil {
		t.Error("a tuple of draft 7 passed")
	}
	tuple["$schema"] = "http://json-schema.org/draft-07/schema#"
	if err := checkSchema(tuple, mcpwire.July2026); err != nil {
		t.Error(err)
	}
}
