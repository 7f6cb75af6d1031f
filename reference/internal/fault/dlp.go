package fault

// Faults in keeping secrets out of chat.
const (
	NoMasking     Name = "no-masking"
	MaskOnRead    Name = "mask-on-read"
	MaskBlocked   Name = "mask-blocked"
	DLPFailsOpen  Name = "dlp-fails-open"
	DLPSkipsLarge Name = "dlp-skips-large"
	MaskPerEvent  Name = "mask-per-event"
	PatternsOnly  Name = "patterns-only"
	RawJSONScan   Name = "raw-json-scan"
	GitHubOnly    Name = "github-only"
)

var dlpFaults = []Description{
	{NoMasking, "Secrets are masked."},
	{MaskOnRead, "Secrets are masked before they reach the disk."},
	{MaskBlocked, "A text with a secret of a blocked class is withheld."},
	{DLPFailsOpen, "Outside enforce mode all chat text is withheld."},
	{DLPSkipsLarge, "A text too large to scan is withheld."},
	{MaskPerEvent, "A secret is found wherever token events cut it."},
	{PatternsOnly, "Configured secrets, the link token and the model key are masked."},
	{RawJSONScan, "JSON escapes are undone before an event is scanned."},
	{GitHubOnly, "Tokens of GitLab and AWS are masked as GitHub's are."},
}
