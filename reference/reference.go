// Package reference is the agent that assay certifies by default: one core
// with thin fronts. Each of its faults switches off one real guard, so that
// every check can be seen to fail.
package reference

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/assay/assay/reference/internal/core"
	"github.com/assay/assay/reference/internal/fault"
)

// Stdio holds the streams of a front. A nil stream is empty, or discards.
type Stdio struct {
	In       io.Reader
	Out, Err io.Writer
}

// Front is one way to start the agent.
type Front struct{ Name, Summary string }

// Fault is a defect that any front can be started with, as --fault NAME.
type Fault struct {
	Name string
	// Guard is one sentence: the guard that the fault switches off.
	Guard string
}

const (
	exitOK = iota
	exitFailed
	exitUsage
	exitSignalled = 128
)

// An action is a front whose flags have been parsed.
type action func(ctx context.Context, operands []string, faults fault.Set, stdio Stdio) error

type frontDef struct {
	Front
	// operands are names for the help. One in brackets may be left out.
	operands []string
	declare  func(*flag.FlagSet) action
}

var fronts = []frontDef{
	{Front{"clone", "Clone a branch into a folder, or refresh the clone that is there."}, []string{"URL", "DIR"}, declareClone},
	{Front{"worktree", "Create, branch, inspect or dispose of a git worktree: one JSON request on standard input, one reply."}, nil, declareWorktree},
	{Front{"contract", "Say whether each frame or body on standard input is valid, a JSON line each way."}, nil, declareContract},
	{Front{"link", "Stay connected to the control plane that the LOCAL_AGENT_* variables name."}, nil, declareLink},
	{Front{"acp", "Serve an editor over ACP on standard input and output, with the model at OPENAI_BASE_URL."}, nil, declareACP},
	{Front{"headless", "Answer one prompt, or standard input, in the working folder with nobody to ask."}, []string{"[PROMPT]"}, declareHeadless},
	{Front{"terminal", "Work in the working folder on this terminal. Escape stops a turn, and Ctrl-D quits."}, nil, declareTerminal},
	{Front{"mcp", "Serve file and git tools, or a registry's discovery tools, over MCP."}, nil, declareMCP},
}

// usageError marks a mistake in the command line.
type usageError struct{ error }

// Fronts lists the fronts that Run knows.
func Fronts() []Front {
	var all []Front
	for _, f := range fronts {
		all = append(all, f.Front)
	}
	return all
}

// Faults lists the faults, by topic.
func Faults() []Fault {
	var all []Fault
	for _, f := range fault.All() {
		all = append(all, Fault{Name: string(f.Name), Guard: f.Guard})
	}
	return all
}

// Run runs a front and returns its exit code: 0, 1 if it failed, or 2 for bad
// usage. With -h it prints the front's help. Cancel ctx, and it returns once it
// has cleaned up. Only headless and terminal also handle signals, and then
// return 128 plus the signal's number.
func Run(ctx context.Context, front string, args []string, stdio Stdio) int {
	stdio = stdio.orEmpty()
	i := slices.IndexFunc(fronts, func(f frontDef) bool { return f.Name == front })
	if i < 0 {
		var names []string
		for _, f := range fronts {
			names = append(names, f.Name)
		}
		logLine(stdio.Err, fmt.Sprintf("the reference has no front %q; use one of: %s", front, strings.Join(names, ", ")))
		return exitUsage
	}
	err := fronts[i].run(ctx, args, stdio)
	switch ending, signalled := errors.AsType[core.Signalled](err); {
	case err == nil:
		return exitOK
	case signalled:
		logLine(stdio.Err, fmt.Sprintf("%s: %v", front, err))
		return exitSignalled + int(ending.Signal)
	case errors.As(err, new(usageError)):
		logLine(stdio.Err, fmt.Sprintf("%s: %v; see assay reference %[1]s -h", front, err))
		return exitUsage
	default:
		logLine(stdio.Err, fmt.Sprintf("%s: %v", front, err))
		return exitFailed
	}
}

func (f frontDef) run(ctx context.Context, args []string, stdio Stdio) error {
	flags := flag.NewFlagSet(f.Name, flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	faultName := flags.String("fault", "", "switch off the guard that the fault `NAME` stands for; commas separate several")
	act := f.declare(flags)

	err := flags.Parse(args)
	if errors.Is(err, flag.ErrHelp) {
		f.printHelp(stdio.Out, flags)
		return nil
	}
	if err != nil {
		return usageError{err}
	}
	faults, err := fault.Parse(*faultName)
	if err != nil {
		return usageError{err}
	}
	if n := flags.NArg(); n > len(f.operands) || n < len(f.operands) && !strings.HasPrefix(f.operands[n], "[") {
		return usageError{fmt.Errorf("expected %s", f.synopsis())}
	}
	return act(ctx, flags.Args(), faults, stdio)
}

func (f frontDef) synopsis() string {
	return strings.Join(append([]string{"[flags]"}, f.operands...), " ")
}

func (f frontDef) printHelp(w io.Writer, flags *flag.FlagSet) {
	fmt.Fprintf(w, "%s\n\nUsage:\n  assay reference %s %s\n\nFlags:\n", f.Summary, f.Name, f.synopsis())
	flags.VisitAll(func(fl *flag.Flag) {
		value, usage := flag.UnquoteUsage(fl)
		fmt.Fprintf(w, "  --%-22s %s\n", fl.Name+" "+value, usage)
	})
	fmt.Fprint(w, "\nassay explain CHECK names the faults that a check catches.\n")
}

func (s Stdio) orEmpty() Stdio {
	if s.In == nil {
		s.In = strings.NewReader("")
	}
	if s.Out == nil {
		s.Out = io.Discard
	}
	if s.Err == nil {
		s.Err = io.Discard
	}
	return s
}

// logLine blanks control characters, because the text may quote a server.
func logLine(w io.Writer, text string) {
	fmt.Fprintln(w, strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text))
}
