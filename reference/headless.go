package reference

import (
	"context"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/assay/assay/reference/internal/fault"
	"github.com/assay/assay/reference/internal/headless"
	"github.com/assay/assay/reference/internal/permit"
)

func declareHeadless(flags *flag.FlagSet) action {
	var job headless.Job
	kinds := []permit.Kind{permit.Write, permit.Shell, permit.Fetch, permit.MCP}
	flags.Func("allow", "allow these `KINDS` of call, which are otherwise refused: write (in the workspace), shell, fetch, mcp", func(list string) error {
		for name := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' || r == ' ' }) {
			i := slices.IndexFunc(kinds, func(k permit.Kind) bool { return k.String() == name })
			if i < 0 {
				return fmt.Errorf("%q is neither write, shell, fetch nor mcp", name)
			}
			job.Allowed = append(job.Allowed, kinds[i])
		}
		return nil
	})
	return func(ctx context.Context, operands []string, faults fault.Set, stdio Stdio) error {
		settings, err := readSettings("headless", faults, stdio)
		if err != nil {
			return err
		}
		if job.Dir, err = os.Getwd(); err != nil {
			return fmt.Errorf("finding the working folder: %w", err)
		}
		if job.Prompt, job.Out = stdio.In, stdio.Out; len(operands) > 0 {
			job.Prompt = strings.NewReader(operands[0])
		}
		return headless.Run(ctx, settings, job)
	}
}
