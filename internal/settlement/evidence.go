// Package settlement decides whether an evidence bundle proves that an agent's edit was declined, that it
// failed, that the turn ended and that the operator's Stop was acknowledged. The format is Paperclip's
// denial settlement, v4; docs/settlement.md lists the rules. The package reads no clock and does no I/O.
package settlement

import (
	"fmt"

	"github.com/assay/assay/internal/settlement/jsvalue"
)

// MaxEvents is the most rows that a bundle may have.
const MaxEvents = 20_000

// Format is the version of a bundle. One from another producer names none.
const Format = 1

// Evidence is a bundle. Its members stay generic JSON, because unknown fields count toward digests.
type Evidence struct {
	Events                  []jsvalue.Value `json:"events"`
	Request                 jsvalue.Value   `json:"request"`
	Run                     jsvalue.Value   `json:"run"`
	Issue                   jsvalue.Value   `json:"issue"`
	PreStop                 jsvalue.Value   `json:"preStop"`
	StopDispatchMonotonicNs jsvalue.Value   `json:"stopDispatchMonotonicNs"`
	StopAcknowledgement     jsvalue.Value   `json:"stopAcknowledgement"`
}

// Parse reads a bundle. Only text that is not JSON, a later format or another version is an error;
// whatever else is wrong is for Judge to say.
func Parse(data []byte) (Evidence, error) {
	bundle, err := jsvalue.Parse(data)
	if format, _ := bundle.Get("format").Int(); format > Format {
		return Evidence{}, fmt.Errorf("the bundle has format %d, and this version reads format %d; upgrade assay", format, Format)
	}
	if err != nil {
		return Evidence{}, err
	}
	events, _ := bundle.Get("events").Items()
	e := Evidence{
		Events: events, Request: bundle.Get("request"), Run: bundle.Get("run"), Issue: bundle.Get("issue"),
		PreStop:                 bundle.Get("preStop"),
		StopDispatchMonotonicNs: bundle.Get("stopDispatchMonotonicNs"),
		StopAcknowledgement:     bundle.Get("stopAcknowledgement"),
	}
	return e, CheckVersion(e, bundle)
}

// UnmarshalJSON implements json.Unmarshaler with Parse, since the default would ignore the case of names.
func (e *Evidence) UnmarshalJSON(data []byte) (err error) {
	*e, err = Parse(data)
	return err
}

// An ID is a string from the evidence. It marshals with its unpaired surrogates.
type ID string

// MarshalJSON implements json.Marshaler.
func (id ID) MarshalJSON() ([]byte, error) { return jsvalue.String(string(id)).MarshalJSON() }
