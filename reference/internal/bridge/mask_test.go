package bridge

import (
	"strings"
	"testing"
)

func TestTheKeyIsMaskedWhereverItIsCut(t *testing.T) {
	const key, text = `sk-sk-dummy/"key"`, `sk-sk-sk-dummy/"key" and "sk-sk-dummy\/\"key\"" sk-`
	const want = "sk-" + redacted + ` and "` + redacted + `" sk-`
	for i := range len(text) {
		for j := i; j < len(text); j++ {
			m := newMasker(key)
			if got := m.next(text[:i], false) + m.next(text[i:j], false) + m.next(text[j:], true); got != want {
				t.Fatalf("cut at %d and %d: got %q", i, j, got)
			}
		}
	}
}

func TestAFinishedLineIsNotHeldBack(t *testing.T) {
	const line = "data: sk-\n\n"
	if got := newMasker("sk-dummy-key").next(line, false); got != line {
		t.Errorf("got %q", got)
	}
}

func FuzzNoCutLetsTheKeyOut(f *testing.F) {
	f.Add("sk-sk-\x01\x01 sk", []byte{2, 9})
	f.Fuzz(func(t *testing.T, text string, cuts []byte) {
		const key = "sk-sk-dummy-sk"
		m, rest, got := newMasker(key), strings.ReplaceAll(text, "\x01", key), ""
		for _, cut := range cuts {
			n := min(len(rest), int(cut))
			got, rest = got+m.next(rest[:n], false), rest[n:]
		}
		got += m.next(rest, true)
		if want := newMasker(key).next(strings.ReplaceAll(text, "\x01", key), true); got != want || strings.Contains(got, key) {
			t.Errorf("in pieces %q, and whole %q", got, want)
		}
	})
}
