package traces

import (
	"bytes"
	"errors"
	"io"

	"github.com/assay/assay/internal/strictjson"
	"github.com/assay/assay/vectors/wire"
)

// StepThrough judges a capture up to its first violation or its end, and counts the messages that it judged.
// It finds what Next and Step would, sooner: most frames are parsed once instead of twice.
func (j *Judge) StepThrough(capture *CaptureReader) (messages int, v *Violation, err error) {
	for v == nil {
		line, err := capture.nextLine()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return messages, nil, err
		}
		var frame *strictjson.Value
		e, compact := compactEntry(line)
		if compact {
			frame, _ = j.parse(e.Data)
		}
		if e.Line = capture.line; frame == nil {
			if e, err = capture.entry(line); err != nil {
				return messages, nil, err
			}
		}
		if e.Event == "" {
			messages++
		}
		v = j.step(message{Entry: e, frame: frame})
	}
	return messages, v, nil
}

// compactEntry takes apart a line as a CaptureWriter spells it. The entry is right only if its Data,
// which shares the line's memory, turns out to be one JSON value.
func compactEntry(line []byte) (e Entry, ok bool) {
	const safeDigits = 15
	rest, ok := bytes.CutPrefix(line, []byte(`{"at":`))
	digits := 0
	for ; digits < min(len(rest), safeDigits) && rest[digits]-'0' <= 9; digits++ {
		e.AtMS = 10*e.AtMS + int64(rest[digits]-'0')
	}
	if !ok || digits == 0 || digits > 1 && rest[0] == '0' {
		return e, false
	}
	e.From = wire.Agent
	data, ok := bytes.CutPrefix(rest[digits:], []byte(`,"from":"agent","frame":`))
	if !ok {
		e.From = wire.Control
		data, ok = bytes.CutPrefix(data, []byte(`,"from":"control","frame":`))
	}
	e.Data = bytes.TrimSuffix(data, []byte("}"))
	return e, ok && bytes.HasPrefix(data, []byte("{")) && bytes.HasSuffix(data, []byte("}}"))
}
