package bridge

import "testing"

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
