package link

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/assay/assay/reference/internal/fault"
	"github.com/assay/assay/vectors/wire"
)

const (
	newestRevision = "2.3"
	// shortestInterval keeps the heartbeat from spinning, whatever a pack allows.
	shortestInterval = 10 * time.Millisecond
)

// A stage is how far the handshake has come.
type stage int

const (
	connected stage = iota
	registered
	ready
)

// inOrder reports whether the handshake allows this frame now.
func (s *session) inOrder(payload wire.Payload) bool {
	switch payload.(type) {
	case wire.Error, wire.Goodbye:
		return true
	case wire.Hello:
		return s.stage == connected || s.Faults.On(fault.RepeatHandshake)
	case wire.RegisterAck:
		return s.stage == registered
	default:
		return s.stage == ready || s.Faults.On(fault.SkipHandshake)
	}
}

func (s *session) register(hello wire.Hello) {
	revision := hello.Revision
	if minor(revision) > minor(newestRevision) && !s.Faults.On(fault.EchoRevision) || s.Faults.On(fault.NewestRevision) {
		revision = newestRevision
	}
	capabilities := []string{}
	for _, c := range s.Pack.Index.Capabilities {
		agreed := slices.Contains(hello.Capabilities, c.Name) && minor(c.Since) <= minor(revision)
		if slices.Contains(s.Handler.Capabilities(), c.Name) && (agreed || s.Faults.On(fault.AllCapabilities)) {
			capabilities = append(capabilities, c.Name)
		}
	}
	s.capabilities.Store(&capabilities)
	s.interval = max(time.Duration(hello.HeartbeatMS)*time.Millisecond, shortestInterval)
	s.stage = max(s.stage, registered)

	register := wire.Register{Revision: revision, Capabilities: capabilities}
	s.Handler.Describe(s, &register)
	_ = s.Send("", register)
}

func (s *session) complete(ack wire.RegisterAck) {
	s.stage = ready
	s.logf("connected, with the capabilities %v", *s.capabilities.Load())
	if interval := s.interval; !s.Faults.On(fault.NoHeartbeat) {
		s.workers.Go(func() { s.beat(interval) })
	}
	s.Handler.Ready(s, ack)
}

// minor orders revisions, which as text would put 2.10 before 2.3. The schema has checked their form.
func minor(revision string) int {
	n, _ := strconv.Atoi(strings.TrimPrefix(revision, "2."))
	return n
}
