package vectors

import (
	"regexp"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

const base64Pattern = `^(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$`

// compilePattern is package regexp, but for one pattern that would take most of the time to validate a webhook.
func compilePattern(pattern string) (jsonschema.Regexp, error) {
	if pattern == base64Pattern {
		return paddedBase64{}, nil
	}
	return regexp.Compile(pattern)
}

type paddedBase64 struct{}

func (paddedBase64) String() string { return base64Pattern }

func (paddedBase64) MatchString(text string) bool {
	digits := strings.TrimRight(text, "=")
	return len(text)%4 == 0 && len(text)-len(digits) <= 2 &&
		strings.TrimLeft(digits, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/") == ""
}
