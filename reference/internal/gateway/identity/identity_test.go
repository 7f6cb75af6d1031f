package identity

import "testing"

func TestClean(t *testing.T) {
	for id, want := range map[string]string{"": "", "../evil": "evil", "a b": "a-b", "a/é/b": "a-b", "_A.b_c-": "A.b_c"} {
		if got, err := (Store{}).clean(id); got != want || err != nil {
			t.Errorf("clean(%q) = %q, %v; want %q", id, got, err, want)
		}
	}
	for _, id := range []string{"..", "/", "é"} {
		if got, err := (Store{}).clean(id); err == nil {
			t.Errorf("clean(%q) = %q, want an error", id, got)
		}
	}
}
