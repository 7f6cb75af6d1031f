package jsonrpc

import (
	"io"

	jsonv2 "github.com/go-json-experiment/json"
	jsonv1 "github.com/go-json-experiment/json/v1"
)

var exactNames = jsonv2.JoinOptions(jsonv1.DefaultOptionsV1(), jsonv2.MatchCaseInsensitiveNames(false))

// NoUnknownMembers makes a member that no field takes an error.
var NoUnknownMembers = jsonv2.RejectUnknownMembers(true)

// Unmarshal is that of encoding/json, but for matching names in their own case only, as a target's real
// peers do. So every field needs a tag: one without takes only the key that is spelt as its Go name.
func Unmarshal(raw []byte, into any, options ...jsonv2.Options) error {
	return jsonv2.Unmarshal(raw, into, append([]jsonv2.Options{exactNames}, options...)...)
}

// UnmarshalRead is Unmarshal for all that a reader holds.
func UnmarshalRead(in io.Reader, into any, options ...jsonv2.Options) error {
	raw, err := io.ReadAll(in)
	if err != nil {
		return err
	}
	return Unmarshal(raw, into, options...)
}

// Decode decodes what fits. Members that are missing or of another type stay zero.
func Decode[T any](raw []byte) (value T) {
	if len(raw) > 0 {
		_ = Unmarshal(raw, &value)
	}
	return value
}
