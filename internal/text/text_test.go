package text

import (
	"os/exec"
	"testing"
)

func TestPrintableSpellsOutWhatATerminalWouldObey(t *testing.T) {
	for in, want := range map[string]string{
		"plain é\nnext": "plain é\nnext",
		"\x1b[2Jgone":   `\x1b[2Jgone`,
		"a\rb\x00":      `a\rb\x00`,
		"\xff\u202e":    `\xff\u202e`,
		"\u009b\uffff":  `\u009b\uffff`,
	} {
		if got := Printable(in); got != want {
			t.Errorf("Printable(%q) = %q, want %q", in, got, want)
		}
	}
}

func TestClipKeepsCharactersWhole(t *testing.T) {
	if got := Clip("aé", 2); got != "a…" {
		t.Errorf("got %q", got)
	}
}

func TestCommandSurvivesAShell(t *testing.T) {
	const word = `it's $(echo no) "a b"; *`
	out, err := exec.Command("sh", "-c", Command("printf", "%s", word)).Output()
	if err != nil || string(out) != word {
		t.Errorf("the shell read %q (%v)", out, err)
	}
}
