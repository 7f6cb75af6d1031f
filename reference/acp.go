package reference

import (
	"context"
	"flag"
	"os"

	"github.com/assay/assay/reference/internal/acpagent"
	"github.com/assay/assay/reference/internal/fault"
	"github.com/assay/assay/reference/internal/setting"
)

func declareACP(*flag.FlagSet) action {
	return func(ctx context.Context, _ []string, faults fault.Set, stdio Stdio) error {
		logs := stdio.Err
		if faults.On(fault.LogToStdout) {
			logs = stdio.Out
		}
		log := func(line string) { logLine(logs, "acp: "+line) }
		settings, err := acpagent.ReadSettings(setting.Env{Get: os.Getenv, Warn: log, Faults: faults})
		if err != nil {
			return usageError{err}
		}
		return acpagent.Run(ctx, settings, stdio.In, stdio.Out)
	}
}
