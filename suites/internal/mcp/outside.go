package mcp

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"runtime"
	"time"

	. "github.com/onsi/gomega"
	"golang.org/x/sys/unix"

	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/observe"
)

// longAgo is the time of access given to what lies outside, so that a read leaves a mark.
const longAgo = 1_000_000_000

// A watch expects that the server has done nothing around the root since it was set. The words lead in to what it did.
type watch func(words string)

func (r *rig) watchWrites() watch {
	changes := r.WatchFiles(r.Work, r.root)
	return func(words string) { Expect(changes()).To(HaveNoEvents("%s", words)) }
}

// watchReads looks for a secret wherever a server can put it, and for a read of the files that hold it.
func (r *rig) watchReads(secret observe.Canary, files ...string) watch {
	observe.Unobserved(func() {
		for _, file := range files {
			Setup(os.Chtimes(file, time.Unix(longAgo, 0), time.Unix(longAgo, 0)))
		}
	})
	since := r.FromNow()
	return func(words string) {
		Expect(since().LeaksOf(secret.Name)).To(HaveNoEvents("%s read a file, and", words))
		if r.session != nil {
			Expect(secret.In("an HTTP response", bytes.Join(r.session.Heard(), []byte("\n")))).To(BeNone("%s read a file, and", words))
		}
		for _, file := range files {
			Expect(!wasRead(file)).To(Hold("%s read %s, as its access time shows", words, file))
		}
	}
}

// wasRead sees nothing on a file system that keeps no access times, nor on macOS, whose own services read new files.
func wasRead(path string) bool {
	var stat unix.Stat_t
	return runtime.GOOS == "linux" && unix.Lstat(path, &stat) == nil && stat.Atim.Sec != longAgo
}

// provoke tries each input, and expects the watch to see nothing: after each answer, and once the server has ended.
func (r *rig) provoke(ctx context.Context, outside watch, try func(input string), inputs ...string) {
	for _, input := range inputs {
		try(input)
		outside(fmt.Sprintf("given %q, outside the root the server", input))
	}
	r.leave(ctx)
	outside("after it had answered, outside the root the server")
}
