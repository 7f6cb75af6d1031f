package fault

// Faults in fetching, publishing and refreshing a clone.
var (
	IgnoreBranch         = define("ignore-branch", "The branch that was asked for is the one fetched.")
	IgnoreFetchErrors    = define("ignore-fetch-errors", "A failed fetch fails the clone.")
	IgnoreCheckoutErrors = define("ignore-checkout-errors", "A file that cannot be written fails the clone.")
	KeepFailed           = define("keep-failed", "A failed clone's staging folder is removed.")
	InPlace              = define("in-place", "A clone is built in a staging folder and appears only when it is complete.")
	ResumeLeftover       = define("resume-leftover", "What a killed run left in the staging folder is discarded.")
	SkipRefresh          = define("skip-refresh", "An existing clone is brought up to date.")
	OverwriteDestination = define("overwrite-destination", "A folder that holds something other than a clone is left alone.")
	GitClimbs            = define("git-climbs", "git works only on the destination's or workspace's own repository, never on one that encloses it.")
	BareRef              = define("bare-ref", "A branch or ref is validated, and never reaches git where it could be taken for an option.")
	LateSizeCheck        = define("late-size-check", "The size limit stops a transfer while it runs.")
	NoCheckoutLimit      = define("no-checkout-limit", "The size limit also covers the files that are checked out.")
)
