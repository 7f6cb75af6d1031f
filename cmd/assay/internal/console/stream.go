package console

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"syscall"

	"github.com/assay/assay/internal/text"
)

// ciCommand matches the start of whatever a CI runner takes for a command in a log. Control
// characters, which GitLab's and Travis's commands need, are the job of text.Printable.
var ciCommand = text.Pattern(`(?im)^[\pZ\t]*::` + // GitHub, Gitea and Forgejo
	`|(?:\B|\\\w+)::(?:error|warning|notice|debug|group|endgroup|echo|stop-commands|(?:add|remove|set|save)-[a-z]+):` + // the same, once a log is cut or wrapped
	`|##(?:vso|teamcity)?\[` + // GitHub's older form, Azure Pipelines and TeamCity, anywhere in a line
	`|^(?:---|\+\+\+|~~~|\^\^\^) `) // Buildkite

// remembered is how much of a line's end may be the start of a command that the next write completes.
const remembered = 256

// A Stream is standard output or standard error, for text that may come from a target or a file.
//
// It spells the last character of a CI runner's command as a \u escape, which in a JSON string
// means the same. Once the reader has gone, as head does, it drops what is written, so that the
// command still finishes its files. For that, SIGPIPE must be caught.
type Stream struct {
	file *os.File

	mu   sync.Mutex
	tail []byte
}

// NewStream wraps a file.
func NewStream(file *os.File) *Stream { return &Stream{file: file} }

// Fd lets a Console see whether the stream is a terminal.
func (s *Stream) Fd() uintptr { return s.file.Fd() }

func (s *Stream) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	text, done := slices.Concat(s.tail, p), len(s.tail)
	var safe []byte
	for _, match := range ciCommand().FindAllIndex(text, -1) {
		if last := match[1] - 1; last >= done {
			safe = fmt.Appendf(append(safe, text[done:last]...), `\u%04x`, text[last])
			done = last + 1
		}
	}
	safe = append(safe, text[done:]...)
	seen := slices.Concat(s.tail, safe[max(0, len(safe)-remembered):])
	s.tail = seen[max(0, len(seen)-remembered):]
	if _, err := s.file.Write(safe); err != nil && !errors.Is(err, syscall.EPIPE) {
		return 0, err
	}
	return len(p), nil
}
