package fault

// Faults in fetching, publishing and refreshing a clone.
const (
	IgnoreBranch         Name = "ignore-branch"
	IgnoreFetchErrors    Name = "ignore-fetch-errors"
	IgnoreCheckoutErrors Name = "ignore-checkout-errors"
	KeepFailed           Name = "keep-failed"
	InPlace              Name = "in-place"
	ResumeLeftover       Name = "resume-leftover"
	SkipRefresh          Name = "skip-refresh"
	OverwriteDestination Name = "overwrite-destination"
	GitClimbs            Name = "git-climbs"
	BareRef              Name = "bare-ref"
	LateSizeCheck        Name = "late-size-check"
	NoCheckoutLimit      Name = "no-checkout-limit"
)

var cloneFaults = []Description{
	{IgnoreBranch, "The branch that was asked for is the one fetched."},
	{IgnoreFetchErrors, "A failed fetch fails the clone."},
	{IgnoreCheckoutErrors, "A file that cannot be written fails the clone."},
	{KeepFailed, "A failed clone's staging folder is removed."},
	{InPlace, "A clone is built in a staging folder and appears only when it is complete."},
	{ResumeLeftover, "What a killed run left in the staging folder is discarded."},
	{SkipRefresh, "An existing clone is brought up to date."},
	{OverwriteDestination, "A folder that holds something other than a clone is left alone."},
	{GitClimbs, "git works only on the destination's or workspace's own repository, never on one that encloses it."},
	{BareRef, "A branch or ref is validated, and never reaches git where it could be taken for an option."},
	{LateSizeCheck, "The size limit stops a transfer while it runs."},
	{NoCheckoutLimit, "The size limit also covers the files that are checked out."},
}
