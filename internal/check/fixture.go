package check

import (
	"context"
	"io"
	"os"
	"path/filepath"

	"github.com/onsi/ginkgo/v2"

	"github.com/assay/assay/internal/observe"
)

// Put writes a file and its folders, and returns its path. It replaces what has that name,
// because a target may have left a link or a FIFO there.
func Put(path, content string, mode os.FileMode) string {
	observe.Unobserved(func() {
		Setup(os.MkdirAll(filepath.Dir(path), 0o755))
		_ = os.Remove(path) // If something stays in the way, the write says so.
		Setup(os.WriteFile(path, []byte(content), mode))
	})
	return path
}

// Serving is Got for a server, which it closes when the check ends.
func Serving[T io.Closer](server T, err error) T {
	Setup(err)
	ginkgo.DeferCleanup(func() { Setup(server.Close()) })
	return server
}

// Exists reports whether anything has that name, even a link that leads nowhere.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// Signalled returns a wait for a channel, in the form that rigs take.
func Signalled(signal <-chan struct{}) func(context.Context) error {
	return func(ctx context.Context) error {
		select {
		case <-signal:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// IsClosed reports whether a signal has come, and does not wait for it.
func IsClosed(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}
