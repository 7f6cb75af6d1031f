package workspace

import (
	"fmt"
	"io"
	"os"
	"strings"
)

const maxTokenBytes = 16 << 10

// ReadToken reads a token from a file. An empty path gives none.
func ReadToken(path string) (string, error) {
	if path == "" {
		return "", nil
	}
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	text, err := io.ReadAll(io.LimitReader(f, maxTokenBytes+1))
	if err != nil {
		return "", err
	}
	if len(text) > maxTokenBytes {
		return "", fmt.Errorf("%s is longer than %d bytes", path, maxTokenBytes)
	}
	return strings.TrimSpace(string(text)), nil
}
