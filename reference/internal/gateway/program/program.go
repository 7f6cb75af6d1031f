// Package program runs a model's Starlark program, whose only way out is call(tool, action, args).
//
// Steps, calls, output and time are limited. Memory is not: Starlark caps only a single
// allocation, at 1 GiB.
package program

import (
	"context"
	"fmt"
	"strings"
	"time"

	"go.starlark.net/lib/json"
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

const (
	maxSteps       = 1_000_000
	maxCalls       = 100
	maxOutputBytes = 64 << 10
	maxDuration    = 5 * time.Minute
)

// A Caller runs a tool's action. Its arguments and its answer are JSON. An error ends the program.
type Caller func(ctx context.Context, tool, action string, args []byte) ([]byte, error)

// Run executes a program and returns what it printed, also if it failed.
func Run(ctx context.Context, source string, call Caller) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, maxDuration)
	defer cancel()

	var output strings.Builder
	var overflow error
	thread := &starlark.Thread{Print: func(thread *starlark.Thread, line string) {
		if output.Len()+len(line) >= maxOutputBytes {
			overflow = fmt.Errorf("the program printed more than %d bytes; print less", maxOutputBytes)
			thread.Cancel(overflow.Error())
			return
		}
		output.WriteString(line + "\n")
	}}
	thread.SetMaxExecutionSteps(maxSteps)
	defer context.AfterFunc(ctx, func() { thread.Cancel(ctx.Err().Error()) })()

	options := &syntax.FileOptions{While: true, TopLevelControl: true, GlobalReassign: true}
	_, err := starlark.ExecFileOptions(options, thread, "program", source, starlark.StringDict{"call": builtin(ctx, call)})
	if overflow != nil {
		err = overflow
	}
	return output.String(), err
}

func builtin(ctx context.Context, call Caller) *starlark.Builtin {
	calls := 0
	return starlark.NewBuiltin("call", func(thread *starlark.Thread, b *starlark.Builtin, positional starlark.Tuple, named []starlark.Tuple) (starlark.Value, error) {
		if calls++; calls > maxCalls {
			return nil, fmt.Errorf("a program may make at most %d calls", maxCalls)
		}
		var tool, action string
		args := starlark.NewDict(0)
		if err := starlark.UnpackArgs(b.Name(), positional, named, "tool", &tool, "action?", &action, "args?", &args); err != nil {
			return nil, err
		}
		encoded, err := starlark.Call(thread, json.Module.Members["encode"], starlark.Tuple{args}, nil)
		if err != nil {
			return nil, err
		}
		text, _ := starlark.AsString(encoded)
		answer, err := call(ctx, tool, action, []byte(text))
		if err != nil {
			return nil, err
		}
		return starlark.Call(thread, json.Module.Members["decode"], starlark.Tuple{starlark.String(answer)}, nil)
	})
}
