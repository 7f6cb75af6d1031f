// Package author writes the built-in pack, apart from its traces. Each field is declared once, with its
// constraints and the examples that try them. An example states its own verdict: no validator is asked.
package author

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/assay/assay/vectors/wire"
)

const commonFile = "common.schema.json"

var (
	control = []any{wire.Control}
	agent   = []any{wire.Agent}
	both    = []any{wire.Control, wire.Agent}
)

type frame struct {
	name, capability, origin, description string
	from                                  []any
	workspace                             bool
	payload                               shape
	// wholeEnvelope tries the envelope's fields in full. One frame with a workspace and one without do.
	wholeEnvelope bool
}

type body struct {
	name, capability, description string
	shape
}

type group struct {
	name, kind, file, description string
	examples                      []example
}

// Files returns the content of the pack's files, by path.
func Files() map[string]string {
	files := map[string]string{}
	var frameRows, bodyRows, groupRows []any
	var groups []group
	defs := obj{}
	// describe writes a schema, and returns its row of the index.
	describe := func(row obj, name, capability, origin, description string, s shape) obj {
		path := "schemas/" + schemaFile(name)
		files[path] = schemaDocument(name, description, slices.Concat(of("x-origin", origin), s.schema))
		for _, def := range s.defs {
			defs = defs.with(def.key, def.value)
		}
		row = row.with("since", since(capability))
		if capability != "" {
			row = row.with("capability", capability)
		}
		return row.with("schema", path, "origin", origin, "description", description)
	}
	for i, f := range slices.Concat(sessionFrames(), jobFrames(), consentFrames(), webhookFrames(), contentFrames()) {
		s := f.envelope(i + 1)
		frameRows = append(frameRows, describe(of("type", f.name, "from", f.from, "workspace", f.workspace), f.name, f.capability, f.origin, f.description, s))
		groups = append(groups, group{"frame." + kebab(f.name), "frame", f.name, "The frame " + f.name + " keeps to its schema.", s.withTypical()})
	}
	for _, b := range bodies() {
		bodyRows = append(bodyRows, describe(of("name", b.name), b.name+".body", b.capability, attested, b.description, b.shape))
		groups = append(groups, group{"body." + kebab(b.name), b.name, b.name + ".body", "The body " + b.name + " keeps to its schema.", b.withTypical()})
	}
	for _, g := range slices.Concat(groups, strictGroups(), boundGroups()) {
		path := "vectors/" + g.file + ".vectors.json"
		files[path] = g.document()
		groupRows = append(groupRows, of("name", g.name, "kind", g.kind, "file", path, "description", g.description))
	}
	files["schemas/"+commonFile] = schemaDocument("common", "Definitions that the other schemas share.", of("$defs", defs))
	files["index.json"] = pretty(indexHead().with("frames", frameRows, "bodies", bodyRows, "groups", groupRows), "") + "\n"
	return files
}

func indexHead() obj {
	values, notes := obj{}, obj{}
	for _, l := range limits {
		values, notes = values.with(l.key, l.value), notes.with(l.key, of("origin", l.origin, "description", l.description))
	}
	var rows []any
	for _, c := range capabilities {
		rows = append(rows, of("name", c.name, "since", c.since, "origin", ours, "description", c.description))
	}
	return of("format", 1, "revision", "2.3", "limits", values, "limitNotes", notes, "capabilities", rows)
}

func schemaFile(name string) string { return name + ".schema.json" }

func schemaDocument(title, description string, schema obj) string {
	head := of("$schema", "https://json-schema.org/draft/2020-12/schema", "title", title, "description", description)
	return pretty(slices.Concat(head, schema), "") + "\n"
}

func (f frame) envelope(position int) shape {
	name := shape{schema: of("const", f.name), sample: f.name}.bad("const", "number", 1, "inherited-name", "constructor", "upper-case", strings.ToUpper(f.name))
	fields := []field{
		must("seq", attested, atLeast(1, position).shared("seq", "A position, from 1."), "The message's position among its sender's on this connection."),
		must("type", attested, name, "The frame."),
		must("tenantId", attested, uuid(tenant), "The agent's tenant."),
	}
	if f.workspace {
		fields = append(fields, must("workspaceId", attested, workspaceID(), "The workspace that the frame is about."))
	}
	if !f.wholeEnvelope {
		for i := range fields {
			fields[i].shape = fields[i].brief()
		}
	}
	// Ids leave out the payload's name, except for examples about the payload as a whole.
	payload := f.payload
	payload.examples = slices.Clone(payload.examples)
	for i, e := range payload.examples {
		if e.keyword != "" && e.at == "" {
			payload.examples[i].id = "payload-" + e.id
		}
	}
	s := object(append(fields, must("payload", attested, payload, "What the frame says.").labeled(""))...)
	if !f.workspace {
		s = s.bad("additionalProperties", "with-workspace-id", s.base().with("workspaceId", "ws-1"))
	}
	return s
}

func (s shape) withTypical() []example {
	return slices.Concat([]example{{id: "typical", value: s.sample}}, s.examples)
}

// document writes one vector a line, the valid ones first. It drops an example that repeats an earlier one.
func (g group) document() string {
	var valid, invalid []string
	seen := map[string]bool{}
	for _, e := range g.examples {
		form, input := e.input()
		key := e.keyword + compact(input)
		if seen[key] {
			continue
		}
		seen[key] = true
		vector := of("id", e.id, "valid", e.keyword == "")
		if e.keyword == "" {
			valid = append(valid, compact(vector.with(form, input)))
			continue
		}
		rule, layer := e.rule()
		invalid = append(invalid, compact(vector.with("rule", rule, "layer", layer, form, input)))
	}
	return "{\"format\":1,\"vectors\":[\n" + strings.Join(slices.Concat(valid, invalid), ",\n") + "\n]}\n"
}

func (e example) input() (form string, value any) {
	text, ok := e.value.(exact)
	switch {
	case !ok:
		return "json", e.value
	case utf8.ValidString(string(text)):
		return "text", text
	}
	return "base64", []byte(text)
}

func (e example) rule() (rule, layer string) {
	if strings.HasPrefix(e.keyword, "json.") {
		return e.keyword, "json"
	}
	rule = e.keyword + "@" + cmp.Or(e.at, "/")
	if e.keyword == "x-maxBytes" {
		return rule, "bytes"
	}
	return rule, "schema"
}
