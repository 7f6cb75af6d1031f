package reference

import (
	"bufio"
	"context"
	"encoding/json"
	"flag"
	"fmt"

	"github.com/assay/assay/reference/internal/fault"
	"github.com/assay/assay/reference/internal/validate"
	"github.com/assay/assay/vectors"
)

const maxRequestBytes = 16 << 20

// declarePack adds --contract, and returns the function that opens the pack.
func declarePack(flags *flag.FlagSet) func() (*vectors.Pack, error) {
	dir := flags.String("contract", "", "use the pack in `DIR` (default: the built-in one)")
	return func() (*vectors.Pack, error) {
		if *dir == "" {
			return vectors.Builtin(), nil
		}
		pack, err := vectors.Load(*dir)
		if err != nil {
			return nil, usageError{fmt.Errorf("reading --contract: %w", err)}
		}
		return pack, nil
	}
}

func declareContract(flags *flag.FlagSet) action {
	openPack := declarePack(flags)
	return func(ctx context.Context, _ []string, faults fault.Set, stdio Stdio) error {
		pack, err := openPack()
		if err != nil {
			return err
		}
		// A read cannot be interrupted, so this goroutine ends only with the input.
		done := make(chan error, 1)
		go func() { done <- answerVectors(validate.New(pack, faults), stdio) }()
		select {
		case err := <-done:
			return err
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

func answerVectors(validator validate.Validator, stdio Stdio) error {
	type answer struct {
		ID    json.RawMessage `json:"id"`
		Valid bool            `json:"valid"`
	}
	lines, out := bufio.NewScanner(stdio.In), json.NewEncoder(stdio.Out)
	lines.Buffer(nil, maxRequestBytes)
	for n := 1; lines.Scan(); n++ {
		var request struct {
			ID    json.RawMessage `json:"id"`
			Kind  string          `json:"kind"`
			Bytes []byte          `json:"base64"`
		}
		if err := json.Unmarshal(lines.Bytes(), &request); err != nil || request.ID == nil || request.Kind == "" {
			return fmt.Errorf(`line %d is not a request; send {"id", "kind", "base64"} on each line`, n)
		}
		_, violation := validator.Check(request.Kind, request.Bytes)
		if err := out.Encode(answer{request.ID, violation == nil}); err != nil {
			return fmt.Errorf("answering line %d: %w", n, err)
		}
	}
	if err := lines.Err(); err != nil {
		return fmt.Errorf("reading a line of at most %d bytes: %w", maxRequestBytes, err)
	}
	return nil
}
