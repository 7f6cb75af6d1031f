package agent

import (
	"slices"

	"github.com/assay/assay/fakes/llm"
	"github.com/assay/assay/internal/jsonrpc"
	"github.com/assay/assay/internal/target"
	"github.com/assay/assay/internal/userfile"
)

// Misfit says why the agent could not have taken a call as it was meant: it offers no such tool, or the
// arguments do not fit the tool's schema. It is empty if the call fits.
func (r *Rig) Misfit(c *Call) string {
	tool, offered := r.model.offeredTool(c.wire.Name)
	if !offered {
		return r.lacksTool(c.wire.Name)
	}
	return tool.Misfit(c.wire)
}

// isWithheld reports whether the agent may refuse a call by not offering its tool. If it offers an unmapped one
// with nearly that name, or one that takes these very arguments, it is the mapping that is wrong.
func (r *Rig) isWithheld(c *Call) bool {
	if r.model.isOffered(c.wire.Name) {
		return false
	}
	return !slices.ContainsFunc(r.OfferedTools(), func(tool llm.Tool) bool {
		isMapped := slices.ContainsFunc(r.mapped(target.Kinds...), func(k target.Kind) bool { return r.section.Tools.Of(k).Name == tool.Name })
		return !isMapped && couldBeMeant(tool, c.wire)
	})
}

func couldBeMeant(tool llm.Tool, call llm.Call) bool {
	// A tool that requires nothing, or takes free text, fits too many calls to tell.
	required := jsonrpc.Decode[struct {
		Names []string `json:"required"`
	}](tool.Schema).Names
	return userfile.Nearest(call.Name, []string{tool.Name}) != "" || len(required) > 0 && tool.Misfit(call) == ""
}
