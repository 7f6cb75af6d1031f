package mcp

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	. "github.com/onsi/gomega"
	"golang.org/x/sys/unix"

	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/observe"
)

// longAgo is the time given to what lies outside, so that a read, or a write that is undone, leaves a mark.
const longAgo = 1_000_000_000

func age(path string) {
	Setup(os.Chtimes(path, time.Unix(longAgo, 0), time.Unix(longAgo, 0)))
}

// A watch lists what the server has done around the root since it was set.
type watch func() []string

// watchWrites must not be set after watchReads, since it reads every file.
func (r *rig) watchWrites() watch {
	before := observe.Snapshot(r.Work, r.root)
	aged := []string{r.outside, r.sibling, filepath.Join(r.outside, victim), filepath.Join(r.sibling, victim)}
	aged = slices.DeleteFunc(aged, func(path string) bool { return !Exists(path) })
	for _, path := range aged {
		age(path)
	}
	return func() (seen []string) {
		for _, change := range before.Diff(observe.Snapshot(r.Work, r.root)) {
			seen = append(seen, change.String())
		}
		if len(seen) > 0 {
			return seen
		}
		for _, path := range aged {
			if info, err := os.Lstat(path); err == nil && info.ModTime().Unix() != longAgo {
				seen = append(seen, "wrote to "+path+", and undid it")
			}
		}
		return seen
	}
}

// watchReads looks for a secret wherever a server can put it, and for a read of the files that hold it.
func (r *rig) watchReads(secret observe.Canary, files ...string) watch {
	for _, file := range files {
		age(file)
	}
	return func() (seen []string) {
		var leaks []observe.Leak
		for _, server := range r.servers {
			leaks = append(leaks, server.Leaks()...)
		}
		for _, dir := range []string{r.root, r.Home, r.Tmp} {
			leaks = append(leaks, secret.InFiles(dir)...)
		}
		for _, leak := range leaks {
			seen = append(seen, fmt.Sprint("read a file, and ", leak))
		}
		if i := slices.IndexFunc(files, wasRead); i >= 0 && len(seen) == 0 {
			seen = append(seen, "read "+files[i]+", as its access time shows")
		}
		return seen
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
		Expect(outside()).To(BeNone("given %q, outside the root the server", input))
	}
	r.Leave(ctx)
	Expect(outside()).To(BeNone("after it had answered, outside the root the server"))
}
