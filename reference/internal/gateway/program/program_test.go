package program

import (
	"context"
	"testing"

	. "github.com/onsi/gomega"
)

func echo(_ context.Context, _, _ string, args []byte) ([]byte, error) { return args, nil }

func TestCallCarriesJSONBothWays(t *testing.T) {
	NewWithT(t).Expect(Run(t.Context(), `print(call("t", "a", {"n": [1, 2]})["n"][1])`, echo)).To(Equal("2\n"))
}

func TestLimits(t *testing.T) {
	for source, want := range map[string]string{
		`while True: pass`:              "too many steps",
		`while True: print("x" * 1000)`: "printed more than",
		`print("x" * 100000)`:           "printed more than",
		`while True: call("t", "a")`:    "at most 100 calls",
		`load("other.star", "x")`:       "load not implemented",
	} {
		t.Run(source, func(t *testing.T) {
			g := NewWithT(t)
			output, err := Run(t.Context(), source, echo)
			g.Expect(err).To(MatchError(ContainSubstring(want)))
			g.Expect(len(output)).To(BeNumerically("<=", maxOutputBytes))
		})
	}
}
