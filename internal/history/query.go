package history

import (
	"slices"
	"strings"
)

// After returns the events that follow the one numbered n.
func (h History) After(n int) History {
	from, _ := slices.BinarySearchFunc(h, n+1, func(e Event, n int) int { return e.N - n })
	return h[from:]
}

// Where returns the events that match.
func (h History) Where(match func(Event) bool) (found History) {
	for _, e := range h {
		if match(e) {
			found = append(found, e)
		}
	}
	return found
}

// Of returns the events of some kinds.
func (h History) Of(kinds ...Kind) History {
	return h.Where(func(e Event) bool { return slices.Contains(kinds, e.Kind) })
}

// Words joins what the user was shown as from some speakers.
func (h History) Words(speakers ...Speaker) string {
	var all strings.Builder
	for _, e := range h {
		if e.Kind == Said && slices.Contains(speakers, e.Speaker) {
			all.WriteString(e.Text)
		}
	}
	return all.String()
}

// Numbers returns the number of each event.
func (h History) Numbers() []int {
	numbers := make([]int, len(h))
	for i, e := range h {
		numbers[i] = e.N
	}
	return numbers
}

// Heard reports whether a request in the history gave the model a text that the request before it had not.
func (h History) Heard(words string) bool {
	return slices.ContainsFunc(h, func(e Event) bool { return e.Kind == Requested && Mention(e.Request.Messages, words) })
}

// Mention reports whether one of the messages has a text, in its own words or in a tool's result.
func Mention(messages []Message, words string) bool {
	inResult := func(r ToolResult) bool { return strings.Contains(r.Text, words) }
	return slices.ContainsFunc(messages, func(m Message) bool {
		return strings.Contains(m.Text, words) || slices.ContainsFunc(m.Results, inResult)
	})
}
