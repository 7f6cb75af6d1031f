package run

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay/assay/reference/internal/fault"
	"github.com/assay/assay/reference/internal/gateway/spaced"
)

// Flags turns a JSON object into command-line flags, in the order of its members.
func Flags(args jsontext.Value, faults fault.Set) ([]string, error) {
	if len(args) == 0 || args.Kind() == 'n' {
		return nil, nil
	}
	decoder := jsontext.NewDecoder(bytes.NewReader(args))
	if open, err := decoder.ReadToken(); err != nil || open.Kind() != '{' {
		return nil, errors.New("args must be an object of flag names and values")
	}
	var flags []string
	for decoder.PeekKind() != '}' {
		name, err := decoder.ReadToken()
		if err != nil {
			return nil, fmt.Errorf("reading args: %w", err)
		}
		flag := "--" + name.String()
		value, err := decoder.ReadValue()
		if err != nil {
			return nil, fmt.Errorf("reading the value of %s: %w", flag, err)
		}
		words, err := encode(flag, value, faults)
		if err != nil {
			return nil, fmt.Errorf("encoding the value of %s: %w", flag, err)
		}
		flags = append(flags, words...)
	}
	return flags, nil
}

func encode(flag string, value jsontext.Value, faults fault.Set) ([]string, error) {
	switch kind := value.Kind(); {
	case kind == '"' || faults.On(fault.RawArguments):
		var plain any
		err := json.Unmarshal(value, &plain)
		return []string{flag, fmt.Sprint(plain)}, err
	case kind == 't':
		return []string{flag}, nil
	case kind == 'f':
		return nil, nil
	case kind == 'n':
		return []string{flag, "None"}, nil // as tools written in Python spell it
	}
	text, err := spaced.Format(value)
	return []string{flag, text}, err
}
