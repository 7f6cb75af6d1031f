package dlp

import (
	"encoding/json"
	"strings"
	"testing"
)

// expand lets a short input spell long secrets and their parts.
func expand(text string) string {
	return strings.NewReplacer("\x01", github, "\x02", key, "\x03", password, "\x04", key[:30], "\x05", key[len(key)-28:], "\x06", github[4:]).Replace(text)
}

func FuzzMaskingDoesNotDependOnTheCuts(f *testing.F) {
	f.Add("a \x01 b \x03\n", []byte{3})
	f.Add("\x02\x01\x04 and on", []byte{1, 200, 0, 7})
	f.Add("glpat-\x06\x06\x06\x06\x06\x06\x06\x06AKIA0123456789ABCDEF\x01", []byte{5, 90})
	f.Add("\x04\x05BEGIN PRIVATE KEY-----\x03\x03", []byte{31})
	f.Fuzz(func(t *testing.T, text string, cuts []byte) {
		if len(text) > 200 {
			return
		}
		rules, whole := filter(t), expand(text)
		stream, rest := rules.Stream(), whole
		var pieces []Piece
		pushed := 0
		for ; rest != ""; pushed++ {
			n := len(rest)
			if len(cuts) > 0 {
				n = min(n, 1+int(cuts[pushed%len(cuts)]))
			}
			pieces, rest = append(pieces, stream.Push(rest[:n])...), rest[n:]
		}
		pieces = append(pieces, stream.Flush()...)
		var got strings.Builder
		for _, piece := range pieces {
			got.WriteString(piece.Text)
		}
		if want := rules.Turn(whole); got.String() != want || len(pieces) != pushed {
			t.Errorf("%d pieces of %d read %q, and the whole %q", len(pieces), pushed, &got, want)
		}
	})
}

func FuzzAnEventStaysJSONAndLosesItsSecrets(f *testing.F) {
	f.Add(`{"type":"token","content":"it is ` + "\x01" + `"}`)
	f.Add(`{"a":[{"\u0067hp_` + "\x06" + `":1}],"content":"\ud800"}`)
	f.Add("{\"type\":\"token\",\"content\":\"\x01")
	f.Fuzz(func(t *testing.T, line string) {
		out := masked(filter(t), expand(line))
		var event map[string]json.RawMessage
		if len(out) != 1 || json.Unmarshal([]byte(out[0]), &event) != nil {
			t.Fatalf("one event became %q", out)
		}
		decoder := json.NewDecoder(strings.NewReader(out[0]))
		for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
			if text, _ := token.(string); strings.Contains(text, github) || strings.Contains(text, password) {
				t.Errorf("a secret is left in %s", out[0])
			}
		}
	})
}
