package vectors

import (
	"fmt"
	"io/fs"
	"reflect"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/go-json-experiment/json"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/assay/assay/internal/schema"
	"github.com/assay/assay/internal/strictjson"
)

func failures(ours *schema.Schema, value any) (all []*Violation) {
	tree, _ := strictjson.From(value)
	if ours.Valid(&tree) {
		return nil
	}
	for _, failure := range ours.Failures(&tree) {
		all = append(all, broken(failure.Keyword, failure.Pointer, failure.What))
	}
	return inOrder(append([]*Violation{}, all...))
}

func agree(t *testing.T, ours *schema.Schema, library *oracle, theirs *jsonschema.Schema, value any) (valid bool) {
	t.Helper()
	got, want := failures(ours, value), library.violations(theirs, value)
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%.200s: we find %v, and the library %v", fmt.Sprint(value), got, want)
	}
	return got == nil
}

func TestEveryVectorGetsTheViolationsThatTheLibraryFinds(t *testing.T) {
	set, library := newSchemaSet(Builtin().FS()), newOracle(Builtin().FS())
	for _, trial := range trials(t) {
		ours, err := set.Compile(trial.schema)
		must(t, err)
		for _, value := range trial.values {
			agree(t, ours, library, library.compiled(t, trial.schema), value)
		}
	}
}

// keywordCases have a schema, a value that it takes and one that it refuses.
var keywordCases = [][3]string{
	{`{"type":["string","null"]}`, `null`, `1`},
	{`{"type":"integer"}`, `2.0`, `2.5`},
	{`{"type":["boolean","array","number"]}`, `true`, `{}`},
	{`{"const":{"a":[1,0],"b":null}}`, `{"b":null,"a":[1.0,-0]}`, `{"a":[0,1],"b":null}`},
	{`{"const":null}`, `null`, `false`},
	{`{"enum":[1,"true",[]]}`, `[]`, `true`},
	{`{"minimum":0.5,"maximum":2}`, `0.5`, `0.25`},
	{`{"exclusiveMinimum":1}`, `1.5`, `1`},
	{`{"exclusiveMaximum":1}`, `"9"`, `1`},
	{`{"multipleOf":0.1}`, `0.3`, `0.35`},
	{`{"multipleOf":3}`, `-9`, `10`},
	{`{"minLength":2,"maxLength":2}`, `"😀😀"`, `"😀"`},
	{`{"x-maxBytes":3,"format":"email"}`, `"€"`, `"€a"`},
	{`{"pattern":"b+"}`, `"abc"`, `"ac"`},
	{`{"minItems":1,"maxItems":2}`, `[1]`, `[1,2,3]`},
	{`{"uniqueItems":true}`, `[1,"1",[1],{"a":1},{"b":1},true,"true"]`, `[{"a":1,"b":2},{"b":2,"a":1}]`},
	{`{"uniqueItems":true}`, numbers(100) + `,"7"]`, numbers(100) + `,7.0]`},
	{`{"prefixItems":[{"type":"string"}],"items":{"type":"number"}}`, `["a",1]`, `[1,"a"]`},
	{`{"prefixItems":[true],"items":false}`, `[1]`, `[1,2]`},
	{`{"contains":{"const":1}}`, `[2,1]`, `[]`},
	{`{"contains":{"const":1},"minContains":2}`, `[1,2,1]`, `[1,2]`},
	{`{"contains":{"const":1},"minContains":0,"maxContains":1}`, `[]`, `[1,1]`},
	{`{"minProperties":1,"maxProperties":1}`, `{"a":1}`, `{}`},
	{`{"required":["a","b"]}`, `[]`, `{"a":null}`},
	{`{"properties":{"a/b~":false}}`, `{"a":1}`, `{"a/b~":1}`},
	{`{"properties":{"a":{"minimum":1}},"patternProperties":{"^a":{"maximum":2}},"additionalProperties":false}`, `{"a":1,"ab":0}`, `{"a":3,"b":1,"c":1}`},
	{`{"additionalProperties":{"type":"null"}}`, `{"a":null}`, `{"a":1}`},
	{`{"propertyNames":{"maxLength":1}}`, `{"a":1}`, `{"ab":1}`},
	{`{"dependentRequired":{"a":["b"]}}`, `{"b":1}`, `{"a":1}`},
	{`{"dependentSchemas":{"a":{"required":["b"]}}}`, `{"a":1,"b":1}`, `{"a":1}`},
	{`{"allOf":[{"minimum":1},{"multipleOf":2}]}`, `2`, `-1`},
	{`{"anyOf":[{"minimum":1},{"multipleOf":2}]}`, `2`, `-1`},
	{`{"oneOf":[{"minimum":1},{"multipleOf":2}]}`, `3`, `2`},
	{`{"not":{"type":"string"}}`, `1`, `""`},
	{`{"if":{"minimum":1},"then":{"const":2},"else":{"const":0}}`, `0`, `1`},
	{`{"anyOf":[{"properties":{"a":true}},{"properties":{"b":{"const":1}}}],"unevaluatedProperties":false}`, `{"a":1,"b":1}`, `{"a":1,"b":2}`},
	{`{"if":{"properties":{"a":{"const":1}}},"not":{"not":{"properties":{"b":true}}},"unevaluatedProperties":false}`, `{"a":1}`, `{"b":1}`},
	{`{"properties":{"a":true},"allOf":[{"unevaluatedProperties":false}]}`, `{}`, `{"a":1}`},
	{`{"prefixItems":[true],"contains":{"const":2},"unevaluatedItems":{"const":3}}`, `[1,2,3]`, `[1,2,4]`},
	{`{"$ref":"#/$defs/a%20b~1c","maximum":2,"$defs":{"a b/c":{"minimum":1}}}`, `1`, `0`},
	{`{"$ref":"#here","definitions":{"a":{"$anchor":"here","minimum":1}}}`, `1`, `0`},
	{`{"$ref":"#/components/0","components":[{"minimum":1}]}`, `1`, `0`},
	{`{"$id":"https://a.invalid/x/y","$ref":"z","$defs":{"z":{"$id":"z","$ref":"#/$defs/z","$defs":{"z":{"minimum":1}}}}}`, `1`, `0`},
	{`{"$id":"urn:a:b","$ref":"#/$defs/z","$defs":{"z":{"minimum":1}}}`, `1`, `0`},
	{`{"type":"array","items":{"$ref":"#"}}`, `[[[]]]`, `[[[1]]]`},
}

// numbers starts an array of different numbers.
func numbers(n int) string {
	list := "[0"
	for i := 1; i < n; i++ {
		list += fmt.Sprint(",", i)
	}
	return list
}

func oneFile(text string) fs.FS { return fstest.MapFS{"s.json": {Data: []byte(text)}} }

func TestEveryKeywordMeansWhatItDoesInTheLibrary(t *testing.T) {
	for _, c := range keywordCases {
		ours, err := newSchemaSet(oneFile(c[0])).Compile("s.json")
		must(t, err)
		library := newOracle(oneFile(c[0]))
		theirs := library.compiled(t, "s.json")
		for _, other := range keywordCases {
			for i, text := range other[1:] {
				var value any
				must(t, json.Unmarshal([]byte(text), &value))
				if valid := agree(t, ours, library, theirs, value); other == c && valid != (i == 0) {
					t.Errorf("%s on %s: valid is %v", c[0], text, valid)
				}
			}
		}
	}
}

func TestASchemaThatCannotBeKeptIsRefusedByNameAndPlace(t *testing.T) {
	chain := func(n int, link string) string {
		text := `{"$defs":{`
		for i := range n {
			text += fmt.Sprintf(`"%d":%s,`, i, strings.ReplaceAll(link, "NEXT", fmt.Sprintf(`{"$ref":"#/$defs/%d"}`, i+1)))
		}
		return text + fmt.Sprintf(`"%d":true}}`, n)
	}
	for _, c := range [][2]string{
		{`[]`, "the document must be a schema"},
		{`{"$schema":"http://json-schema.org/draft-07/schema#","items":[true]}`, `/$schema is "http://json-schema.org/draft-07/schema#"`},
		{`{"items":[true]}`, "/items must be a schema"},
		{`{"not":{"$dynamicRef":"#a"}}`, "/not/$dynamicRef is a keyword that assay does not implement"},
		{`{"dependencies":{"a":["b"]}}`, "/dependencies is a keyword"},
		{`{"additionalItems":false}`, "/additionalItems is a keyword"},
		{`{"$defs":{"unused":{"maxLength":"5"}}}`, "/$defs/unused/maxLength must be a whole number"},
		{`{"exclusiveMinimum":true}`, "/exclusiveMinimum must be a number"},
		{`{"multipleOf":0}`, "/multipleOf must be a number above 0"},
		{`{"required":true}`, "/required must be an array"},
		{`{"anyOf":[]}`, "/anyOf must be an array of at least one"},
		{`{"patternProperties":{"(":true}}`, "/patternProperties/( must be a pattern"},
		{`{"$ref":"#/$defs/a"}`, "/$ref cannot be followed: s.json has no #/$defs/a"},
		{`{"$defs":{"a":{"$anchor":"x"},"b":{"$anchor":"x"}}}`, "/$defs/b/$anchor is also that of s.json#/$defs/a"},
		{`{"$ref":"#"}`, "cycle of $ref"},
		{`{"anyOf":[true,{"not":{"$ref":"#"}}]}`, "cycle of $ref"},
		{chain(1000, "NEXT"), "too many schemas"},
		{chain(25, `{"allOf":[NEXT,NEXT]}`), "too many schemas"},
		{strings.Repeat(`{"not":`, 5000) + "true" + strings.Repeat("}", 5000), "deeper than the limit of 100"},
	} {
		_, err := newSchemaSet(oneFile(c[0])).Compile("s.json")
		wantError(t, err, "s.json: ")
		wantError(t, err, c[1])
	}
}

func TestCheckingAValidVectorAllocatesNothing(t *testing.T) {
	var parser strictjson.Parser
	for _, group := range []string{"frame.job-event", "frame.job-assign", "frame.webhook-ack", "frame.content-response"} {
		for _, v := range mustVectors(t, Builtin(), group) {
			tree, _ := parser.Parse(string(v.Bytes), strictjson.Limits{Bytes: 1 << 20, Depth: 5})
			if v.ID == "typical" && testing.AllocsPerRun(10, func() { _ = Builtin().Check(v.Kind, tree) }) > 0 {
				t.Errorf("%s allocates", group)
			}
		}
	}
}

func FuzzSchema(f *testing.F) {
	for _, c := range keywordCases {
		f.Add(c[0], c[1])
		f.Add(c[0], c[2])
	}
	f.Fuzz(func(t *testing.T, schemaText, valueText string) {
		var value any
		ours, err := newSchemaSet(oneFile(schemaText)).Compile("s.json")
		if err != nil || json.Unmarshal([]byte(valueText), &value) != nil {
			return
		}
		library := newOracle(oneFile(schemaText))
		theirs, err := library.compiler.Compile(oracleRoot + "s.json")
		if err != nil {
			// The library is stricter on the spelling of addresses and anchors.
			if !strings.Contains(schemaText, "$") {
				t.Fatalf("only the library refuses the schema: %v", err)
			}
			return
		}
		if got, want := failures(ours, value), theirs.Validate(value); (got == nil) != (want == nil) || got != nil && len(got) == 0 {
			t.Fatalf("we find %v, and the library %v", got, want)
		}
	})
}
