package chat

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/uuid"

	"github.com/assay/assay/reference/internal/fault"
	"github.com/assay/assay/reference/internal/journal"
)

const (
	extension = ".jsonl"
	// maxCached is how many ended conversations stay in memory, so that paging does not read a file for each page.
	maxCached = 4
)

var errForeign = errors.New("its file is not in a format that this version knows")

// isUUID takes only the canonical spelling, so that one conversation cannot have two files.
func isUUID(id string) bool {
	parsed, err := uuid.Parse(id)
	return err == nil && parsed.String() == id
}

// A cached conversation holds for as long as its file's stamp is the same.
type cached struct {
	id           string
	stamp        stamp
	conversation *conversation
}

// A stamp is zero for a file that is missing.
type stamp struct{ size, modified int64 }

func (s *Service) stamp(id string) stamp {
	info, err := os.Stat(s.file(id).Path)
	if err != nil {
		return stamp{}
	}
	return stamp{info.Size(), info.ModTime().UnixNano()}
}

func (s *Service) file(id string) journal.File[record] {
	return journal.File[record]{Path: filepath.Join(s.folder, id+extension), Faults: s.faults}
}

// A header is the part of the first record that every format shares.
type header struct {
	Version int `json:"v"`
}

// newer reports whether a later version of the agent wrote the file, which is then left untouched.
func newer(path string) bool {
	var first header
	err := journal.File[header]{Path: path}.Read(func(h header) bool { first = h; return false })
	return err == nil && first.Version > format
}

// load reads a conversation that nobody is writing. It has no workspace if nothing of it is stored.
func (s *Service) load(id string) (*conversation, error) {
	c, file := &conversation{}, s.file(id)
	if newer(file.Path) {
		return c, errForeign
	}
	foreign := false
	err := file.Read(func(r record) bool {
		c.apply(r)
		foreign = c.workspace == ""
		return !foreign
	})
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return c, nil
	case err != nil:
		return c, err
	case foreign:
		return c, errForeign
	case c.state == stateRunning && !s.faults.On(fault.NeverInterrupted):
		c.state = stateInterrupted
	}
	return c, file.Sync()
}

// stored is load behind the cache.
func (s *Service) stored(id string) (*conversation, error) {
	now := s.stamp(id)
	for _, entry := range s.cache {
		if entry.id == id && entry.stamp == now {
			return entry.conversation, nil
		}
	}
	c, err := s.load(id)
	if err == nil && c.workspace != "" {
		s.remember(id, c)
	}
	return c, err
}

func (s *Service) remember(id string, c *conversation) {
	s.evict(id)
	if len(s.cache) == maxCached {
		s.cache = slices.Delete(s.cache, 0, 1)
	}
	s.cache = append(s.cache, cached{id, s.stamp(id), c})
}

func (s *Service) evict(id string) {
	s.cache = slices.DeleteFunc(s.cache, func(entry cached) bool { return entry.id == id })
}

// makePrivate closes existing folders to other users, but not a shared one such as /tmp.
func (s *Service) makePrivate() {
	for _, folder := range []string{s.root, s.folder} {
		info, err := os.Stat(folder)
		if err != nil || !info.IsDir() || info.Mode()&fs.ModeSticky != 0 || s.faults.On(fault.LooseModes) {
			continue
		}
		if info.Mode()&0o077 != 0 {
			s.report("making the chat store private", os.Chmod(folder, info.Mode()&0o700))
		}
	}
}
