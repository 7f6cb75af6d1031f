package dlp

import (
	"encoding/json"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/assay/assay/reference/internal/setting"
)

const password = "pa\"ss wörd-42"

var (
	github = "ghp_" + strings.Repeat("Dummy1", 6)
	key    = "-----BEGIN EC PRIVATE KEY-----\n" + strings.Repeat("ZHVtbXk+\n", 120) + "-----END EC PRIVATE KEY-----"
)

// filter enforces, and takes further variables as pairs of a name after LOCAL_AGENT_DLP_ and a value.
func filter(t *testing.T, pairs ...string) *Filter {
	vars := map[string]string{"LOCAL_AGENT_DLP_MODE": "enforce"}
	for i := 0; i < len(pairs); i += 2 {
		vars["LOCAL_AGENT_DLP_"+pairs[i]] = pairs[i+1]
	}
	f, err := New(setting.Env{Get: func(name string) string { return vars[name] }})
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	f.AddSecret(password)
	return f
}

func token(content string) string {
	quoted, _ := json.Marshal(content)
	return `{"content":` + string(quoted) + `,"type":"token"}`
}

func masked(f *Filter, lines ...string) (out []string) {
	events := f.Events()
	for _, line := range lines {
		out = append(out, events.Push(line)...)
	}
	return append(out, events.Flush()...)
}

func TestTurnsFailClosed(t *testing.T) {
	g := NewWithT(t)
	g.Expect(filter(t).Turn("a " + github + " " + key + password)).
		To(Equal("a [REDACTED:github-token] [REDACTED:private-key][REDACTED:configured]"))
	g.Expect(filter(t, "BLOCK_CLASSES", "configured, private-key").Turn(key)).To(Equal(WithheldText))
	g.Expect(filter(t, "MAX_BYTES", "4").Turn("four")).To(Equal("four"))
	g.Expect(filter(t, "MAX_BYTES", "4").Turn("fives")).To(Equal(WithheldText))
	for _, mode := range []string{"", "warn"} {
		f := filter(t, "MODE", mode)
		g.Expect(f.Turn("hello")).To(Equal(WithheldText))
		g.Expect(masked(f, token("hello"))).To(HaveExactElements(WithheldLine))
		text, ok := f.Mask(github)
		g.Expect(ok).To(BeTrue())
		g.Expect(text).To(Equal("[REDACTED:github-token]"))
	}
}

func TestSecretsFile(t *testing.T) {
	g := NewWithT(t)
	path := filepath.Join(t.TempDir(), "secrets")
	g.Expect(New(setting.Env{Get: func(string) string { return path }})).Error().To(MatchError(os.ErrNotExist))
	g.Expect(os.WriteFile(path, []byte("short\r\n\nlong-enough\r\n"), 0o600)).To(Succeed())
	g.Expect(filter(t, "SECRETS_FILE", path).Turn("short long-enough")).To(Equal("short [REDACTED:configured]"))
}

func TestEvents(t *testing.T) {
	g := NewWithT(t)
	escaped := `\u0067` + github[1:]
	for line, want := range map[string]string{
		`{ "a": 1.0, "b" : "\u0041" }`:                    `{ "a": 1.0, "b" : "\u0041" }`,
		`{"a":[{"` + escaped + `":"` + escaped + `"}]}`:   `{"a":[{"[REDACTED:github-token]":"[REDACTED:github-token]"}]}`,
		`{"type":"token","content":"` + escaped + `"}`:    `{"type":"token","content":"[REDACTED:github-token]"}`,
		`{"type":"token","content":["pa\"ss wörd-42",1]}`: `{"type":"token","content":["[REDACTED:configured]",1]}`,
	} {
		g.Expect(masked(filter(t), line)).To(HaveExactElements(want))
	}
	for _, line := range []string{"", "42", `"a"`, "[]", `{"a":`, "{}{}", `{"a":1,"a":2}`, token(strings.Repeat("x", 99))} {
		g.Expect(masked(filter(t, "MAX_BYTES", "99"), line)).To(HaveExactElements(WithheldLine))
	}
	g.Expect(WithheldLine).To(MatchJSON(`{"type":"status","content":"` + WithheldText + `"}`))
}

func TestSecretSplitAtEveryOffset(t *testing.T) {
	g := NewWithT(t)
	const between = `{"type":"status","content":"busy"}`
	f, blocking := filter(t), filter(t, "BLOCK_CLASSES", "configured,github-token,private-key")
	for secret, class := range map[string]string{github: "github-token", key: "private-key", password: "configured"} {
		for at := range secret {
			if at == 0 {
				continue
			}
			lines := []string{token("a " + secret[:at]), between, token(secret[at:] + " b"), token("c")}
			g.Expect(masked(f, lines...)).To(Equal([]string{token("a [REDACTED:" + class + "]"), between, token(" b"), token("c")}))
			g.Expect(masked(blocking, lines...)).To(Equal([]string{WithheldLine, between, WithheldLine, token("c")}))
		}
	}
}

func TestPiecesAddUpToTheMaskedWhole(t *testing.T) {
	g, f, random := NewWithT(t), filter(t), rand.New(rand.NewPCG(1, 2))
	words := []string{github, github[:20], key, key[:20], key[:60], password, password[:5], "glpat-" + github, " ", "\n", "g", "-"}
	for range 300 {
		var whole, got string
		for range 8 {
			whole += words[random.IntN(len(words))]
		}
		stream, longest, owed := f.Stream(), 1+random.IntN(60), 0
		take := func(pieces []Piece) {
			for _, piece := range pieces {
				got, owed = got+piece.Text, owed-1
			}
		}
		for rest := whole; rest != ""; {
			n := min(len(rest), random.IntN(longest+1))
			owed++
			take(stream.Push(rest[:n]))
			if strings.HasSuffix(rest[:n], "\n") {
				g.Expect(owed).To(BeZero(), "a line feed releases everything")
			}
			rest = rest[n:]
		}
		take(stream.Flush())
		g.Expect(got).To(Equal(f.Turn(whole)), "for %q", whole)
		g.Expect(owed).To(BeZero())
	}
}

func TestMemoryIsBounded(t *testing.T) {
	g := NewWithT(t)
	stream := filter(t).Stream()
	for range 50 {
		stream.Push(key[:900])
	}
	g.Expect(len(stream.text)).To(BeNumerically("<", 3*keyMargin))

	events := filter(t).Events()
	out := events.Push(token(github[:9]))
	for range maxHeldEvents {
		out = append(out, events.Push("{}")...)
	}
	g.Expect(out).To(HaveLen(maxHeldEvents + 1))
	g.Expect(out[:2]).To(HaveExactElements(WithheldLine, "{}"))
	g.Expect(events.Push(token(github[9:] + "."))).To(HaveExactElements(token(".")))
}
