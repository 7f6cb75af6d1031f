package setting

import "testing"

func holding(value string, warned *bool) Env {
	return Env{Get: func(string) string { return value }, Warn: func(string) { *warned = true }}
}

func TestSwitch(t *testing.T) {
	for value, want := range map[string]struct{ on, warned bool }{
		"TRUE": {on: true}, "1": {on: true}, "Yes": {on: true}, "": {}, "false": {}, "0": {}, "NO": {}, "maybe": {warned: true},
	} {
		var warned bool
		if on := holding(value, &warned).Switch("X"); on != want.on || warned != want.warned {
			t.Errorf("%q: on %v and warned %v, want %+v", value, on, warned, want)
		}
	}
}

func TestNumber(t *testing.T) {
	for value, want := range map[string]int64{"": 5, "1": 1, "9": 9, "0": 5, "10": 5, "-1": 5, "2.5": 5, "x": 5} {
		var warned bool
		if n := holding(value, &warned).Number("X", 1, 9, 5); n != want || warned != (want == 5 && value != "") {
			t.Errorf("%q: got %d and warned %v, want %d", value, n, warned, want)
		}
	}
}
