package scenario

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/assay/assay/internal/text"
)

// Marshal writes a scenario that Parse reads back as it is, if it is within the limits.
// Bytes that are not UTF-8 become U+FFFD, and raw JSON is respelt, with numbers beyond 64 bits rounded.
//
// It does without the YAML library's encoder, which parses and respells the text that it is handed.
func (s *Scenario) Marshal() ([]byte, error) {
	versioned := *s
	versioned.Format = Format
	lines, err := structLines(reflect.ValueOf(versioned))
	if err != nil {
		return nil, fmt.Errorf("writing the scenario: %w", err)
	}
	return []byte(strings.Join(lines, "\n") + "\n"), nil
}

func structLines(v reflect.Value) (lines []string, err error) {
	for field, value := range v.Fields() {
		var more []string
		switch key, option, _ := strings.Cut(field.Tag.Get("yaml"), ","); {
		case option == "inline":
			more, err = structLines(value)
		case option != "omitempty" || !isEmpty(value):
			more, err = keyLines(key, value)
		}
		if err != nil {
			return nil, err
		}
		lines = append(lines, more...)
	}
	return lines, nil
}

func isEmpty(v reflect.Value) bool {
	return v.IsZero() || (v.Kind() == reflect.Slice || v.Kind() == reflect.Map) && v.Len() == 0
}

func keyLines(key string, v reflect.Value) ([]string, error) {
	lines, block, err := valueLines(reflect.Indirect(v))
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s: %w", key, err)
	case len(lines) == 0:
		return []string{key + ":"}, nil
	case block:
		return append([]string{key + ":"}, indented("  ", lines)...), nil
	}
	return []string{key + ": " + lines[0]}, nil
}

// valueLines also reports whether the lines must go below their key.
func valueLines(v reflect.Value) (lines []string, block bool, err error) {
	if raw, ok := reflect.TypeAssert[json.RawMessage](v); ok {
		var value any
		in := json.NewDecoder(bytes.NewReader(raw))
		in.UseNumber()
		err := in.Decode(&value)
		return []string{flow(value)}, false, err
	}
	switch v.Kind() {
	case reflect.Struct:
		lines, err = structLines(v)
	case reflect.Slice:
		lines, err = listLines(v)
	case reflect.Map:
		for _, key := range slices.SortedFunc(slices.Values(v.MapKeys()), func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) }) {
			lines = append(lines, quoted(key.String())+": "+quoted(v.MapIndex(key).String()))
		}
	case reflect.String:
		return []string{quoted(v.String())}, false, nil
	default:
		return []string{fmt.Sprint(v)}, false, nil
	}
	return lines, true, err
}

func listLines(v reflect.Value) (lines []string, err error) {
	for i := range v.Len() {
		item, _, err := valueLines(v.Index(i))
		if err != nil {
			return nil, err
		}
		if len(item) == 0 {
			item = []string{"{}"}
		}
		lines = append(lines, indented("- ", item)...)
	}
	return lines, nil
}

func indented(first string, lines []string) []string {
	for i := range lines {
		lines[i], first = first+lines[i], "  "
	}
	return lines
}

// flow writes a decoded JSON value on one line.
func flow(value any) string {
	var parts []string
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			parts = append(parts, quoted(key)+": "+flow(value[key]))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	case []any:
		for _, item := range value {
			parts = append(parts, flow(item))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case string:
		return quoted(value)
	case json.Number:
		return number(string(value))
	case nil:
		return "null"
	}
	return fmt.Sprint(value)
}

// number adds the point without which the reader takes 1e3, or an integer beyond 64 bits, for text.
func number(text string) string {
	if _, err := strconv.ParseInt(text, 10, 64); err == nil || strings.Contains(text, ".") {
		return text
	}
	if digits, exponent, ok := strings.Cut(strings.ToLower(text), "e"); ok {
		return digits + ".0e" + exponent
	}
	return text + ".0"
}

// quoted leaves only plain words bare. Any other text, which may come from an agent, is a quoted string.
func quoted(text string) string {
	if plainWords().MatchString(text) && !slices.Contains(keywords, strings.ToLower(text)) {
		return text
	}
	return strconv.Quote(strings.ToValidUTF8(text, "\uFFFD"))
}

var (
	plainWords = text.Pattern(`^[A-Za-z]([A-Za-z0-9 ./_-]*[A-Za-z0-9.])?$`)
	// keywords has those of YAML 1.1 too, which some editors read.
	keywords = []string{"null", "true", "false", "yes", "no", "on", "off", "y", "n"}
)
