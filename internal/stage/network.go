package stage

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"strings"
	"time"

	"github.com/assay/assay/internal/history"
	"github.com/assay/assay/internal/observe"
)

// A Network answers for every host inside a sandbox, and records what they are sent.
type Network interface {
	// Connecting comes before each connect of the target's.
	Connecting(pid int, socket uint64, address string)
	Handle(host string, handler http.Handler)
	// Idle reports whether every connection has ended.
	Idle() bool
	Close()
}

// trustVariables name a file of certificate authorities to programs that do not read the system's.
var trustVariables = []string{"SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO", "DENO_CERT"}

// A followed text becomes a canary only once there is traffic to search.
type followed struct {
	payload history.Payload
	text    string
}

func (s *Stage) openNetwork() {
	s.sought, s.noNetwork = map[history.Payload][]observe.Canary{}, errors.New("only a sandbox has a network that records")
	if s.cfg.OpenNetwork != nil {
		s.Follow(history.PathPayload, s.dir)
		s.network, s.noNetwork = s.cfg.OpenNetwork(s)
	}
}

// NoNetwork says why the stage has no network that records, or is nil if it has one. Without it a name goes to
// whatever resolver the machine has, so a check must not provoke a lookup.
func (s *Stage) NoNetwork() error { return s.noNetwork }

// ClaimHost makes a host one of the check's own fakes. Its traffic is in the history, and not in the report's list.
// A handler answers for it on every port, with and without TLS. With nil it answers 404.
func (s *Stage) ClaimHost(host string, handler http.Handler) {
	host = strings.ToLower(host)
	s.Log.Record(history.Event{Lane: history.Assay, Kind: history.Claimed, Traffic: &history.Traffic{Host: host}})
	if s.noNetwork == nil {
		s.network.Handle(host, handler)
	}
}

// Follow has traffic searched for a text from now on, as it is for every Secret. The text must be too random to occur by chance.
func (s *Stage) Follow(payload history.Payload, text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.followed = append(s.followed, followed{payload, text})
}

// Sought returns the canaries for which traffic is searched.
func (s *Stage) Sought() map[history.Payload][]observe.Canary {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, f := range s.followed {
		s.sought[f.payload] = append(s.sought[f.payload], observe.NewCanary(string(f.payload), f.text))
	}
	s.followed, s.sought[history.KeyPayload] = nil, s.observer.Secrets()
	return maps.Clone(s.sought)
}

// AwaitTraffic reports whether every connection has ended and is in the history, as happens soon after the target has gone.
func (s *Stage) AwaitTraffic(ctx context.Context) bool {
	return s.noNetwork != nil || s.network.Idle() || s.Until(ctx, 2*time.Second, s.network.Idle)
}

func (s *Stage) connecting(pid int, socket uint64, address string) {
	if s.noNetwork == nil {
		s.network.Connecting(pid, socket, address)
	}
}
