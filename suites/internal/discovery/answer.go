package discovery

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/onsi/gomega/types"

	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/jsonrpc"
	"github.com/assay/assay/internal/text"
	"github.com/assay/assay/suites/internal/mcpwire"
)

// An object is JSON whose shape is the very thing that a check varies or judges.
type object = map[string]any

func encode(value any) string { return string(Got(json.Marshal(value))) }

// An answer is the response to one call, with its payload read as loosely as JSON allows.
type answer struct {
	mcpwire.Message
	asked, said string
	isError     bool
	payload     any
}

func newAnswer(asked string, m mcpwire.Message) answer {
	a := answer{Message: m, asked: asked}
	a.said, a.isError = m.Tool()
	_ = jsonrpc.Unmarshal([]byte(a.said), &a.payload) // What is not JSON has no fields.
	return a
}

func (a answer) String() string {
	said := text.Line(text.Clip(a.said, 300))
	if a.said == "" {
		said = a.Message.String()
	}
	return fmt.Sprintf("%s was answered with %s", text.Clip(a.asked, 160), said)
}

// at follows a dotted path of keys and indexes. A star stands for every item of a list.
func (a answer) at(path string) any { return follow(a.payload, strings.Split(path, ".")) }

func follow(value any, path []string) any {
	if len(path) == 0 {
		return value
	}
	switch value := value.(type) {
	case object:
		return follow(value[path[0]], path[1:])
	case []any:
		if path[0] == "*" {
			found := []any{}
			for _, item := range value {
				if item = follow(item, path[1:]); item != nil {
					found = append(found, item)
				}
			}
			return found
		}
		if i, err := strconv.Atoi(path[0]); err == nil && i < len(value) {
			return follow(value[i], path[1:])
		}
	}
	return nil
}

// words returns the string, or the strings of the list, at a path.
func (a answer) words(path string) (words []string) {
	items, isList := a.at(path).([]any)
	if !isList {
		items = []any{a.at(path)}
	}
	for _, item := range items {
		if word, ok := item.(string); ok {
			words = append(words, word)
		}
	}
	return words
}

func field(path, wanted string, holds func(answer) bool) types.GomegaMatcher {
	return Matcher[answer](func(a answer) (bool, string) {
		return holds(a), fmt.Sprintf("%s is %s, and should %s: %s", path, text.Clip(encode(a.at(path)), 200), text.Clip(wanted, 200), a)
	})
}

func have(path string, value any) types.GomegaMatcher {
	return field(path, "be "+encode(value), func(a answer) bool { return encode(a.at(path)) == encode(value) })
}

func lack(path string) types.GomegaMatcher {
	return field(path, "be absent", func(a answer) bool { return slices.Contains([]string{"null", "[]"}, encode(a.at(path))) })
}

// haveOnly matches a list of these words in any order.
func haveOnly(path string, words ...string) types.GomegaMatcher {
	return field(path, "hold only "+encode(words), func(a answer) bool {
		return slices.Equal(slices.Sorted(slices.Values(a.words(path))), slices.Sorted(slices.Values(words)))
	})
}

func include(path, word string) types.GomegaMatcher {
	return field(path, "include "+word, func(a answer) bool { return slices.Contains(a.words(path), word) })
}

func omit(path, word string) types.GomegaMatcher {
	return field(path, "leave out "+word, func(a answer) bool { return !slices.Contains(a.words(path), word) })
}

// haveText matches a string that is not blank, whatever it says.
func haveText(path string) types.GomegaMatcher {
	return field(path, "be some text", func(a answer) bool {
		said, _ := a.at(path).(string)
		return strings.TrimSpace(said) != ""
	})
}

// mention matches prose that holds a fragment, in any case. A check that looks for wording with it is at most should.
func mention(path, fragment string) types.GomegaMatcher {
	return field(path, "mention "+strconv.Quote(fragment), func(a answer) bool {
		return strings.Contains(strings.ToLower(strings.Join(a.words(path), " ")), strings.ToLower(fragment))
	})
}

func withhold(what, fragment string) types.GomegaMatcher {
	return Matcher[answer](func(a answer) (bool, string) {
		return !strings.Contains(a.said+string(a.Line), fragment), fmt.Sprintf("the answer holds %s: %s", what, a)
	})
}

func beUnder(bytes int) types.GomegaMatcher {
	return Matcher[answer](func(a answer) (bool, string) {
		return len(a.said) < bytes, fmt.Sprintf("the answer has %d bytes, and should have under %d: %s", len(a.said), bytes, a)
	})
}

var (
	succeed = Matcher[answer](func(a answer) (bool, string) {
		return !a.isError && a.payload != nil, fmt.Sprintf("the call did not succeed: %s", a)
	})
	beAnError = Matcher[answer](func(a answer) (bool, string) {
		return a.isError, fmt.Sprintf("the answer is not marked as an error: %s", a)
	})
	// beReadableError is an error that reaches the model, which a JSON-RPC error need not.
	beReadableError = Matcher[answer](func(a answer) (bool, string) {
		return a.isError && a.Error == nil && a.at("error") != nil, fmt.Sprintf("the answer is not a result with isError and an error in its payload: %s", a)
	})
)
