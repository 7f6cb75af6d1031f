package reference

import (
	"context"
	"flag"

	"github.com/assay/assay/reference/internal/fault"
	"github.com/assay/assay/reference/internal/worktree"
)

func declareWorktree(*flag.FlagSet) action {
	return func(ctx context.Context, _ []string, faults fault.Set, stdio Stdio) error {
		return worktree.Serve(ctx, stdio.In, stdio.Out, faults)
	}
}
