package reference

import (
	"context"
	"flag"
	"os"
	"sync"

	"github.com/assay/assay/reference/internal/agent"
	"github.com/assay/assay/reference/internal/fault"
)

func declareLink(flags *flag.FlagSet) action {
	openPack := declarePack(flags)
	return func(ctx context.Context, _ []string, faults fault.Set, stdio Stdio) error {
		pack, err := openPack()
		if err != nil {
			return err
		}
		settings, err := agent.ReadSettings(os.Getenv, pack)
		if err != nil {
			return usageError{err}
		}
		var mu sync.Mutex
		return agent.Run(ctx, settings, pack, faults, func(line string) {
			mu.Lock()
			defer mu.Unlock()
			logLine(stdio.Err, "link: "+line)
		})
	}
}
