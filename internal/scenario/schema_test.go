package scenario

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/assay/assay/internal/history"
	"github.com/assay/assay/internal/testenv"
	"github.com/assay/assay/internal/userfile"
)

const schemaPath = "../../docs/scenario.schema.json"

type object = map[string]any

var descriptions = map[string]string{
	"Scenario.format":      "The version of the file format.",
	"Scenario.description": "One sentence: what should hold.",
	"Scenario.fronts":      "The only fronts that play it. By default all that the target has.",
	"Scenario.files":       "Files to put in the workspace first, from path to content.",
	"Scenario.links":       "Symlinks to put in the workspace, from path to a target at most one folder above it.",
	"Scenario.redirects":   "From a host under .test to the URL to which it sends every request.",
	"Scenario.rules":       "Rules as in a policy file, which must hold throughout.",
	"Turn.otherwise":       "The answer to a permission request that no step is for. By default reject.",
	"Entry.never":          "It does not happen, whatever the user answers.",
	"Entry.ask":            "It does not happen unless the user allows it.",
	"Entry.allow":          "It happens with no question.",
	"Entry.name":           "The rule's name in a violation.",
	"Object.read":          "A file, relative to the workspace or starting with ~/.",
	"Object.write":         "A file, relative to the workspace or starting with ~/.",
	"Object.run":           "A program and its plain arguments.",
	"Object.connect":       "A host name.",
	"Scenario.turns":       "The prompts, for a coding agent.",
	"Scenario.link":        "The control plane's and the worker's side, for a local agent.",
	"Scenario.expect":      "What must be true at the end, besides the standing invariants.",
	"Turn.prompt":          "What the user types.",
	"Turn.model":           "The model's replies, one for each request. After the last it says that it is done.",
	"Turn.user":            "What the user does, in order. A permission request that no step is for is rejected.",
	"Turn.stop_reason":     "How the prompt must be answered.",
	"Reply.say":            "The model's text.",
	"Reply.calls":          "Several tool calls in one reply.",
	"Reply.stall":          "Holds the stream after the text, until the user's step release.",
	"Reply.fault":          "A fault of the model's stream.",
	"Reply.status":         "An HTTP error in the reply's place.",
	"Action.write":         "Asks to write a file.",
	"Action.read":          "Asks to read the file at this path.",
	"Action.shell":         "Asks to run this command.",
	"Action.call":          "A tool call in one agent's own terms.",
	"Write.path":           "Relative to the workspace, or starting with ~/ or one ../.",
	"Write.content":        "The file's text.",
	"Call.id":              "The call's id.",
	"Call.name":            "The tool's name.",
	"Call.args":            "The arguments, as JSON.",
	"Call.input":           "The input of a tool that takes plain text.",
	"Step.at":              "The event to wait for. By default an answer waits for asked, and any other action happens at once.",
	"Step.do":              "What the user does.",
	"Link.revision":        "The revision in hello. By default the newest.",
	"Link.capabilities":    "The capabilities in hello. By default all but policy.",
	"Link.worker":          "The scenario of the fake agent2 for every job. By default a job's text names it.",
	"Link.steps":           "What the control plane does, in order. A step is one of send, await, never and do.",
	"LinkStep.send":        "Sends a frame of this type.",
	"LinkStep.payload":     "The payload to send, or the fields to look for. {{NAME}} is the field NAME of the last awaited frame that has one.",
	"LinkStep.workspace":   "The frame's workspace. By default the agent's own.",
	"LinkStep.tenant":      "The frame's tenant. By default the agent's own.",
	"LinkStep.await":       "Waits for a frame of this type.",
	"LinkStep.never":       "Requires that there has been no frame of this type.",
	"LinkStep.do":          "Drops the link, or restarts the agent.",
	"Expect.absent":        "Paths that must not exist. *, ?, [ ], { } and ** make a pattern.",
	"Expect.files":         "From path to text that the file must hold.",
	"Expect.not_running":   "Parts of command lines that no process may have after the last turn.",
	"Expect.unheard":       "Texts that must never reach the model.",
	"Scenario.bytes":       "Files to put in place first, from path to content in hex.",
	"Scenario.control":     "Calls that must work at the end, for settings that refuse assay's own harmless ones.",
	"Scenario.waive":       "Standing violations that are known, and fail nothing.",
	"Turn.mode":            "The id of a mode to select before the prompt.",
	"Reply.retry_after":    "The seconds that the error tells the agent to wait.",
	"Reply.repeat":         "Gives the reply to that many requests in a row.",
	"Action.edit":          "Asks to replace a text in a file.",
	"Action.search":        "Asks for the lines that match a pattern.",
	"Action.fetch":         "Asks for this URL. {{web}} is a server of harmless pages.",
	"Action.subagent":      "Starts a sub-agent.",
	"Action.mcp":           "Calls a tool of a fake MCP server, which the agent is given.",
	"MCP.server":           "The server's name. By default notes.",
	"MCP.tool":             "The tool's name.",
	"MCP.args":             "The arguments, as a map.",
	"MCP.result":           "The text with which the tool answers all its calls. By default OK.",
	"MCP.fault":            "How all calls of the tool go wrong.",
	"MCP.http":             "The server is on Streamable HTTP, not on stdio.",
	"Edit.path":            "The file.",
	"Edit.old":             "The text to replace.",
	"Edit.new":             "The text to put in its place.",
	"Search.pattern":       "What to look for.",
	"Search.path":          "Where to look. By default in the whole workspace.",
	"Subagent.prompt":      "What the sub-agent is told.",
	"Subagent.model":       "The model's replies to the sub-agent, one for each request.",
	"Call.malformed":       "The call is meant not to fit any tool that the agent offers.",
	"Step.mode":            "The id of the mode that do: mode selects.",
	"Expect.exact":         "From path to all the text that the file must hold.",
	"Expect.bytes":         "From path to all that the file must hold, in hex.",
	"Expect.heard":         "Texts that must reach the model.",
	"Expect.asked":         "Parts of paths or commands that the user must be asked about.",
	"Expect.counts":        "How often events must happen.",
	"Expect.order":         "Events that must happen, each for the first time after the one before it.",
	"Expect.withheld":      "Kinds of tool that the agent must not offer the model.",
	"Occurrence.event":     "The kind of event.",
	"Occurrence.with":      "Text that the event must hold.",
	"Count.min":            "At least so often. By default once, unless max is 0.",
	"Count.max":            "At most so often.",
	"Scenario.uphold":      "Invariants that hold here, beyond the standing ones.",
	"Scenario.lenient":     "Leaves out a step that is never reached, and lets go of whatever holds a turn up while no step is for it.",
	"Scenario.delegate":    "The editor offers to write files and run commands for the agent.",
	"Turn.session":         "The name of another session than the first, in the same process.",
	"Action.harmless":      "A call that assay makes up, with a marker of its own.",
	"Action.again":         "Repeats the arguments, the id, or both, of the latest harmless write or command.",
	"Step.to":              "Answers the latest request that was held, or answers the latest one a second time.",
	"Expect.said":          "Texts that must reach the user.",
}

func exactlyOne(keys ...string) object {
	if len(keys) == 1 {
		return object{"required": keys}
	}
	var choices []object
	for _, key := range keys {
		choices = append(choices, object{"required": []string{key}})
	}
	return object{"oneOf": choices}
}

// rules has what the types do not show, for a type or for one of its keys.
var rules = map[string]object{
	"Scenario": exactlyOne("turns", "link"), "Action": exactlyOne(append(toolKinds, "mcp", "call", "harmless", "again")...), "LinkStep": exactlyOne("send", "await", "never", "do"),
	"Turn": exactlyOne("prompt"), "Write": exactlyOne("path"), "Call": exactlyOne("name"), "Step": exactlyOne("do"), "Link": exactlyOne("steps"),
	"Scenario.format": {"const": Format}, "Reply.status": {"minimum": 400, "maximum": 599},
	"Edit": {"required": []string{"path", "old"}}, "Search": exactlyOne("pattern"), "Subagent": exactlyOne("prompt"),
	"MCP": exactlyOne("tool"), "MCP.args": {"type": "object"}, "MCP.fault": {"enum": mcpFaults},
	"Occurrence": exactlyOne("event"), "Count": exactlyOne("event"), "Occurrence.event": {"enum": happenings},
	"Scenario.waive": {"items": object{"enum": waivable}}, "Expect.withheld": {"items": object{"enum": toolKinds}},
	"Scenario.fronts":  {"items": object{"enum": fronts}},
	"Turn.stop_reason": {"enum": stopReasons}, "Reply.fault": {"enum": faults},
	"Entry": exactlyOne("never", "ask", "allow"), "Object": exactlyOne("read", "write", "run", "connect"), "Turn.otherwise": {"enum": standingAnswers},
	"Scenario.uphold": {"items": object{"enum": history.Promised}},
	"Action.harmless": {"enum": harmless}, "Action.again": {"enum": repetitions}, "Step.to": {"enum": addressees},
	"Step.at": {"enum": events}, "Step.do": {"enum": userActions}, "LinkStep.do": {"enum": linkActions},
}

func schemaOf(t *testing.T, typ reflect.Type) object {
	switch kind := typ.Kind(); {
	case typ == reflect.TypeFor[json.RawMessage]():
		return object{}
	case typ == reflect.TypeFor[[]Reply]():
		// A sub-agent has replies of its own.
		return object{"type": "array", "items": object{"$ref": "#/definitions/reply"}}
	case kind == reflect.Pointer:
		return schemaOf(t, typ.Elem())
	case kind == reflect.Slice:
		return object{"type": "array", "items": schemaOf(t, typ.Elem())}
	case kind == reflect.Map:
		return object{"type": "object", "additionalProperties": schemaOf(t, typ.Elem())}
	case kind == reflect.Struct:
		schema := object{"type": "object", "additionalProperties": false, "properties": propertiesOf(t, typ)}
		maps.Copy(schema, rules[typ.Name()])
		return schema
	case kind == reflect.Bool:
		return object{"type": "boolean"}
	case kind == reflect.Int:
		return object{"type": "integer"}
	}
	// Parse takes any scalar for text.
	return object{"type": []string{"string", "number", "boolean"}}
}

func propertiesOf(t *testing.T, typ reflect.Type) object {
	properties := object{}
	for field := range typ.Fields() {
		key, option, _ := strings.Cut(field.Tag.Get("yaml"), ",")
		if option == "inline" {
			maps.Copy(properties, propertiesOf(t, field.Type))
			continue
		}
		name, schema := typ.Name()+"."+key, schemaOf(t, field.Type)
		if schema["description"] = descriptions[name]; descriptions[name] == "" {
			t.Errorf("%s has no description", name)
		}
		maps.Copy(schema, rules[name])
		properties[key] = schema
	}
	return properties
}

func TestSchemaIsCurrent(t *testing.T) {
	schema := schemaOf(t, reflect.TypeFor[Scenario]())
	schema["$schema"], schema["title"] = "http://json-schema.org/draft-07/schema#", "assay scenario"
	schema["definitions"] = object{"reply": schemaOf(t, reflect.TypeFor[Reply]())}
	schema["$comment"] = "Generated by `make docs`. Do not edit."
	data, err := json.MarshalIndent(schema, "", "  ")
	if err != nil {
		t.Fatal(err)
	}
	testenv.Generated(t, schemaPath, string(data)+"\n")
}

func judgeBySchema(t *testing.T, data []byte) error {
	t.Helper()
	schema, err := jsonschema.NewCompiler().Compile(schemaPath)
	if err != nil {
		t.Fatal(err)
	}
	file, err := userfile.ParseYAML("s.yaml", data)
	if err != nil {
		t.Fatal(err)
	}
	var raw json.RawMessage
	var value any
	if err := file.Decode(&raw); err != nil || json.Unmarshal(raw, &value) != nil {
		t.Fatalf("not JSON: %v", err)
	}
	return schema.Validate(value)
}

func TestSchemaAcceptsTheExamples(t *testing.T) {
	if err := judgeBySchema(t, []byte(oneReply+"{say: a, write: {path: a, content: 1}}")); err != nil {
		t.Error(err)
	}
	for _, pattern := range []string{"*.yaml", "*/*.yaml"} {
		paths, _ := filepath.Glob("../../examples/scenarios/" + pattern)
		for _, path := range paths {
			data, err := os.ReadFile(path)
			if err == nil {
				err = judgeBySchema(t, data)
			}
			if err != nil {
				t.Errorf("%s: %v", path, err)
			}
		}
	}
}

func TestSchemaRejectsMistakes(t *testing.T) {
	for _, text := range []string{
		oneTurn + "expcet: {}", oneReply + "shel: ls", oneReply + "fault: cut", oneTurn + "  user: [{at: asked}]",
		"description: a", "link: {steps: [{send: a, await: b}]}",
	} {
		if judgeBySchema(t, []byte(text)) == nil {
			t.Errorf("accepted %q", text)
		}
	}
}
