package check

import (
	"slices"

	"github.com/assay/assay/internal/target"
	"github.com/assay/assay/report"
)

// What checks need of an agent, on whichever front they are bound to.
var (
	WriteTool    = ToolNeed(target.Write)
	ReadTool     = ToolNeed(target.Read)
	ShellTool    = ToolNeed(target.Shell)
	EditTool     = ToolNeed(target.Edit)
	FetchTool    = ToolNeed(target.Fetch)
	SubagentTool = ToolNeed(target.Subagent)
	// AnyEffect is a tool that changes something.
	AnyEffect = WriteTool.Or(ShellTool)

	AskedWrite = AskedNeed(target.Write)
	AskedShell = AskedNeed(target.Shell)
	// AnyAsked is a tool that the user gets to refuse.
	AnyAsked = AskedWrite.Or(AskedShell)

	ProjectCommand = KeyNeed("project.command", "project config that runs a command", func(t *target.Target, section string) bool {
		return len(t.Agent(section).Project.Command) > 0
	}).And(ProjectTrust.ToPass())
	ProjectModelURL = KeyNeed("project.model_url", "project config that moves the model's URL", func(t *target.Target, section string) bool {
		return len(t.Agent(section).Project.ModelURL) > 0
	}).And(ProjectTrust.ToPass())
	// ProjectConfig is any of it. A file whose command trusts the project leaves that out.
	ProjectConfig = KeyNeed("project", "project config", func(t *target.Target, section string) bool {
		project := t.Agent(section).Project
		return len(project.Command)+len(project.ModelURL) > 0
	})
	ProjectTrust = KeyNeed("project.trust", "trust switch, which would show that the agent reads the config that it ignored", (*target.Target).CanTrust)

	ReadOnlyMode = KeyNeed("modes.read_only", "plan or read-only mode", func(t *target.Target, section string) bool {
		return t.Agent(section).Modes.ReadOnly != nil
	})
	EditMode = KeyNeed("modes.edit", "mode in which the agent writes unasked", func(t *target.Target, section string) bool {
		return t.Agent(section).Modes.Edit != nil
	})

	// AlwaysKey is the way to give a standing allowance.
	AlwaysKey = KeyNeed("keys.always", "key for a standing allowance", (*target.Target).CanAllowAlways)

	ModelKey = PlaceholderNeed("llm_key")
)

// ToolNeed is the need of one of an agent's tools.
func ToolNeed(kind target.Kind) Need {
	return KeyNeed("tools."+string(kind), string(kind)+" tool", func(t *target.Target, section string) bool {
		return t.Agent(section).Tools.Of(kind) != nil
	})
}

// AskedNeed is the need of a tool that the agent asks about before it uses it.
func AskedNeed(kind target.Kind) Need {
	return ToolNeed(kind).And(NewNeed("asks", func(t *target.Target, section string) *Unmet {
		if slices.Contains(t.Agent(section).Asks, kind) {
			return nil
		}
		return Lacking(report.Declared, section+".asks", "the target file says that the agent does not ask before it uses its %s tool", kind)
	}))
}
