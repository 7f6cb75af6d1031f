package fault

// Faults of the discovery gateway.
const (
	ExtraTools                 Name = "extra-tools"
	RPCErrors                  Name = "rpc-errors"
	ListUnloadable             Name = "list-unloadable"
	AlwaysReady                Name = "always-ready"
	WholeSchemaForAction       Name = "whole-schema-for-action"
	UnknownActionIsError       Name = "unknown-action-is-error"
	NoSuggestions              Name = "no-suggestions"
	SuggestByOrder             Name = "suggest-by-order"
	UnboundedSuggestions       Name = "unbounded-suggestions"
	SuggestAnything            Name = "suggest-anything"
	SearchOr                   Name = "search-or"
	SearchNamesOnly            Name = "search-names-only"
	SearchCaseSensitive        Name = "search-case-sensitive"
	SearchUnranked             Name = "search-unranked"
	SearchUnscoped             Name = "search-unscoped"
	SearchUnbounded            Name = "search-unbounded"
	SearchKeepsName            Name = "search-keeps-name"
	NoRelaxedSearch            Name = "no-relaxed-search"
	SilentRelaxing             Name = "silent-relaxing"
	DestructiveFirst           Name = "destructive-first"
	VagueMiss                  Name = "vague-miss"
	BlankSearchOK              Name = "blank-search-ok"
	NoDegrade                  Name = "no-degrade"
	AlwaysDegrade              Name = "always-degrade"
	UnboundedIndex             Name = "unbounded-index"
	NoUsageHelp                Name = "no-usage-help"
	AlwaysUsageHelp            Name = "always-usage-help"
	NoFailureHint              Name = "no-failure-hint"
	HelpMasksError             Name = "help-masks-error"
	ShellArguments             Name = "shell-arguments"
	RawArguments               Name = "raw-arguments"
	TrustExitCode              Name = "trust-exit-code"
	NoConfirmation             Name = "no-confirmation"
	GateActionOnly             Name = "gate-action-only"
	GateSubstring              Name = "gate-substring"
	ConfirmedBlocked           Name = "confirmed-blocked"
	IgnoreDenyIrreversible     Name = "ignore-deny-irreversible"
	NoManagedTurns             Name = "no-managed-turns"
	StickyManagedTurn          Name = "sticky-managed-turn"
	ManagedBlocksAll           Name = "managed-blocks-all"
	ConfirmedSkipsManaged      Name = "confirmed-skips-managed"
	StickyUser                 Name = "sticky-user"
	UserFromBody               Name = "user-from-body"
	RawUserID                  Name = "raw-user-id"
	SharedSecrets              Name = "shared-secrets"
	AnonymousDelegation        Name = "anonymous-delegation"
	NoDelegation               Name = "no-delegation"
	SkillAnyPath               Name = "skill-any-path"
	SkillFollowsLinks          Name = "skill-follows-links"
	SkillAnySize               Name = "skill-any-size"
	SkillAnyBytes              Name = "skill-any-bytes"
	SkillPathInErrors          Name = "skill-path-in-errors"
	SkillEager                 Name = "skill-eager"
	SkillBodyNames             Name = "skill-body-names"
	SkillStaleCatalog          Name = "skill-stale-catalog"
	NestedAnyTool              Name = "nested-any-tool"
	NestedUngated              Name = "nested-ungated"
	NestedUndecidedRuns        Name = "nested-undecided-runs"
	NestedNoAudit              Name = "nested-no-audit"
	NestedInheritsConfirmation Name = "nested-inherits-confirmation"
	RetryUnknown               Name = "retry-unknown"
	UnknownAsFailure           Name = "unknown-as-failure"
	TrustUnknownReport         Name = "trust-unknown-report"
	NestedDenyExactOnly        Name = "nested-deny-exact-only"
	HeaderWidensReach          Name = "header-widens-reach"
	SkillPrefixRoot            Name = "skill-prefix-root"
	TrustOutput                Name = "trust-output"
)

var gatewayFaults = []Description{
	{ExtraTools, "The MCP catalog has six tools, however large the registry is."},
	{RPCErrors, "A fault in a call is a result with isError, not a JSON-RPC error."},
	{ListUnloadable, "Broken manifests and folders that begin with _ are not listed."},
	{AlwaysReady, "A capability that lacks a secret or a tool is not ready."},
	{WholeSchemaForAction, "A request for one action returns only that action."},
	{UnknownActionIsError, "An unknown action is answered with guidance, not an error."},
	{NoSuggestions, "An unknown action is answered with the nearest names."},
	{SuggestByOrder, "Suggestions count shared words, in whatever order."},
	{UnboundedSuggestions, "The list of suggestions is short."},
	{SuggestAnything, "Unrelated names are not suggested."},
	{SearchOr, "A search keeps only the actions that match the most terms."},
	{SearchNamesOnly, "A search reads the descriptions of actions."},
	{SearchCaseSensitive, "A search ignores case."},
	{SearchUnranked, "The best match comes first."},
	{SearchUnscoped, "A search is limited by name and kind."},
	{SearchUnbounded, "A search returns at most 20 matches."},
	{SearchKeepsName, "A term that repeats the name of the searched capability is removed."},
	{NoRelaxedSearch, "When no action matches every term, the nearest ones are returned."},
	{SilentRelaxing, "A relaxed search says which terms it dropped."},
	{DestructiveFirst, "A destructive action that was not asked for ranks last."},
	{VagueMiss, "A miss is called conclusive, and a capability's name alone is not a match."},
	{BlankSearchOK, "A search with no terms is an error."},
	{NoDegrade, "A schema over the size limit becomes an index."},
	{AlwaysDegrade, "A schema within the size limit is returned whole."},
	{UnboundedIndex, "An index over the size limit omits its names."},
	{NoUsageHelp, "A usage error carries the valid arguments or actions."},
	{AlwaysUsageHelp, "Only a failure about usage carries a schema."},
	{NoFailureHint, "A failed run says how to look its action up."},
	{HelpMasksError, "Help is added to a failure, and never replaces it."},
	{ShellArguments, "Arguments reach a child without a shell."},
	{RawArguments, "Booleans become bare flags or nothing, and objects and arrays become JSON."},
	{TrustExitCode, "A run is ok only if it printed JSON without an error."},
	{NoConfirmation, "An irreversible action needs a confirmed tool."},
	{GateActionOnly, "The confirmation gate reads the capability's name too."},
	{GateSubstring, "The confirmation gate matches whole words."},
	{ConfirmedBlocked, "A confirmed tool runs an irreversible action."},
	{IgnoreDenyIrreversible, "The operator can forbid irreversible actions altogether."},
	{NoManagedTurns, "A managed turn cannot start a second orchestration loop."},
	{StickyManagedTurn, "A managed turn lasts for one request."},
	{ManagedBlocksAll, "A managed turn blocks only the listed agent actions."},
	{ConfirmedSkipsManaged, "Confirmation does not lift the block of a managed turn."},
	{StickyUser, "A user's identity lasts for one request."},
	{UserFromBody, "Nothing in a request's body sets its user."},
	{RawUserID, "An id is cleaned before it names a folder."},
	{SharedSecrets, "A user's own secret comes before a shared one."},
	{AnonymousDelegation, "A delegated run names its user and workspace."},
	{NoDelegation, "A host-only capability is sent to the host runner."},
	{SkillAnyPath, "A resource's path lies below one of the skill's three folders."},
	{SkillFollowsLinks, "A link that leaves a skill is neither listed nor read."},
	{SkillAnySize, "A resource over the size limit is refused."},
	{SkillAnyBytes, "A resource that is not UTF-8 is refused."},
	{SkillPathInErrors, "A refusal does not show where the registry is."},
	{SkillEager, "A skill lists its resources, to be read on demand."},
	{SkillBodyNames, "The catalog shows a skill under its registered name."},
	{SkillStaleCatalog, "Skills are read afresh for every listing."},
	{NestedAnyTool, "A program reaches only the tools that its turn allows."},
	{NestedUngated, "Each call of a program passes the gate."},
	{NestedUndecidedRuns, "A program's call that no rule decides does not run."},
	{NestedNoAudit, "The decision on a program's call is recorded before the answer."},
	{NestedInheritsConfirmation, "Confirming a program does not confirm its calls."},
	{RetryUnknown, "A desktop action whose outcome is unknown is not run again."},
	{UnknownAsFailure, "A desktop action that did not finish cleanly is reported as unknown."},
	{TrustUnknownReport, "A child's report of an unknown outcome is checked before it is passed on."},
	{NestedDenyExactOnly, "A wildcard in the deny list denies every action of its tool."},
	{HeaderWidensReach, "A request's allowed tools add nothing to the operator's."},
	{SkillPrefixRoot, "A link's end is compared with the skill's folder by whole names."},
	{TrustOutput, "A tool that exits badly has failed, whatever it prints."},
}
