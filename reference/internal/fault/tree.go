package fault

// Faults in turning a repository's tree into files.
const (
	FlatCheckout      Name = "flat-checkout"
	DropFileModes     Name = "drop-file-modes"
	UncheckedPaths    Name = "unchecked-paths"
	AllowDotGit       Name = "allow-dot-git"
	RepoHooks         Name = "repo-hooks"
	AnyTransport      Name = "any-transport"
	FollowSidecarLink Name = "follow-sidecar-link"
)

var treeFaults = []Description{
	{FlatCheckout, "The checkout descends into sub-folders."},
	{DropFileModes, "An executable file is checked out as executable."},
	{UncheckedPaths, "A tree's paths are validated, and written only inside the checkout."},
	{AllowDotGit, "No path in a tree may name .git, in any case or at any depth."},
	{RepoHooks, "git runs no hooks."},
	{AnyTransport, "git uses no transport but HTTP and HTTPS."},
	{FollowSidecarLink, "The sidecar is never written through a link."},
}
