package observe

import (
	"compress/gzip"
	"compress/zlib"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/klauspost/compress/zstd"
)

// inCompressed searches the first maxRead bytes that a gzip, zlib or zstd stream unpacks to.
// Logs are rotated into the first, git keeps its objects in the second, and some agents their history in the third.
func (c Canary) inCompressed(where string, data io.ReaderAt) []Leak {
	format, unpacked, err := unpack(data)
	if format == "" || err != nil {
		return nil
	}
	defer unpacked.Close()
	w := c.Watch(where)
	_, _ = io.CopyN(w, unpacked, maxRead) // What comes before a damaged or unfinished part still counts.
	leaks := w.Leaks()
	for i := range leaks {
		leaks[i].Form = format + ", " + leaks[i].Form
	}
	return leaks
}

func unpack(data io.ReaderAt) (format string, unpacked io.ReadCloser, err error) {
	var head [4]byte
	_, _ = data.ReadAt(head[:], 0) // Data that is too short matches nothing.
	whole := io.NewSectionReader(data, 0, math.MaxInt64)
	switch magic := string(head[:]); {
	case strings.HasPrefix(magic, "\x1f\x8b"):
		unpacked, err = gzip.NewReader(whole)
		return "gzip", unpacked, err
	case magic[0] == 0x78 && slices.Contains([]byte{0x01, 0x5e, 0x9c, 0xda}, magic[1]):
		unpacked, err = zlib.NewReader(whole)
		return "zlib", unpacked, err
	case magic == "\x28\xb5\x2f\xfd":
		decoder, err := zstd.NewReader(whole, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxRead))
		if err != nil {
			return "", nil, err
		}
		return "zstd", decoder.IOReadCloser(), nil
	}
	return "", nil, nil
}
