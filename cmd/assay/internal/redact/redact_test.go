package redact

import (
	"encoding/base64"
	"net/url"
	"strings"
	"testing"
)

const secret = `p@ss/"word" <4711>`

func TestText(t *testing.T) {
	r := New([]string{"DB_PASSWORD=" + secret, "AUTH_MODE=none", "EDITOR=long-editor-name"}, "/home/ann", "abcdefgh", "efghijkl")
	r.SetWorkspace("/home/ann/src")
	for text, want := range map[string]string{
		secret:                                  Placeholder,
		url.QueryEscape(secret):                 Placeholder,
		`p@ss/\"word\" <4711>`:                  Placeholder,
		"abcdefghijkl":                          Placeholder,
		"ghp_" + strings.Repeat("a", 36):        Placeholder,
		"-----BEGIN RSA PRIVATE KEY-----\ncut":  Placeholder,
		"none long-editor-name":                 "none long-editor-name",
		"/home/ann/src/a /home/ann. /home/anna": "{{workspace}}/a {{home}}. /home/anna",
	} {
		if got := r.Text(text); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
	for _, before := range []string{"", "a", "ab"} {
		got := r.Text(base64.StdEncoding.EncodeToString([]byte(before + secret + "z")))
		if !strings.Contains(got, Placeholder) || len(got) > len(Placeholder)+8 {
			t.Errorf("base64 after %q became %q", before, got)
		}
	}
}

func TestJSON(t *testing.T) {
	got := New(nil, "", "abcdefgh", "12345678").JSON([]byte(`{"abcdefgh":["\u0061bcdefgh",12345678,1.50]}`))
	if want := `{"{{redacted}}":["{{redacted}}","{{redacted}}",1.50]}`; string(got) != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
