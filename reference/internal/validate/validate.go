// Package validate decides whether bytes are a frame or a body of the contract.
package validate

import (
	"bytes"
	"encoding/json"

	"github.com/assay/assay/reference/internal/fault"
	"github.com/assay/assay/vectors"
)

// A Validator checks messages against one pack.
type Validator struct {
	pack   *vectors.Pack
	faults fault.Set
}

// New returns a validator that is safe for concurrent use.
func New(pack *vectors.Pack, faults fault.Set) Validator { return Validator{pack, faults} }

// Check parses data and checks it against the schema of kind. It returns the
// parsed value even if that breaks the schema.
func (v Validator) Check(kind string, data []byte) (any, *vectors.Violation) {
	parse := v.pack.ParseStrict
	if v.faults.On(fault.LenientJSON) || v.faults.On(fault.NoReadLimit) && len(data) > v.pack.Index.Limits.MaxFrameBytes {
		parse = parseLenient
	}
	value, violation := parse(data)
	if violation != nil && v.faults.On(fault.ParseFailsOpen) {
		return value, nil
	}
	if violation != nil || v.faults.On(fault.SkipSchema) {
		return value, violation
	}
	return value, v.pack.Check(kind, value)
}

// parseLenient reads JSON the way most programs do.
func parseLenient(data []byte) (value any, _ *vectors.Violation) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if decoder.Decode(&value) != nil {
		return nil, &vectors.Violation{Rule: "syntax", Message: "the message is not JSON"}
	}
	return value, nil
}
