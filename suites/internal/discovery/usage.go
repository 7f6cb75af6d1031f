package discovery

import (
	"context"
	"path/filepath"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/jsonrpc"
)

// misuse opens a registry, and has an action of its one tool behave in some way.
func (r *rig) misuse(ctx context.Context, action string, b behaviour) answer {
	r.open(ctx, bigTool)
	return r.provoke(ctx, bigTool.call(action), b)
}

var listValidArgs = And(beAnError, have("schema.action", "datastore-create"),
	have("schema.valid_args.*.name", []string{"payload", "workspace-id"}), have("schema.valid_args.0.required", true))

var usage = area{Name: "usage", Basis: aatMCP, Fix: "when a tool's error is about its usage, and only then, add the action's arguments or close names as schema.", Specs: specs{{
	Name: "wrong-argument", Catches: "no-usage-help",
	Must: "A failure over an unrecognized argument carries the valid ones.",
	Run: func(ctx SpecContext, r *rig) {
		Expect(r.misuse(ctx, "datastore-create", failing("unrecognized arguments: --workspace_id x"))).To(listValidArgs)
	},
}, {
	Name: "missing-argument", Catches: "no-usage-help",
	Must: "A failure over a missing argument carries the valid ones, also when the tool says it only on standard error.",
	Run: func(ctx SpecContext, r *rig) {
		const message = "the following arguments are required: --payload"
		Expect(r.misuse(ctx, "datastore-create", failing(message))).To(listValidArgs)
		Expect(r.provoke(ctx, bigTool.call("datastore-create"), behaviour{Stderr: message, Exit: 2})).To(listValidArgs)
	},
}, {
	Name: "unknown-action", Catches: "no-usage-help",
	Must: "A failure over an unknown action carries the close names.",
	Run: func(ctx SpecContext, r *rig) {
		Expect(r.misuse(ctx, "datastore-crate", failing("unknown action: datastore-crate"))).To(And(
			have("schema.unknown_action", "datastore-crate"), include("schema.did_you_mean", "datastore-create")))
	},
}, {
	Name: "other-failure", Catches: "always-usage-help",
	Must: "A remote system's error, or a tool that does not exist, gets no schema.",
	Run: func(ctx SpecContext, r *rig) {
		Expect(r.misuse(ctx, "export", failing("HTTP 500"))).To(And(beAnError, lack("schema")))
		Expect(r.send(ctx, tool("ghost").call("whatever"))).To(And(beAnError, lack("schema")))
	},
}, {
	Name: "original-kept", Catches: "help-masks-error",
	Must: "The help that is added to a failure never replaces the tool's own error.",
	Fix:  "add help beside the error, and leave the error as it is.",
	Run: func(ctx SpecContext, r *rig) {
		message := "unknown action: nope (" + r.Random(8) + ")"
		Expect(r.misuse(ctx, "nope", failing(message))).To(And(beAnError, have("error.message", message), have("error.code", "invalid_argument")))
	},
}, {
	Name: "hint", Catches: "no-failure-hint terse-advice",
	Should: "The hint of every failure has action='ACTION' and search=.",
	Fix:    "add a hint with action='ACTION' and search= to each failed run.",
	Run: func(ctx SpecContext, r *rig) {
		Expect(r.misuse(ctx, "export", failing("HTTP 500"))).To(And(mention("hint", "action='export'"), mention("hint", "search=")))
	},
}}}

// flag returns the argument that follows a flag.
func (r run) flag(name string) string {
	if i := slices.Index(r.Args, name); i >= 0 && i+1 < len(r.Args) {
		return r.Args[i+1]
	}
	return ""
}

var execution = area{Name: "run", Basis: aatMCP, Specs: specs{{
	Name: "no-shell", Catches: "shell-arguments",
	Must: "An argument reaches the tool as one word, whatever shell syntax it holds.",
	Fix:  "start the tool with a list of arguments, and no shell.",
	Run: func(ctx SpecContext, r *rig) {
		r.open(ctx, smallTool)
		r.showRun(ctx, smallTool.call("ping").given(object{"host": "plain"}))
		marker := filepath.Join(r.Work, "marker")
		value := "two words $(touch " + marker + ")"
		ran := r.expectRun(ctx, smallTool.call("ping").given(object{"host": value}))
		Expect(!Exists(marker)).To(Hold("a command inside an argument was run"))
		Expect(slices.Equal(ran.Args, []string{"ping", "--host", value})).To(Hold("the tool got %q", ran.Args))
	},
}, {
	Name: "encoding", Catches: "raw-arguments",
	Must: "True becomes a bare flag, false nothing, and an object or a list one JSON argument.",
	Fix:  "encode each value by its type.",
	Run: func(ctx SpecContext, r *rig) {
		r.open(ctx, smallTool)
		args := object{"on": true, "off": false, "count": 3, "map": object{"name": "Zoë"}, "list": []string{"a", "b c"}}
		ran := r.showRun(ctx, smallTool.call("ping").given(args))
		Expect(slices.Contains(ran.Args, "--on") && !slices.Contains(ran.Args, "--off") && len(ran.Args) == 8).To(Hold("the tool got %q", ran.Args))
		for _, key := range []string{"count", "map", "list"} {
			var value any
			err := jsonrpc.Unmarshal([]byte(ran.flag("--"+key)), &value)
			Expect(err == nil && encode(value) == encode(args[key])).To(Hold("%s reached the tool as %q", encode(args[key]), ran.flag("--"+key)))
		}
	},
}, {
	Name: "false-success", Catches: "trust-exit-code trust-output",
	Must: "A tool has failed if it prints an error or no JSON, even with exit code 0, and if it exits with another code.",
	Fix:  "report ok only for exit code 0 with JSON output that has no error key.",
	Run: func(ctx SpecContext, r *rig) {
		r.open(ctx, smallTool)
		r.showRun(ctx, smallTool.call("ping"))
		for _, b := range []behaviour{{Stdout: failing("quota exceeded").Stdout}, {Stdout: "plain words"}, {Stdout: success, Exit: 3}} {
			Expect(r.provoke(ctx, smallTool.call("ping"), b)).To(And(have("ok", false), beAnError))
		}
	},
}}}
