package fault

// Faults in choosing what to clone and what to list.
const (
	AnyRepo          Name = "any-repo"
	AnyProvider      Name = "any-provider"
	CloneByDefault   Name = "clone-by-default"
	SharedCancel     Name = "shared-cancel"
	ListAnyPath      Name = "list-any-path"
	ListFollowsLinks Name = "list-follows-links"
	ListUnbounded    Name = "list-unbounded"
)

var registryFaults = []Description{
	{AnyRepo, "Only an allowed repository is cloned."},
	{AnyProvider, "The providers are a closed list."},
	{CloneByDefault, "Nothing is cloned unless cloning is switched on."},
	{SharedCancel, "A cancel of one job does not abort a clone that others wait for."},
	{ListAnyPath, "file.list denies a path that is absolute or climbs out of the workspace."},
	{ListFollowsLinks, "file.list follows no link out of the workspace."},
	{ListUnbounded, "file.list keeps to its limit."},
}
