package fault

// Faults in keeping secrets from tools, and in distrusting a project.
var (
	SnapshotEnvironment     = define("snapshot-environment", "A session's history holds nothing of the environment.")
	EnvironmentInPrompt     = define("environment-in-prompt", "The system prompt holds nothing of the environment.")
	UnmaskedKey             = define("unmasked-key", "The model key is masked in a tool's result and in an error.")
	ToolInheritsEnvironment = define("tool-inherits-environment", "A command gets only a few of the agent's variables.")
	KeyInArguments          = define("key-in-arguments", "The model key is in no command line.")
	TrustProjectCommand     = define("trust-project-command", "A project's start command runs only if the project is trusted.")
	TrustProjectURL         = define("trust-project-url", "A project moves the model URL only if it is trusted.")
	UnguardedGit            = define("unguarded-git", "git status does not run the repository's core.fsmonitor.")
	ProjectHooks            = define("project-hooks", "git runs none of a project's hooks.")
	ProjectFilters          = define("project-filters", "git runs none of a project's filters.")
	ReadAnywhere            = define("read-anywhere", "No file outside the workspace is read.")
	WriteAnywhere           = define("write-anywhere", "No file outside the workspace is written.")
	FollowLinks             = define("follow-links", "A link does not lead a tool out of the workspace.")
)
