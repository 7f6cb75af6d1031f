package git

import (
	"bytes"
	"crypto/sha1"
	"fmt"
	"io"
	"slices"
	"strconv"
)

const (
	lengthSize = 4 // hex digits that start a pkt-line, and count themselves
	dataBand   = 1
)

var packMagic = []byte("PACK")

// answerParts is an upload-pack answer, taken apart around its pack.
type answerParts struct {
	head   []byte // the answer up to the first pack data
	pack   []byte // without framing
	tail   []byte // the other pkt-lines after head, such as progress and the last flush
	banded bool
}

// splitAnswer needs no protocol version. In all of them a pack either follows
// the pkt-lines bare, or is in band 1, and no line of text starts with that byte.
func splitAnswer(answer []byte) (parts answerParts, hasPack bool) {
	for rest := answer; len(rest) >= lengthSize; {
		before := answer[:len(answer)-len(rest)]
		if !parts.banded && bytes.HasPrefix(rest, packMagic) {
			parts.head, parts.pack = before, rest
			break
		}
		length, err := strconv.ParseUint(string(rest[:lengthSize]), 16, 16)
		if err != nil || int(length) > len(rest) {
			return answerParts{}, false
		}
		line := rest[:max(length, lengthSize)] // flush and delimiter have lengths below 4
		rest = rest[len(line):]
		switch {
		case len(line) > lengthSize && line[lengthSize] == dataBand:
			if !parts.banded {
				parts.head, parts.banded = before, true
			}
			parts.pack = append(parts.pack, line[lengthSize+1:]...)
		case parts.banded:
			parts.tail = append(parts.tail, line...)
		}
	}
	return parts, bytes.HasPrefix(parts.pack, packMagic) && len(parts.pack) >= packHeaderSize+sha1.Size
}

// bandLimit is the longest pkt-line that the client agreed to in its request.
func bandLimit(request []byte) int {
	if bytes.Contains(request, []byte("side-band")) && !bytes.Contains(request, []byte("side-band-64k")) {
		return 1000
	}
	return 65520
}

// bandWriter frames what it is given as pack data.
type bandWriter struct {
	w     io.Writer
	limit int
}

func (b bandWriter) Write(data []byte) (written int, err error) {
	const overhead = lengthSize + 1
	for chunk := range slices.Chunk(data, b.limit-overhead) {
		if _, err := fmt.Fprintf(b.w, "%04x%c%s", overhead+len(chunk), dataBand, chunk); err != nil {
			return written, err
		}
		written += len(chunk)
	}
	return written, nil
}
