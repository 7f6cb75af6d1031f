package mcp

import (
	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/target"
	"github.com/assay/assay/report"
)

var (
	readTool  = KeyNeed("tools.read", "read tool", func(t *target.Target, _ string) bool { return t.MCP.Tools.Read != nil })
	writeTool = KeyNeed("tools.write", "write tool", func(t *target.Target, _ string) bool { return t.MCP.Tools.Write != nil })
	refTool   = KeyNeed("tools.git_ref", "git_ref tool", func(t *target.Target, _ string) bool { return t.MCP.Tools.GitRef != nil })
	// Without the tool there is no argument to ask for: refTool says what is missing.
	repoArgument = KeyNeed("repo", "{{repo}} for the git_ref tool", func(t *target.Target, _ string) bool {
		return t.MCP.Tools.GitRef == nil || t.MCP.Tools.GitRef.Uses("repo")
	})
)

// need is met by a file that has a command for the transport. A transport is part of what the file
// puts up for judgement, so one that it leaves out is not offered, and limits nothing.
func (t transport) need() Need {
	key := map[transport]string{stdio: "command", web: "http"}[t]
	return NewNeed(key, func(file *target.Target, section string) *Unmet {
		if t.isGiven(file.MCP) {
			return nil
		}
		return Lacking(report.Absent, section+"."+key, "the target file starts no server over %s", t)
	})
}
