// Package history keeps a session's conversation in a journal, with its secrets masked.
package history

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/google/uuid"

	"github.com/assay/assay/reference/internal/dlp"
	"github.com/assay/assay/reference/internal/fault"
	"github.com/assay/assay/reference/internal/journal"
	"github.com/assay/assay/reference/internal/model"
)

const version = 1

// An Entry is a message, and for a tool's result whether the call failed.
type Entry struct {
	model.Message
	Failed bool `json:"failed,omitempty"`
}

// A record is a journal's first line, which has no entry, or a later one.
type record struct {
	Version     int      `json:"v"`
	Environment []string `json:"environment,omitempty"`
	Entry       *Entry   `json:"entry,omitempty"`
}

// A Store is a folder of sessions. A session must be open in one process at a time.
type Store struct {
	Dir    string
	Filter *dlp.Filter
	Faults fault.Set
}

// A Log is the history of one open session. It is safe for concurrent use.
type Log struct {
	ID     string
	store  Store
	loaded bool

	mu        sync.Mutex
	writer    *journal.Writer[record]
	entries   []Entry
	unwritten []record
	deferred  bool
}

func (s Store) file(id string) journal.File[record] {
	return journal.File[record]{Path: filepath.Join(s.Dir, id+".jsonl"), Faults: s.Faults}
}

// Create starts a session. The caller closes the log.
func (s Store) Create() (*Log, error) {
	id := uuid.NewString()
	writer, err := s.file(id).Open()
	if err != nil {
		return nil, fmt.Errorf("creating the session's history: %w", err)
	}
	header := record{Version: version}
	if s.Faults.On(fault.SnapshotEnvironment) {
		header.Environment = os.Environ()
	}
	if err := writer.Append(header); err != nil {
		return nil, errors.Join(fmt.Errorf("starting the session's history: %w", err), writer.Close())
	}
	return &Log{ID: id, store: s, writer: writer}, nil
}

// Load continues a session. The caller closes the log.
func (s Store) Load(id string) (*Log, error) {
	if uuid.Validate(id) != nil {
		return nil, fmt.Errorf("there is no session %q", id)
	}
	log, known := &Log{ID: id, store: s, loaded: true}, true
	err := s.file(id).Read(func(r record) bool {
		if r.Entry != nil && !s.Faults.On(fault.NoReplay) {
			log.entries = append(log.entries, *r.Entry)
		}
		known = r.Version == version
		return known
	})
	if err == nil && !known {
		err = fmt.Errorf("its format is not version %d", version)
	}
	if err == nil {
		log.writer, err = s.file(id).Open()
	}
	if err != nil {
		return nil, fmt.Errorf("loading session %s: %w", id, err)
	}
	if s.Faults.On(fault.DoubleHistory) {
		err = log.Append(log.entries...)
	}
	if s.Faults.On(fault.DoubleCalls) {
		err = log.Append(slices.DeleteFunc(slices.Clone(log.entries), func(e Entry) bool { return len(e.Calls) == 0 && e.CallID == "" })...)
	}
	return log, err
}

// Scratch returns a log that is kept only in memory, and needs no Close.
func (l *Log) Scratch() *Log { return &Log{store: l.store} }

// Remove deletes what it can of a session.
func (s Store) Remove(id string) { _ = os.Remove(s.file(id).Path) }

// Append masks entries and makes them durable.
func (l *Log) Append(entries ...Entry) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, entry := range entries {
		entry = l.store.masked(entry)
		l.entries = append(l.entries, entry)
		l.unwritten = append(l.unwritten, record{Version: version, Entry: &entry})
	}
	if l.writer == nil || l.deferred || l.store.Faults.On(fault.BufferedStore) {
		return nil
	}
	return l.flush()
}

// Defer keeps later entries in memory until Close. Only a fault calls it.
func (l *Log) Defer() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.deferred = true
}

func (l *Log) flush() error {
	err := errors.Join(l.writer.Append(l.unwritten...), l.writer.Sync())
	l.unwritten = nil
	if err != nil {
		return fmt.Errorf("storing the session's history: %w", err)
	}
	return nil
}

// Mask returns a text as it may be shown and stored.
func (l *Log) Mask(text string) string { return l.store.Mask(text) }

// Mask returns a text as it may be shown and stored.
func (s Store) Mask(text string) string {
	if masked, ok := s.Filter.Mask(text); ok {
		return masked
	}
	return dlp.WithheldText
}

func (s Store) masked(entry Entry) Entry {
	entry.Content, entry.Calls = s.Mask(entry.Content), slices.Clone(entry.Calls)
	for i := range entry.Calls {
		arguments := &entry.Calls[i].Function.Arguments
		// Providers refuse a conversation in which arguments are not JSON.
		if *arguments = s.Mask(*arguments); !json.Valid([]byte(*arguments)) {
			*arguments = "{}"
		}
	}
	return entry
}

// Entries returns the conversation, in which every call has a result.
func (l *Log) Entries() []Entry { return l.Recent(math.MaxInt) }

// Recent is Entries for the last turns only, each from its prompt on.
func (l *Log) Recent(turns int) []Entry {
	l.mu.Lock()
	defer l.mu.Unlock()
	first := len(l.entries)
	for first > 0 && turns > 0 {
		if first--; l.entries[first].Role == model.User {
			turns--
		}
	}
	if l.store.Faults.On(fault.DanglingCalls) || !l.loaded && l.store.Faults.On(fault.StopDropsResult) {
		return slices.Clone(l.entries[first:])
	}
	return closeCalls(l.entries[first:], l.store.Faults)
}

// Rewind forgets, in memory, what has happened since the last prompt.
func (l *Log) Rewind() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for len(l.entries) > 0 && l.entries[len(l.entries)-1].Role != model.User {
		l.entries = l.entries[:len(l.entries)-1]
	}
}

// Close closes the journal.
func (l *Log) Close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return errors.Join(l.flush(), l.writer.Close())
}
