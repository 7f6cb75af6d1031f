package recordlink

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"

	"github.com/assay/assay/traces"
)

// headBytes is more than a trace may have.
const headBytes = 4<<20 + 1

// Read adds the entries of a capture or a trace.
func (r *Recording) Read(ctx context.Context, source io.Reader) error {
	in := bufio.NewReaderSize(source, headBytes)
	head, err := in.Peek(headBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	trace, traceErr := traces.ReadTrace(bytes.NewReader(head))
	if traceErr == nil {
		for _, entry := range trace.Entries {
			r.Add(entry)
		}
		return nil
	}
	traceLike := bytes.Contains(head, []byte(`"frames"`))
	capture := traces.NewCaptureReader(in)
	for first := true; ctx.Err() == nil; first = false {
		switch entry, err := capture.Next(); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil && first && traceLike:
			return traceErr
		case err != nil:
			return err
		default:
			r.Add(entry)
		}
	}
	return ctx.Err()
}
