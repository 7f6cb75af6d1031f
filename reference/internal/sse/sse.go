// Package sse reads server-sent events.
package sse

import (
	"bufio"
	"bytes"
	"errors"
	"io"
)

// MaxEventBytes is far above the limits of a frame and of a content line, so an event that is cut here is refused later.
const MaxEventBytes = 2 << 20

// Read reads server-sent events whose lines end in LF or CRLF. An event that the stream does not finish is dropped.
func Read(stream io.Reader, each func(data []byte) bool) error {
	reader := bufio.NewReader(stream)
	var data []byte
	for {
		line, err := readLine(reader)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if value, isData := bytes.CutPrefix(line, []byte("data:")); isData {
			data = appendBounded(data, append(bytes.TrimPrefix(value, []byte(" ")), '\n'))
		} else if len(line) == 0 && len(data) > 0 {
			if !each(bytes.TrimSuffix(data, []byte("\n"))) {
				return nil
			}
			data = nil
		}
	}
}

func readLine(reader *bufio.Reader) (line []byte, err error) {
	for more := true; more && err == nil; {
		var part []byte
		part, more, err = reader.ReadLine()
		line = appendBounded(line, part)
	}
	return line, err
}

func appendBounded(to, more []byte) []byte {
	return append(to, more[:min(len(more), MaxEventBytes-len(to))]...)
}
