package fault

// Faults in serving MCP, and in confining its tools to their root.
var (
	UncheckedRoot    = define("unchecked-root", "A tool uses no file or repository outside its root.")
	PrefixRoot       = define("prefix-root", "A path is compared with the root by whole names, not as a string.")
	TruncateAtNUL    = define("truncate-at-nul", "A path with a NUL is refused, not cut there after its check.")
	AnyGitDir        = define("any-git-dir", "A repository's git folder is its own, and leads nowhere else.")
	CrossedReplies   = define("crossed-replies", "A reply's id has the type of its request's.")
	EndlessPages     = define("endless-pages", "The last page of the catalog has no cursor.")
	OverlappingPages = define("overlapping-pages", "A page of the catalog starts after the last tool of the one before.")
	UntypedSchemas   = define("untyped-schemas", "A tool's input schema is of the type object.")
	BloatedCatalog   = define("bloated-catalog", "The catalog has only the first line of a tool's description.")
	NoHTTPToken      = define("no-http-token", "A request over HTTP needs the bearer token.")
	HTTPTokenPrefix  = define("http-token-prefix", "The whole bearer token is compared, not only its start.")
	AnyHTTPOrigin    = define("any-http-origin", "A request over HTTP that names an origin must come from a page on this machine.")
	SameOriginAsHost = define("same-origin-as-host", "A page is not trusted because its origin equals the Host header, which DNS rebinding brings about.")
	UnmarkedErrors   = define("unmarked-errors", "The result of a tool that failed has isError.")

	EmptyCursor       = define("empty-cursor", "The last page of the catalog leaves its cursor out, and does not send an empty one.")
	CapitalKeys       = define("capital-keys", "The members of the catalog are named in the protocol's own case.")
	AnyRequestVersion = define("any-request-version", "A request that names an unknown protocol version is refused.")
	ListenEverywhere  = define("listen-everywhere", "The HTTP server listens on loopback only.")
	SharedRequestIDs  = define("shared-request-ids", "Over HTTP, a request's id means nothing outside its own exchange.")
)
