package recordlink

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"

	"github.com/assay/assay/cmd/assay/internal/redact"
	"github.com/assay/assay/internal/jsonrpc"
	"github.com/assay/assay/vectors/wire"
)

// The contract's limits on a body in one frame.
const (
	maxSingleBytes = 9216
	maxChunkBytes  = 16384
)

// A webhookEdit is what one webhook.forward carries in the scenario.
type webhookEdit struct {
	// unreadable marks a frame whose body could not be searched.
	unreadable bool
	body       []byte
	digest     string
	total      int
}

func (e webhookEdit) apply(payload json.RawMessage) json.RawMessage {
	if e.unreadable {
		return replace(payload, redact.Placeholder, "body")
	}
	payload = replace(replace(payload, append([]byte{}, e.body...), "body"), e.digest, "sha256")
	return replace(payload, e.total, "chunk", "totalBytes")
}

type part struct {
	wire.WebhookForward
	frame int
}

func (p part) chunk() wire.Chunk {
	if p.Chunk == nil {
		return wire.Chunk{Count: 1, TotalBytes: len(p.Body)}
	}
	return *p.Chunk
}

// editWebhooks has an edit for each webhook.forward, by its index in frames.
func editWebhooks(redactor *redact.Redactor, frames []frame) map[int]webhookEdit {
	type delivery struct {
		connection int
		id         string
	}
	edits, deliveries := map[int]webhookEdit{}, map[delivery][]part{}
	for i, f := range frames {
		if f.Type != "webhook.forward" {
			continue
		}
		var forward wire.WebhookForward
		if jsonrpc.Unmarshal(f.Payload, &forward) != nil {
			edits[i] = webhookEdit{unreadable: true}
			continue
		}
		key := delivery{f.connection, forward.DeliveryID}
		deliveries[key] = append(deliveries[key], part{forward, i})
		// A piece of a secret cannot be recognised, so what makes no whole body keeps only its size.
		edits[i] = webhookEdit{body: bytes.Repeat([]byte("x"), len(forward.Body)), digest: wrongDigest(forward.SHA256), total: part{WebhookForward: forward}.chunk().TotalBytes}
	}
	for _, parts := range deliveries {
		if body, ok := assemble(parts); ok {
			spread(edits, parts[:parts[0].chunk().Count], body, []byte(redactor.Text(string(body))))
		}
	}
	return edits
}

func assemble(parts []part) (body []byte, ok bool) {
	want := parts[0].chunk()
	if want.Count < 1 || want.Count > len(parts) {
		return nil, false
	}
	for _, p := range parts[:want.Count] {
		if p.chunk() != want || p.SHA256 != parts[0].SHA256 {
			return nil, false
		}
		body = append(body, p.Body...)
		want.Index++
	}
	return body, len(body) == want.TotalBytes
}

// spread keeps the number of frames, so that they interleave as they did. A body that redaction
// has made too long for them is cut, and one that it has made too short is filled with spaces.
func spread(edits map[int]webhookEdit, parts []part, body, clean []byte) {
	if bytes.Equal(body, clean) {
		for _, p := range parts {
			edits[p.frame] = webhookEdit{body: p.Body, digest: keptDigest(p.SHA256, body, clean), total: len(body)}
		}
		return
	}
	n, room := len(parts), len(parts)*maxChunkBytes
	if parts[0].Chunk == nil {
		room = maxSingleBytes
	}
	clean = clean[:min(len(clean), max(room, len(body)))]
	clean = append(clean, bytes.Repeat([]byte(" "), max(0, n-len(clean)))...)
	sum := keptDigest(parts[0].SHA256, body, clean)
	for i, p := range parts {
		edits[p.frame] = webhookEdit{body: clean[i*len(clean)/n : (i+1)*len(clean)/n], digest: sum, total: len(clean)}
	}
}

// keptDigest is right for the clean body only if the claimed one was right for the original.
func keptDigest(claimed string, body, clean []byte) string {
	if claimed == digest(body) {
		return digest(clean)
	}
	return wrongDigest(claimed)
}

// wrongDigest keeps digests that differ apart, and a malformed one malformed.
func wrongDigest(claimed string) string {
	if len(claimed) != 2*sha256.Size {
		return redact.Placeholder
	}
	return digest([]byte(claimed))
}

func digest(body []byte) string { return fmt.Sprintf("%x", sha256.Sum256(body)) }
