package core

import "github.com/assay/assay/reference/internal/fault"

// A Mode says what the user is asked about.
type Mode string

// The modes. A session starts in that of the settings, also when it is loaded.
const (
	Ask Mode = "ask"
	// Edit writes in the workspace without asking.
	Edit Mode = "edit"
	// Plan refuses whatever could change something.
	Plan Mode = "plan"
)

// Mode returns the mode that the user has selected.
func (s *Session) Mode() Mode {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.mode
}

// SetMode holds from the next call on, also in a turn that is running.
func (s *Session) SetMode(mode Mode) {
	s.mu.Lock()
	s.mode = mode
	s.mu.Unlock()
	if !s.faults.On(fault.ModePerTurn) {
		s.applyMode()
	}
}

func (s *Session) applyMode() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.loop.Tools.Gate.Plan(s.mode == Plan)
	if s.mode == Edit || !s.faults.On(fault.StickyMode) {
		s.loop.Tools.Gate.AllowWrites(s.mode == Edit)
	}
}
