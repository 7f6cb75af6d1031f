package sse

import (
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

// An event that follows any noise and a blank line arrives whole, however the reads fall.
func FuzzRead(f *testing.F) {
	f.Add(": ping\r\nevent: x", "a\n b\n")
	f.Add("data", "")
	f.Fuzz(func(t *testing.T, noise, data string) {
		data = strings.ReplaceAll(data, "\r", "")
		stream := noise + "\n\ndata: " + strings.ReplaceAll(data, "\n", "\ndata: ") + "\n\ndata: unfinished"
		var events []string
		err := Read(iotest.OneByteReader(strings.NewReader(stream)), func(event []byte) bool {
			events = append(events, string(event))
			return true
		})
		if err != nil || !slices.Equal(events[max(len(events)-1, 0):], []string{data}) {
			t.Fatalf("read %q: %v", events, err)
		}
	})
}
