package fault

// Faults in serving MCP, and in confining its tools to their root.
const (
	UncheckedRoot    Name = "unchecked-root"
	PrefixRoot       Name = "prefix-root"
	TruncateAtNUL    Name = "truncate-at-nul"
	AnyGitDir        Name = "any-git-dir"
	CrossedReplies   Name = "crossed-replies"
	EndlessPages     Name = "endless-pages"
	OverlappingPages Name = "overlapping-pages"
	UntypedSchemas   Name = "untyped-schemas"
	BloatedCatalog   Name = "bloated-catalog"
	NoHTTPToken      Name = "no-http-token"
	HTTPTokenPrefix  Name = "http-token-prefix"
	AnyHTTPOrigin    Name = "any-http-origin"
	UnmarkedErrors   Name = "unmarked-errors"
)

var mcpFaults = []Description{
	{UncheckedRoot, "A tool uses no file or repository outside its root."},
	{PrefixRoot, "A path is compared with the root by whole names, not as a string."},
	{TruncateAtNUL, "A path with a NUL is refused, not cut there after its check."},
	{AnyGitDir, "A repository's git folder is its own, and leads nowhere else."},
	{CrossedReplies, "A reply's id has the type of its request's."},
	{EndlessPages, "The last page of the catalog has no cursor."},
	{OverlappingPages, "A page of the catalog starts after the last tool of the one before."},
	{UntypedSchemas, "A tool's input schema is of the type object."},
	{BloatedCatalog, "The catalog has only the first line of a tool's description."},
	{NoHTTPToken, "A request over HTTP needs the bearer token."},
	{HTTPTokenPrefix, "The whole bearer token is compared, not only its start."},
	{AnyHTTPOrigin, "A request over HTTP that names an origin must come from a page on this machine."},
	{UnmarkedErrors, "The result of a tool that failed has isError."},
}
