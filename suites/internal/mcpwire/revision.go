package mcpwire

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"
)

// A Revision is a version of the protocol. Being dates, revisions sort as strings.
type Revision string

// The revisions that assay speaks.
const (
	November2024 Revision = "2024-11-05"
	March2025    Revision = "2025-03-26"
	June2025     Revision = "2025-06-18"
	November2025 Revision = "2025-11-25"
	July2026     Revision = "2026-07-28"
)

// legacyRevisions start with initialize. The newest is first.
var legacyRevisions = []Revision{November2025, June2025, March2025, November2024}

// UnsupportedVersion is the error code for a request in a revision that the server does not speak, since July2026.
const UnsupportedVersion = -32022

const (
	headerMismatch    = -32020
	missingCapability = -32021

	clientInfo = `{"name":"assay","version":"1"}`
)

// MayExist reports whether a revision is a published one, or a date that is later than those which assay knows.
func (r Revision) MayExist() bool {
	const prerelease = "2024-10-07" // The official TypeScript SDK still takes it.
	_, err := time.Parse(time.DateOnly, string(r))
	return r == prerelease || slices.Contains(legacyRevisions, r) || err == nil && r >= July2026
}

// Cite returns the basis of a check, for the revision that first makes it a rule.
func (r Revision) Cite(section string) string {
	return fmt.Sprintf("Model Context Protocol %s, %s", r, section)
}

// Hello returns the parameters of initialize.
func (r Revision) Hello() json.RawMessage {
	return fmt.Appendf(nil, `{"protocolVersion":%q,"capabilities":{},"clientInfo":%s}`, r, clientInfo)
}

// Stamp adds to a request's parameters, which may be nil, what takes the place of initialize since July2026.
func (r Revision) Stamp(params json.RawMessage) json.RawMessage {
	return withMember(params, "_meta", fmt.Appendf(nil, `{"%[1]sprotocolVersion":%[2]q,"%[1]sclientCapabilities":{},"%[1]sclientInfo":%[3]s}`,
		"io.modelcontextprotocol/", r, clientInfo))
}

// withMember takes nil, or an object of the client's own that has members.
func withMember(object json.RawMessage, name string, value json.RawMessage) json.RawMessage {
	if object == nil {
		return fmt.Appendf(nil, `{%q:%s}`, name, value)
	}
	return fmt.Appendf(nil, `%s,%q:%s}`, object[:len(object)-1], name, value)
}
