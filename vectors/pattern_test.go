package vectors

import (
	"regexp"
	"testing"
)

func TestTheShortCutForBase64AgreesWithItsPattern(t *testing.T) {
	body := compiled(t, Builtin().frames["webhook.forward"]).Properties["payload"].Properties["body"]
	if _, ok := body.Pattern.(paddedBase64); !ok {
		t.Fatal("a webhook's body no longer takes the short cut")
	}
	pattern := regexp.MustCompile(base64Pattern)
	try := func(text string) {
		if got := body.Pattern.MatchString(text); got != pattern.MatchString(text) {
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
