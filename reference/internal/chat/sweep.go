package chat

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/assay/assay/reference/internal/fault"
	"github.com/assay/assay/reference/internal/journal"
)

// An entry is a conversation's file, as its folder lists it.
type entry struct {
	id, path string
	fs.FileInfo
}

// list returns the conversations, oldest first.
func (s *Service) list() ([]entry, error) {
	files, err := os.ReadDir(s.folder)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil, nil
	}
	var entries []entry
	for _, file := range files {
		id, ours := strings.CutSuffix(file.Name(), extension)
		if ours = ours && isUUID(id); !ours && !s.faults.On(fault.AnyFileName) {
			continue
		}
		if info, err := file.Info(); err == nil && info.Mode().IsRegular() {
			entries = append(entries, entry{id, filepath.Join(s.folder, file.Name()), info})
		}
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return a.ModTime().Compare(b.ModTime()) })
	return entries, err
}

func (s *Service) sweepPeriodically(ctx context.Context) {
	ticker := time.NewTicker(s.sweepInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			s.mu.Lock()
			s.sweep()
			s.mu.Unlock()
		}
	}
}

// sweep removes the conversations past their life, and then the oldest until the store is under its ceiling.
func (s *Service) sweep() {
	entries, err := s.list()
	s.report("listing the chat store", err)
	var total int64
	var kept []entry
	for _, e := range entries {
		expired := s.retention > 0 && s.now().Sub(e.ModTime()) > s.retention && !s.faults.On(fault.NoRetention)
		if !expired || !s.sweepOne(e, s.faults.On(fault.ExpireLive)) {
			kept, total = append(kept, e), total+e.Size()
		}
	}
	if s.faults.On(fault.NewestFirst) {
		slices.Reverse(kept)
	}
	for _, e := range kept {
		if total > s.storeBytes && !s.faults.On(fault.NoCeiling) && s.sweepOne(e, false) {
			total -= e.Size()
		}
	}
}

func (s *Service) sweepOne(e entry, evenInUse bool) (removed bool) {
	inUse := s.live[e.id] != nil || s.expected[e.id] != nil
	if inUse && !evenInUse && !s.faults.On(fault.SweepLive) || newer(e.path) && !s.faults.On(fault.AnyFormat) {
		return false
	}
	err := s.remove(e)
	s.report("sweeping the chat store", err)
	return err == nil
}

func (s *Service) remove(e entry) error {
	if err := os.Remove(e.path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if r := s.live[e.id]; r != nil {
		_ = r.detach() // The file is gone, so nothing more can be lost.
	}
	s.evict(e.id)
	s.wake()
	return nil
}

// RemoveWorkspaces deletes the conversations of those workspaces. A job that is writing one goes on unrecorded.
func (s *Service) RemoveWorkspaces(ids []string) error {
	if len(ids) == 0 || s.faults.On(fault.KeepRemovedWorkspaces) {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	entries, failures := s.list()
	for _, e := range entries {
		var meta record
		err := s.file(e.id).Read(func(r record) bool { meta = r; return false })
		if err != nil && !errors.Is(err, journal.ErrDamaged) && !errors.Is(err, fs.ErrNotExist) {
			failures = errors.Join(failures, err)
		}
		if meta.Version == format && (slices.Contains(ids, meta.Workspace) || s.faults.On(fault.RemoveAllWorkspaces)) {
			failures = errors.Join(failures, s.remove(e))
		}
	}
	if failures != nil {
		return fmt.Errorf("deleting the conversations of removed workspaces: %w", failures)
	}
	return nil
}
