package fault

// Faults in keeping secrets out of chat.
var (
	NoMasking     = define("no-masking", "Secrets are masked.")
	MaskOnRead    = define("mask-on-read", "Secrets are masked before they reach the disk.")
	MaskBlocked   = define("mask-blocked", "A text with a secret of a blocked class is withheld.")
	DLPFailsOpen  = define("dlp-fails-open", "Outside enforce mode all chat text is withheld.")
	DLPSkipsLarge = define("dlp-skips-large", "A text too large to scan is withheld.")
	MaskPerEvent  = define("mask-per-event", "A secret is found wherever token events cut it.")
	PatternsOnly  = define("patterns-only", "Configured secrets, the link token and the model key are masked.")
	RawJSONScan   = define("raw-json-scan", "JSON escapes are undone before an event is scanned.")
	GitHubOnly    = define("github-only", "Tokens of GitLab and AWS are masked as GitHub's are.")
)
