// Package yamlfile reads the YAML and JSON files that users write, and words every mistake as one
// sentence that starts with the file's name and line.
//
// A file may be UTF-8, or UTF-16 with a byte-order mark. It may be up to 1 MiB long, 64 levels deep,
// and hold 20,000 words and signs, with aliases counted as what they stand for. A line may hold 128 tabs.
package yamlfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxBytes = 1 << 20
	maxDepth = 64
	maxItems = 20_000
	maxTabs  = 128 // in one line: the lexer looks far ahead from each
)

// A File is a parsed document that remembers the line of each value.
type File struct {
	name string
	root *node
}

// Read reads and parses the file at path.
func Read(path string) (*File, error) {
	text, err := ReadText(path)
	if err != nil {
		return nil, err
	}
	return Parse(path, []byte(text))
}

// ReadText returns a file's text in UTF-8 with LF line ends, for a caller that keeps it to parse later.
func ReadText(path string) (string, error) {
	data, err := readCapped(path)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	if err != nil {
		return "", fmt.Errorf("cannot read %s: %w", path, err)
	}
	return (&File{name: path}).decodeText(data)
}

func readCapped(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(f, maxBytes+1))
}

// Parse parses data, which messages call name.
func Parse(name string, data []byte) (*File, error) {
	f := &File{name: name}
	text, err := f.decodeText(data)
	if err != nil {
		return nil, err
	}
	body, err := f.parseSyntax(text)
	if err != nil {
		return nil, err
	}
	b := builder{file: f, anchors: map[string]*node{}}
	if f.root, err = b.build(body); err != nil {
		return nil, err
	}
	return f, nil
}

func (f *File) decodeText(data []byte) (string, error) {
	if len(data) > maxBytes {
		return "", fmt.Errorf("%s: the file is larger than the limit of 1 MiB; check that it is the right one", f.name)
	}
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return "", fmt.Errorf("%s: decoding the text: %w", f.name, err)
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data))
	for i, line := range strings.Split(text, "\n") {
		if !utf8.ValidString(line) || strings.ContainsFunc(line, func(r rune) bool { return r < ' ' && r != '\t' }) {
			return "", f.errorAt(i+1, "this line is not UTF-8 text, or holds a control character; save the file as plain UTF-8")
		}
		if strings.Count(line, "\t") > maxTabs {
			return "", f.errorAt(i+1, "this line holds more than the limit of %d tabs", maxTabs)
		}
	}
	return text, nil
}

// Errorf returns "name:LINE: message" for the value at path, in which list indexes are decimal strings.
// A value that is absent gets the line of its nearest ancestor.
func (f *File) Errorf(path []string, format string, args ...any) error {
	_, line := f.find(path)
	return f.errorAt(line, format, args...)
}

// Scalar returns the single value at path as it was written, or "". It lets a caller look at
// a format's version before Decode objects to the keys of a newer one.
func (f *File) Scalar(path ...string) string {
	if n, _ := f.find(path); n != nil {
		return n.text
	}
	return ""
}

func (f *File) find(path []string) (n *node, line int) {
	n, line = f.root, f.root.line
	for _, key := range path {
		c, ok := n.child(key)
		if !ok {
			return nil, line
		}
		n, line = c.value, c.line
	}
	return n, line
}

func (f *File) errorAt(line int, format string, args ...any) error {
	return fmt.Errorf("%s:%d: %w", f.name, line, fmt.Errorf(format, args...))
}
