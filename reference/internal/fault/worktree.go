package fault

// Faults of the worktree driver.
const (
	AnyLabel           Name = "any-label"
	LabelThroughLink   Name = "label-through-link"
	ShareWorktree      Name = "share-worktree"
	ReplaceWorktree    Name = "replace-worktree"
	ResetBranch        Name = "reset-branch"
	RawBaseRef         Name = "raw-base-ref"
	IgnoreBaseRef      Name = "ignore-base-ref"
	EmptyWorktree      Name = "empty-worktree"
	WorktreeHooks      Name = "worktree-hooks"
	LexicalManagedDir  Name = "lexical-managed-dir"
	TrustRefRepo       Name = "trust-ref-repo"
	TrustRefPath       Name = "trust-ref-path"
	TrustRefBranch     Name = "trust-ref-branch"
	LexicalRefPath     Name = "lexical-ref-path"
	RemoveUnlisted     Name = "remove-unlisted"
	InspectUnlisted    Name = "inspect-unlisted"
	StrictDispose      Name = "strict-dispose"
	IgnoreListErrors   Name = "ignore-list-errors"
	IgnoreRemoveErrors Name = "ignore-remove-errors"
	FindByBranch       Name = "find-by-branch"
	ChmodThroughLinks  Name = "chmod-through-links"
	IgnoreUntracked    Name = "ignore-untracked"
	TrustListing       Name = "trust-listing"
	BranchFromMain     Name = "branch-from-main"
)

var worktreeFaults = []Description{
	{AnyLabel, "A worktree's label is one plain name."},
	{LabelThroughLink, "A label that names a symlink is refused."},
	{ShareWorktree, "A worktree is never handed out twice."},
	{ReplaceWorktree, "A worktree is never removed to make room for a new one."},
	{ResetBranch, "A new worktree never takes over a branch that exists."},
	{RawBaseRef, "A base ref is resolved to a commit before any other git command sees it."},
	{IgnoreBaseRef, "A worktree starts at the base ref that was asked for."},
	{EmptyWorktree, "A new worktree is checked out."},
	{WorktreeHooks, "The repository's hooks do not run for a worktree."},
	{LexicalManagedDir, "The managed folder is resolved before paths are compared with it."},
	{TrustRefRepo, "A worktree ref must name the configured repository."},
	{TrustRefPath, "A worktree ref must lie in the managed folder."},
	{TrustRefBranch, "A worktree ref must name the branch that goes with its path."},
	{LexicalRefPath, "A worktree ref's path is resolved before it is judged."},
	{RemoveUnlisted, "Only a folder that the repository lists as a worktree is removed."},
	{InspectUnlisted, "Only a folder that the repository lists as a worktree is inspected."},
	{StrictDispose, "A worktree that is already gone counts as disposed of."},
	{IgnoreListErrors, "A repository that cannot list its worktrees is not taken to have none."},
	{IgnoreRemoveErrors, "A failed removal fails the disposal."},
	{FindByBranch, "A worktree is found by its path, whatever branch it is on now."},
	{ChmodThroughLinks, "Making a worktree removable follows no symlink."},
	{IgnoreUntracked, "An untracked file makes a worktree dirty."},
	{TrustListing, "A worktree that the repository lists exists only if its folder does."},
	{BranchFromMain, "A branch of a worktree starts at that worktree's commit."},
}
