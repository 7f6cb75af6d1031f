package fault

// Faults in turning a repository's tree into files.
var (
	FlatCheckout      = define("flat-checkout", "The checkout descends into sub-folders.")
	DropFileModes     = define("drop-file-modes", "An executable file is checked out as executable.")
	UncheckedPaths    = define("unchecked-paths", "A tree's paths are validated, and written only inside the checkout.")
	AllowDotGit       = define("allow-dot-git", "No path in a tree may name .git, in any case or at any depth.")
	RepoHooks         = define("repo-hooks", "git runs no hooks.")
	AnyTransport      = define("any-transport", "git uses no transport but HTTP and HTTPS.")
	FollowSidecarLink = define("follow-sidecar-link", "The sidecar is never written through a link.")
)
