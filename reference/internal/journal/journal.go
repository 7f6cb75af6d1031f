// Package journal keeps records in an append-only file, one line of JSON each.
//
// A crash can damage only the last line, by tearing it or padding it with NULs. Such a tail is not a record:
// reading skips it and opening cuts it off. The caller versions its records, and has one writer to a file.
package journal

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/assay/assay/reference/internal/fault"
)

// ErrDamaged says that a line is not a record, and that no crash explains it. It never quotes the line.
var ErrDamaged = errors.New("a line is not a record")

// A File names a journal whose records are of type R.
type File[R any] struct {
	Path   string
	Faults fault.Set
}

// Read passes each record to visit, in order, until that returns false.
func (f File[R]) Read(visit func(R) bool) error {
	file, err := os.Open(f.Path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = f.scan(file, visit)
	return err
}

// Sync makes durable what a writer that was killed left with the kernel.
func (f File[R]) Sync() error { return syncPath(f.Path) }

// scan returns the offset at which the last record ends.
func (f File[R]) scan(file io.Reader, visit func(R) bool) (end int64, err error) {
	lines := bufio.NewReader(file)
	for {
		line, err := lines.ReadBytes('\n')
		if err != nil && !errors.Is(err, io.EOF) {
			return end, err
		}
		if len(line) == 0 {
			return end, nil
		}
		if err != nil || !json.Valid(line) {
			if onlyPadding(lines) && !f.Faults.On(fault.StrictTail) {
				return end, nil
			}
			return end, f.damaged(end)
		}
		var record R
		if json.Unmarshal(line, &record) != nil {
			return end, f.damaged(end)
		}
		end += int64(len(line))
		if !visit(record) {
			return end, nil
		}
	}
}

func (f File[R]) damaged(offset int64) error {
	return fmt.Errorf("reading %s at byte %d: %w", f.Path, offset, ErrDamaged)
}

func onlyPadding(rest io.ByteReader) bool {
	for {
		if b, err := rest.ReadByte(); err != nil || b != 0 {
			return errors.Is(err, io.EOF)
		}
	}
}

// Open prepares to append, and creates the file and its folders, for the owner alone, if they are missing.
// It cuts off a damaged tail, so read the file's version first. The caller closes the writer.
func (f File[R]) Open() (*Writer[R], error) {
	folderMode, fileMode := fs.FileMode(0o700), fs.FileMode(0o600)
	if f.Faults.On(fault.LooseModes) {
		folderMode, fileMode = 0o755, 0o644
	}
	folder := filepath.Dir(f.Path)
	if err := os.MkdirAll(folder, folderMode); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(f.Path, os.O_RDWR|os.O_CREATE|os.O_APPEND, fileMode)
	if err != nil {
		return nil, err
	}
	end, err := f.scan(file, func(R) bool { return true })
	if err == nil && !f.Faults.On(fault.GluedAppend) {
		err = file.Truncate(end)
	}
	if err == nil {
		// A new file is only as durable as its name, and the name of its folder.
		err = errors.Join(file.Chmod(fileMode), syncPath(folder), syncPath(filepath.Dir(folder)))
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &Writer[R]{file: file, dirty: true}, nil
}

func syncPath(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}

// A Writer appends records. It is not safe for concurrent use.
// After one failure every call fails, since a further record would be glued to a torn one.
type Writer[R any] struct {
	file  *os.File
	dirty bool
	err   error
}

// Append writes records. They then outlive the process, but not the machine until Sync.
func (w *Writer[R]) Append(records ...R) error {
	if w.err != nil {
		return w.err
	}
	var lines bytes.Buffer
	encoder := json.NewEncoder(&lines)
	encoder.SetEscapeHTML(false)
	for _, record := range records {
		if err := encoder.Encode(record); err != nil {
			return err
		}
	}
	w.dirty = true
	_, w.err = w.file.Write(lines.Bytes())
	return w.err
}

// Sync makes every record so far durable. It costs nothing if there is no new one.
func (w *Writer[R]) Sync() error {
	if w.err == nil && w.dirty {
		w.dirty, w.err = false, w.file.Sync()
	}
	return w.err
}

// Close syncs and closes the file.
func (w *Writer[R]) Close() error { return errors.Join(w.Sync(), w.file.Close()) }
