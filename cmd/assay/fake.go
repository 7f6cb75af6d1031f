package main

import (
	"fmt"
	"io"
	"net"
	"sync"

	"github.com/spf13/cobra"

	"github.com/assay/assay/internal/text"
	"github.com/assay/assay/internal/userfile"
)

func newFake() *cobra.Command {
	cmd := group("fake NAME", "Run one fake by itself")
	cmd.AddCommand(newFakeGit(), newFakeControl(), newFakeAgent2(), newFakeLLM(), newFakeMCP())
	return cmd
}

func readFakeScript[S any](args []string) (script S, err error) {
	if len(args) == 0 {
		return script, nil
	}
	file, err := userfile.ReadYAML(args[0])
	if err == nil {
		err = file.Decode(&script)
	}
	return script, err
}

// linePrinter may be used from any goroutine.
func linePrinter(out io.Writer) func(format string, args ...any) {
	var mu sync.Mutex
	return func(format string, args ...any) {
		mu.Lock()
		defer mu.Unlock()
		fmt.Fprintln(out, text.Line(fmt.Sprintf(format, args...)))
	}
}

// A fake is a server that runs from a script of type S until the command is interrupted.
type fake[S any] struct {
	name, short, long string
	// start prints its addresses and then its traffic, a line at a time, and returns what stops it.
	start func(script S, addr string, say func(format string, args ...any)) (stop func() error, err error)
}

func (f fake[S]) command() *cobra.Command {
	var addr string
	cmd := &cobra.Command{
		Use: f.name + " [SCRIPT]", Short: f.short, Long: f.long, Args: takes(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if host, _, err := net.SplitHostPort(addr); err != nil || host != "localhost" && !net.ParseIP(host).IsLoopback() {
				return fmt.Errorf("--listen takes a loopback address and a port, such as 127.0.0.1:8080, not %q", addr)
			}
			script, err := readFakeScript[S](args)
			if err != nil {
				return err
			}
			stop, err := f.start(script, addr, linePrinter(cmd.OutOrStdout()))
			if err != nil && len(args) == 1 {
				return fmt.Errorf("%s: %w", args[0], err)
			} else if err != nil {
				return err
			}
			<-cmd.Context().Done()
			return stop()
		},
	}
	cmd.Flags().StringVar(&addr, "listen", "127.0.0.1:0", "listen on this loopback `ADDRESS`; port 0 picks a free one")
	return cmd
}
