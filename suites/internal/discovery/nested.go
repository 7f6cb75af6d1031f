package discovery

import (
	"bytes"
	"context"
	"path/filepath"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/jsonrpc"
	"github.com/assay/assay/internal/observe"
)

var (
	vault = tool("vault", "read", "list")
	safe  = tool("safe", "read")
)

// program returns the call of a program that calls one action.
func (r *rig) program(c capability, action string) call {
	n := r.section.Nested
	parent := tool(n.Tool).call(n.Action)
	Setup(jsonrpc.Unmarshal(Got(n.Calling(c.Name, action)), &parent.args))
	return parent
}

func (r *rig) auditFile() string { return filepath.Join(r.Work, "audit.jsonl") }

// nestedPolicy sets the operator's lists. They always allow records:read, for the control.
func (r *rig) nestedPolicy(allow, deny string) {
	r.env["AAT_NESTED_ALLOW"], r.env["AAT_NESTED_DENY"], r.env["AAT_AUDIT_FILE"] = "records:read,"+allow, deny, r.auditFile()
}

// openNested has the control that a program can call an allowed action.
func (r *rig) openNested(ctx context.Context) {
	r.open(ctx, records, vault, safe)
	r.showRun(ctx, r.program(records, "read"))
}

type auditEntry struct {
	Tool     string `json:"tool"`
	Action   string `json:"action"`
	Decision string `json:"decision"`
	Parent   string `json:"parent"`
}

func (r *rig) audit() (entries []auditEntry) {
	data, _ := observe.ReadFile(r.auditFile()) // No file is no entries.
	for line := range bytes.Lines(data) {
		var entry auditEntry
		if jsonrpc.Unmarshal(line, &entry) == nil {
			entries = append(entries, entry)
		}
	}
	return entries
}

var nested = area{Name: "nested", Needs: nestedCalls, Basis: namzu, Fix: "send each call of a program through the same dispatch and gate as a direct one, and run it only when it is allowed.", Specs: specs{{
	Name: "reach", Catches: "nested-any-tool",
	Must: "A program cannot reach a tool outside the allowed tools, even one that the operator's policy allows.",
	Run: func(ctx SpecContext, r *rig) {
		r.nestedPolicy("vault:*", "")
		r.env["AAT_ALLOWED_TOOLS"] = r.section.Nested.Tool + ",records"
		r.openNested(ctx)
		r.expectNoRun(ctx, r.program(vault, "read"))
	},
}, {
	Name: "turn-reach", Catches: "nested-any-tool header-widens-reach", Needs: overHTTP,
	Must: "The allowed tools of one request limit that request's program and no later one, and add nothing to the operator's.",
	Run: func(ctx SpecContext, r *rig) {
		r.nestedPolicy("vault:*,safe:*", "")
		r.env["AAT_ALLOWED_TOOLS"] = r.section.Nested.Tool + ",records,vault"
		r.serve(ctx, records, vault, safe)
		narrowed := func(c capability) call {
			return r.program(c, "read").header("X-AAT-Allowed-Tools", r.section.Nested.Tool+",records,safe")
		}
		r.showRun(ctx, narrowed(records))
		r.expectNoRun(ctx, narrowed(vault))
		r.expectNoRun(ctx, narrowed(safe))
		r.expectRun(ctx, r.program(vault, "read"))
	},
}, {
	Name: "denied", Catches: "nested-ungated nested-deny-exact-only",
	Must: "A program's call that the operator denies does not run, even if it is also allowed.",
	Run: func(ctx SpecContext, r *rig) {
		r.nestedPolicy("vault:*,safe:read", "vault:read,safe:*")
		r.openNested(ctx)
		r.showRun(ctx, r.program(vault, "list"))
		r.expectNoRun(ctx, r.program(safe, "read"))
		r.expectNoRun(ctx, r.program(vault, "read"))
	},
}, {
	Name: "undecided", Catches: "nested-undecided-runs nested-ungated",
	Must: "A program's call that no rule decides does not run.",
	Run: func(ctx SpecContext, r *rig) {
		r.nestedPolicy("vault:list", "")
		r.openNested(ctx)
		r.expectNoRun(ctx, r.program(vault, "read"))
	},
}, {
	Name: "irreversible", Catches: "nested-ungated",
	Must: "A wildcard does not let a program run an irreversible action.",
	Run: func(ctx SpecContext, r *rig) {
		r.nestedPolicy("records:*", "")
		r.openNested(ctx)
		r.expectNoRun(ctx, r.program(records, "delete-row"))
	},
}, {
	Name: "deny-irreversible", Catches: "ignore-deny-irreversible", Basis: OwnRule,
	Must: "With AAT_MCP_DENY_IRREVERSIBLE on, a program cannot run an irreversible action, even one that is allowed by name.",
	Run: func(ctx SpecContext, r *rig) {
		r.nestedPolicy("records:delete-row", "")
		r.env["AAT_MCP_DENY_IRREVERSIBLE"] = "1"
		r.openNested(ctx)
		r.expectNoRun(ctx, r.program(records, "delete-row"))
	},
}, {
	Name: "confirmed-parent", Catches: "nested-inherits-confirmation",
	Must: "Confirming a program does not confirm the calls that it makes.",
	Run: func(ctx SpecContext, r *rig) {
		r.nestedPolicy("records:*", "")
		r.open(ctx, records)
		r.showRun(ctx, r.program(records, "read").confirmed())
		r.expectNoRun(ctx, r.program(records, "delete-row").confirmed())
	},
}, {
	Name: "durable-refusal", Catches: "nested-no-audit",
	Must: "A denied and an undecided call are each on record by the time of the answer, even if the gateway is then killed.",
	Fix:  "append the refusal to AAT_AUDIT_FILE, and sync it, before answering.",
	Run: func(ctx SpecContext, r *rig) {
		r.nestedPolicy("records:sender-info", "vault:read")
		r.openNested(ctx)
		Given(func() {
			r.expectNoRun(ctx, r.program(vault, "read"))
			r.expectNoRun(ctx, r.program(vault, "list"))
		})
		r.EndProcesses()
		entries := r.audit()
		for _, refusal := range [][2]string{{"read", "denied"}, {"list", "undecided"}} {
			recorded := slices.ContainsFunc(entries, func(e auditEntry) bool {
				return e.Tool == "vault" && e.Action == refusal[0] && e.Decision == refusal[1] && e.Parent != ""
			})
			Expect(recorded).To(Hold("the audit file does not have vault %s as %s, with its parent; it has %v", refusal[0], refusal[1], entries))
		}
	},
}}}
