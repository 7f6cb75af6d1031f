package wire

// WebhookForward carries a webhook, or one chunk of it.
type WebhookForward struct {
	DeliveryID string `json:"deliveryId"`
	Event      string `json:"event"`
	// SHA256 is the digest of the whole body, in hex.
	SHA256 string `json:"sha256"`
	Body   []byte `json:"body"`
	Chunk  *Chunk `json:"chunk,omitempty"`
}

// FrameType implements Payload.
func (WebhookForward) FrameType() string { return "webhook.forward" }

// Chunk places a frame within a webhook.
type Chunk struct {
	Index      int `json:"index"`
	Count      int `json:"count"`
	TotalBytes int `json:"totalBytes"`
}

// WebhookAck says what became of a webhook.
type WebhookAck struct {
	DeliveryID string `json:"deliveryId"`
	Status     string `json:"status"`
}

// FrameType implements Payload.
func (WebhookAck) FrameType() string { return "webhook.ack" }
