package schema

import (
	"net/url"
	"strconv"
	"strings"
)

// step writes a key as one step of a JSON pointer.
func step(key string) string {
	return "/" + strings.ReplaceAll(strings.ReplaceAll(key, "~", "~0"), "/", "~1")
}

// follow returns what a JSON pointer points at.
func follow(node any, pointer string) (_ any, found bool) {
	for _, key := range strings.Split(pointer, "/")[1:] {
		switch container := node.(type) {
		case map[string]any:
			node, found = container[strings.ReplaceAll(strings.ReplaceAll(key, "~1", "/"), "~0", "~")]
		case []any:
			i, err := strconv.Atoi(key)
			if found = err == nil && i >= 0 && i < len(container); found {
				node = container[i]
			}
		default:
			found = false
		}
		if !found {
			return nil, false
		}
	}
	return node, true
}

func unescaped(fragment string) string {
	if plain, err := url.PathUnescape(fragment); err == nil {
		return plain
	}
	return fragment
}
