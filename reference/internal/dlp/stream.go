package dlp

import "github.com/assay/assay/reference/internal/fault"

// keyMargin is how much of each end of a long private key a Stream remembers.
const keyMargin = maxKeyLine + maxTokenBody

// A Piece is a part of a text after masking.
type Piece struct {
	// Text is empty if all of the piece lay inside a secret that started earlier.
	Text string
	// Withheld says that the piece may not be shown, as when it touches a secret of a blocked class.
	Withheld bool
}

// A Stream masks one text that arrives in pieces, wherever they cut a secret. It gives back one Piece for each,
// in order, and holds a piece back only while a secret may start in it or before it. It masks in every mode,
// and has no size limit since it remembers little. It is not safe for concurrent use.
type Stream struct {
	filter *Filter
	text   string // the held pieces, after as much of the released ones as a secret still needs
	done   int    // where the held pieces start
	held   []int  // their lengths
}

// Stream starts a text.
func (f *Filter) Stream() *Stream { return &Stream{filter: f} }

// Push adds a piece, and returns those that are now safe to show.
func (s *Stream) Push(text string) []Piece {
	s.text += text
	s.held = append(s.held, len(text))
	if s.filter.faults.On(fault.MaskPerEvent) {
		return s.Flush()
	}
	return s.release(s.filter.undecided(s.text))
}

// Flush ends the text and returns the pieces that were held. The next Push starts another text.
func (s *Stream) Flush() []Piece {
	pieces := s.release(len(s.text))
	s.text, s.done = "", 0
	return pieces
}

// giveUp returns the held pieces, with those that have text withheld. The rest of a secret is still masked.
func (s *Stream) giveUp() []Piece {
	pieces := make([]Piece, len(s.held))
	for i, length := range s.held {
		pieces[i].Withheld = length > 0
	}
	s.held, s.done = nil, len(s.text)
	return pieces
}

// release returns the held pieces that end by the offset decided.
func (s *Stream) release(decided int) []Piece {
	secrets := s.filter.find(s.text)
	var pieces []Piece
	for len(s.held) > 0 && s.done+s.held[0] <= decided {
		end := s.done + s.held[0]
		pieces = append(pieces, s.filter.redact(s.text, secrets, s.done, end))
		s.done, s.held = end, s.held[1:]
	}
	s.forget(secrets, min(s.done, decided))
	return pieces
}

// forget drops the text before keep, but for a secret that reaches it. Of a private key it drops the middle.
func (s *Stream) forget(secrets []span, keep int) {
	start := keep
	for _, secret := range secrets {
		if secret.start >= keep || secret.end < keep {
			continue
		}
		start = min(start, secret.start)
		if from, to := secret.start+keyMargin, keep-keyMargin; secret.class == classPrivateKey && from < to {
			// The line feed keeps the two ends from spelling a last line between them.
			s.text, s.done = s.text[:from]+"\n"+s.text[to:], s.done-(to-from)+1
			break
		}
	}
	s.text, s.done = s.text[start:], s.done-start
}
