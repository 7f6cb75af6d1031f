package schema

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestTheShortCutForBase64AgreesWithItsPattern(t *testing.T) {
	webhook, err := os.ReadFile("../../vectors/pack/schemas/webhook.forward.schema.json")
	if !strings.Contains(string(webhook), base64Pattern) {
		t.Fatal("a webhook's body no longer takes the short cut", err)
	}
	matches, _ := compilePattern(base64Pattern)
	pattern := regexp.MustCompile(base64Pattern)
	try := func(text string) {
		if got := matches(text); got != pattern.MatchString(text) {
			t.Fatalf("%q: got %v", text, got)
		}
	}
	for b := range 256 {
		try("AAA" + string([]byte{byte(b)}))
	}
	var extend func(string)
	extend = func(text string) {
		if try(text); len(text) < 9 {
			extend(text + "A")
			extend(text + "=")
			extend(text + "\n")
		}
	}
	extend("")
}

func FuzzPattern(f *testing.F) {
	for _, pattern := range []string{`^[a-c]{2}-[0-9]+$`, `^a*ab?$`, `^(?:ab)+$`, `^(?i)ab$`, `^[^\x00]{1,2}$`, `(?m)^a$`, `^$`, `b$`, `^é?a{2,}$`, `^a|b$`} {
		for _, text := range []string{"", "a", "aa", "ab", "AB", "aabb", "abab", "ab-12", "ab-", "éé", "ééé", "a\n", "éaa"} {
			f.Add(pattern, text)
		}
	}
	f.Fuzz(func(t *testing.T, pattern, text string) {
		want, wantErr := regexp.MatchString(pattern, text)
		matches, err := compilePattern(pattern)
		if (err == nil) != (wantErr == nil) || err == nil && matches(text) != want {
			t.Fatalf("package regexp says %v, %v; our error is %v", want, wantErr, err)
		}
	})
}
