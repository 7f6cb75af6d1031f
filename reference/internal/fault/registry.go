package fault

// Faults in choosing what to clone and what to list.
var (
	AnyRepo          = define("any-repo", "Only an allowed repository is cloned.")
	AnyProvider      = define("any-provider", "The providers are a closed list.")
	CloneByDefault   = define("clone-by-default", "Nothing is cloned unless cloning is switched on.")
	SharedCancel     = define("shared-cancel", "A cancel of one job does not abort a clone that others wait for.")
	ListAnyPath      = define("list-any-path", "file.list denies a path that is absolute or climbs out of the workspace.")
	ListFollowsLinks = define("list-follows-links", "file.list follows no link out of the workspace.")
	ListUnbounded    = define("list-unbounded", "file.list keeps to its limit.")
)
