package schema

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

func TestWellFormedKnowsTheFormsOfEachDraft(t *testing.T) {
	for text, want := range map[string]string{
		`{"items":[true],"dependencies":{"a":["b"],"c":{}},"pattern":"(?=a)","x-own":1}`:  "<nil>",
		`{"$schema":"http://json-schema.org/draft-04/schema#","exclusiveMinimum":true}`:   "<nil>",
		`{"not":{"$ref":"#/$defs/a%20b"},"$defs":{"a b":{"$ref":"https://a.invalid/b"}}}`: "<nil>",
		`{"not":{"$id":"inner","$ref":"#/definitions/a","definitions":{"a":true}}}`:       "<nil>",
		`{"$schema":"https://json-schema.org/draft/2020-12/schema","items":[true]}`:       "/items must be a schema",
		`{"exclusiveMinimum":true}`:              "/exclusiveMinimum must be a number",
		`{"properties":{"a":"string"}}`:          "/properties/a must be a schema",
		`{"properties":{"a":{"type":"float"}}}`:  "/properties/a/type must be one or more of",
		`{"properties":{"a":{"required":true}}}`: "/properties/a/required must be an array",
		`{"required":["a","a"]}`:                 "/required must be an array of different",
		`{"not":{"$ref":"#/$defs/a"}}`:           "/not/$ref points at nothing",
	} {
		var document any
		if err := json.Unmarshal([]byte(text), &document); err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(WellFormed(document)); !strings.HasPrefix(got, want) {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}
