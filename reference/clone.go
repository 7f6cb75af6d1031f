package reference

import (
	"context"
	"errors"
	"flag"
	"fmt"

	"github.com/assay/assay/reference/internal/fault"
	"github.com/assay/assay/reference/internal/workspace"
)

func declareClone(flags *flag.FlagSet) action {
	var req workspace.Request
	flags.StringVar(&req.Branch, "branch", "", "check out `BRANCH` (default: the remote's default branch)")
	flags.StringVar(&req.User, "user", "", "send the token as `USER` (default: "+workspace.DefaultUser+")")
	flags.Int64Var(&req.MaxBytes, "max-bytes", 0, "fail if the transfer or the checkout passes `N` bytes (default: no limit)")
	tokenFile := flags.String("token-file", "", "read the token from `FILE`")

	return func(ctx context.Context, operands []string, faults fault.Set, stdio Stdio) (err error) {
		req.URL, req.Dir = operands[0], operands[1]
		if req.MaxBytes < 0 {
			return usageError{errors.New("--max-bytes cannot be negative")}
		}
		if req.Token, err = workspace.ReadToken(*tokenFile); err != nil {
			return usageError{fmt.Errorf("reading --token-file: %w", err)}
		}
		log := func(line string) { logLine(stdio.Err, "clone: "+line) }
		return workspace.New(faults, log).Ensure(ctx, req)
	}
}
