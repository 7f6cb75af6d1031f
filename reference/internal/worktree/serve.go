// Package worktree is a driver of git worktrees that stays in its managed folder. A ref comes
// back from storage, so it is a claim to be proved, never an authority. The driver does not
// defend against another process that swaps folders for links during a call.
package worktree

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/assay/assay/reference/internal/fault"
)

const maxRequestBytes = 1 << 20

type ref struct {
	RepoRoot     string `json:"repoRoot"`
	WorktreePath string `json:"worktreePath"`
	Branch       string `json:"branch"`
}

type request struct {
	Op           string `json:"op"`
	RepoRoot     string `json:"repoRoot"`
	WorktreesDir string `json:"worktreesDir"`
	Label        string `json:"label"`
	BaseRef      string `json:"baseRef"`
	Ref          ref    `json:"ref"`
}

type reply struct {
	OK    bool   `json:"ok"`
	Error string `json:"error,omitempty"`
	Ref   ref    `json:"ref,omitzero"`
	*inspection
}

type inspection struct {
	Exists  bool `json:"exists"`
	IsDirty bool `json:"isDirty"`
}

// Serve answers one request. A refusal is both written as a reply and returned.
func Serve(ctx context.Context, in io.Reader, out io.Writer, faults fault.Set) error {
	answer, err := carryOut(ctx, in, faults)
	if answer.OK = err == nil; err != nil {
		answer = reply{Error: err.Error()}
	}
	return errors.Join(err, json.NewEncoder(out).Encode(answer))
}

func carryOut(ctx context.Context, in io.Reader, faults fault.Set) (answer reply, err error) {
	req, err := read(ctx, in)
	if err != nil {
		return answer, fmt.Errorf("reading the request, one JSON object of at most 1 MiB: %w", err)
	}
	d, err := open(req.RepoRoot, req.WorktreesDir, faults)
	if err != nil {
		return answer, err
	}
	unlock, err := lock(ctx, d.managed)
	if err != nil {
		return answer, fmt.Errorf("locking the managed folder: %w", err)
	}
	defer unlock()

	switch req.Op {
	case "create":
		answer.Ref, err = d.create(ctx, req.Label, req.BaseRef)
	case "branch":
		answer.Ref, err = d.branch(ctx, req.Ref, req.Label)
	case "inspect":
		answer.inspection, err = d.inspect(ctx, req.Ref)
	case "dispose":
		err = d.dispose(ctx, req.Ref)
	default:
		err = fmt.Errorf("there is no op %q; use create, branch, inspect or dispose", req.Op)
	}
	return answer, err
}

// read gives up when ctx ends. The read itself cannot be interrupted, and ends with the input.
func read(ctx context.Context, in io.Reader) (request, error) {
	var req request
	done := make(chan error, 1)
	go func() { done <- json.NewDecoder(io.LimitReader(in, maxRequestBytes)).Decode(&req) }()
	select {
	case err := <-done:
		return req, err
	case <-ctx.Done():
		return request{}, ctx.Err()
	}
}
