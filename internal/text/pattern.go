package text

import (
	"regexp"
	"sync"
)

// Pattern compiles a regular expression at its first use. A run starts this binary hundreds of times, and most starts need none.
func Pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
