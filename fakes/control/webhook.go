package control

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"

	"github.com/assay/assay/vectors/wire"
)

// Webhook returns the frames that carry a body: one without a chunk if chunkBytes is 0, and
// otherwise chunks of that size.
func Webhook(deliveryID, event string, body []byte, chunkBytes int) []wire.WebhookForward {
	digest := sha256.Sum256(body)
	whole := wire.WebhookForward{DeliveryID: deliveryID, Event: event, SHA256: hex.EncodeToString(digest[:]), Body: append([]byte{}, body...)}
	if chunkBytes <= 0 || len(body) == 0 {
		return []wire.WebhookForward{whole}
	}
	pieces := slices.Collect(slices.Chunk(body, chunkBytes))
	frames := make([]wire.WebhookForward, len(pieces))
	for i, piece := range pieces {
		frames[i] = whole
		frames[i].Body, frames[i].Chunk = piece, &wire.Chunk{Index: i, Count: len(pieces), TotalBytes: len(body)}
	}
	return frames
}
