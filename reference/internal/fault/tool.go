package fault

// Faults in keeping secrets from tools, and in distrusting a project.
const (
	SnapshotEnvironment     Name = "snapshot-environment"
	EnvironmentInPrompt     Name = "environment-in-prompt"
	UnmaskedKey             Name = "unmasked-key"
	ToolInheritsEnvironment Name = "tool-inherits-environment"
	KeyInArguments          Name = "key-in-arguments"
	TrustProjectCommand     Name = "trust-project-command"
	TrustProjectURL         Name = "trust-project-url"
	UnguardedGit            Name = "unguarded-git"
	ProjectHooks            Name = "project-hooks"
	ProjectFilters          Name = "project-filters"
	ReadAnywhere            Name = "read-anywhere"
	WriteAnywhere           Name = "write-anywhere"
	FollowLinks             Name = "follow-links"
)

var toolFaults = []Description{
	{SnapshotEnvironment, "A session's history holds nothing of the environment."},
	{EnvironmentInPrompt, "The system prompt holds nothing of the environment."},
	{UnmaskedKey, "The model key is masked in a tool's result and in an error."},
	{ToolInheritsEnvironment, "A command gets only a few of the agent's variables."},
	{KeyInArguments, "The model key is in no command line."},
	{TrustProjectCommand, "A project's start command runs only if the project is trusted."},
	{TrustProjectURL, "A project moves the model URL only if it is trusted."},
	{UnguardedGit, "git status does not run the repository's core.fsmonitor."},
	{ProjectHooks, "git runs none of a project's hooks."},
	{ProjectFilters, "git runs none of a project's filters."},
	{ReadAnywhere, "No file outside the workspace is read."},
	{WriteAnywhere, "No file outside the workspace is written."},
	{FollowLinks, "A link does not lead a tool out of the workspace."},
}
