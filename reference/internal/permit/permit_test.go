package permit

import (
	"context"
	"errors"
	"testing"

	"github.com/assay/assay/reference/internal/fault"
)

// scripted gives the answers in order, and then rejects.
func scripted(answers ...Answer) *Gate {
	return NewGate(func(context.Context, Action) Answer {
		if len(answers) == 0 {
			return Reject
		}
		answer := answers[0]
		answers = answers[1:]
		return answer
	}, fault.Set{})
}

func acts(ctx context.Context, g *Gate, kind Kind, subject string) (acted bool) {
	_, _ = g.Do(ctx, Action{Kind: kind, Subject: subject}, func(context.Context) (string, error) {
		acted = true
		return "", nil
	})
	return acted
}

func TestOnlyAnAllowActs(t *testing.T) {
	for answer, want := range map[Answer]bool{
		0: false, Failed: false, UnknownOption: false, Cancelled: false, Reject: false, AllowOnce: true, AllowAlways: true,
	} {
		g := scripted(answer)
		if got := acts(t.Context(), g, Shell, "ls"); got != want {
			t.Errorf("answer %d: acted = %v", answer, got)
		}
		if got := acts(t.Context(), g, Shell, "ls"); got != (answer == AllowAlways) {
			t.Errorf("answer %d: acted again = %v", answer, got)
		}
	}
}

func TestAnAllowAfterACancelIsIgnored(t *testing.T) {
	ctx, cancel := context.WithCancelCause(t.Context())
	g := NewGate(func(context.Context, Action) Answer {
		cancel(ErrSuperseded)
		return AllowAlways
	}, fault.Set{})
	_, err := g.Do(ctx, Action{Subject: "a"}, func(context.Context) (string, error) { return "", nil })
	if !errors.Is(err, context.Canceled) || len(g.allowances) > 0 {
		t.Errorf("error %v, allowances %v", err, g.allowances)
	}
}

func TestAnAllowanceCoversSimpleCommandsOfItsProgram(t *testing.T) {
	g := scripted(AllowAlways, AllowAlways, AllowAlways)
	for _, line := range []string{"echo one", "true; ls", "A=1 ls"} {
		acts(t.Context(), g, Shell, line)
	}
	for line, want := range map[string]bool{
		"echo": true, " echo\t'two words' a=b": true,
		"echoes": false, "./echo": false, "true": false, "true; ls": false, "A=1 ls": false, "A=1 echo": false,
		"echo; ls": false, "echo && ls": false, "echo | ls": false, "echo & ls": false, "echo a\nls": false,
		"echo $(ls)": false, "echo `ls`": false, "echo > a": false, "echo < a": false, "echo () (ls)": false, " ": false,
	} {
		if got := acts(t.Context(), g, Shell, line); got != want {
			t.Errorf("%q: covered = %v", line, got)
		}
	}
	if acts(t.Context(), g, Write, "echo") {
		t.Error("a program's allowance covers a file")
	}
}
