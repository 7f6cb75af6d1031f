package workspace

import (
	"context"
	"errors"
	"fmt"
)

// Code says why a workspace could not be made.
type Code string

// The codes that Ensure's errors carry.
const (
	BadRequest  Code = "bad_request"  // the URL or the folder's name is unusable
	BadRef      Code = "bad_ref"      // the branch name is not one
	NotAClone   Code = "not_a_clone"  // the folder holds something else
	FetchFailed Code = "fetch_failed" // the remote did not deliver the branch
	TooLarge    Code = "too_large"    // a size limit was passed
	UnsafeTree  Code = "unsafe_tree"  // the branch holds a path that must not be written
	Aborted     Code = "aborted"      // the caller's context ended
	Failed      Code = "failed"       // anything else, such as a full disk
)

type codedError struct {
	code Code
	text string
}

func (e *codedError) Error() string { return e.text }

// CodeOf returns the code of an error from Ensure, or "" for nil.
func CodeOf(err error) Code {
	if err == nil {
		return ""
	}
	if coded, ok := errors.AsType[*codedError](err); ok {
		return coded.code
	}
	return Failed
}

func errorf(code Code, format string, args ...any) error {
	return &codedError{code, fmt.Sprintf(format, args...)}
}

func aborted(ctx context.Context) error {
	return errorf(Aborted, "stopped before the workspace was ready (%v)", context.Cause(ctx))
}

func tooLarge(what string, limit int64) error {
	return errorf(TooLarge, "the %s is larger than the limit of %d bytes; raise the limit to clone this repository", what, limit)
}
