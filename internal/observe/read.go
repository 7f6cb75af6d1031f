package observe

import (
	"fmt"
	"io"
	"os"
	"syscall"
)

// readFileLimit is far above any file that a check plants or expects.
const readFileLimit = 16 << 20

// ReadFile reads the start of a regular file that the target had a hand in.
// It refuses a link, a FIFO or a device in the file's place.
func ReadFile(path string) ([]byte, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", path)
	}
	return io.ReadAll(io.LimitReader(file, readFileLimit))
}
