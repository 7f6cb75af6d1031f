// Package spaced writes JSON as the gateway's tools read it and as its size limit measures it:
// with a space after each comma and colon, and with no needless escapes.
package spaced

import "github.com/go-json-experiment/json/jsontext"

// Format rewrites a JSON value. Members keep their order, and numbers their spelling.
func Format(raw []byte) (string, error) {
	value := jsontext.Value(raw).Clone()
	err := value.Format(jsontext.SpaceAfterComma(true), jsontext.SpaceAfterColon(true), jsontext.AllowDuplicateNames(true))
	return string(value), err
}
