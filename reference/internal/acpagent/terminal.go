package acpagent

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/coder/acp-go-sdk"

	"github.com/assay/assay/reference/internal/fault"
	"github.com/assay/assay/reference/internal/proctree"
)

// terminalGrace is how long after a cancel the editor has to name and release a terminal.
const terminalGrace = 2 * time.Second

// execute runs a command in the editor's terminal. The editor decides its environment, and how far a kill reaches.
func (e *editor) execute(ctx context.Context, command proctree.Command) (string, error) {
	lasting, end := context.WithCancel(context.WithoutCancel(ctx))
	defer end()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(terminalGrace, end) })()

	terminal, err := e.conn.CreateTerminal(lasting, acp.CreateTerminalRequest{
		SessionId: e.session, Command: command.Args[0], Args: command.Args[1:], Cwd: &command.Dir,
		OutputByteLimit: new(int64(proctree.MaxOutputBytes)),
	})
	if err != nil {
		return "", fmt.Errorf("creating a terminal: %w", err)
	}
	id := terminal.TerminalId
	defer func() {
		if ctx.Err() != nil && e.faults.On(fault.KeepTerminal) {
			return
		}
		// Releasing a terminal also kills its command.
		_, _ = e.conn.ReleaseTerminal(lasting, acp.ReleaseTerminalRequest{SessionId: e.session, TerminalId: id})
	}()

	exit, err := e.conn.WaitForTerminalExit(ctx, acp.WaitForTerminalExitRequest{SessionId: e.session, TerminalId: id})
	if err != nil {
		return "", fmt.Errorf("waiting for the terminal: %w", err)
	}
	output, err := e.conn.TerminalOutput(ctx, acp.TerminalOutputRequest{SessionId: e.session, TerminalId: id})
	switch {
	case err != nil:
		err = fmt.Errorf("reading the terminal: %w", err)
	case exit.ExitCode == nil:
		err = errors.New("a signal ended the command")
	case *exit.ExitCode != 0:
		err = fmt.Errorf("exit status %d", *exit.ExitCode)
	}
	return output.Output, err
}
