package author

import (
	"bytes"
	"encoding/base64"
	"fmt"
)

func webhookFrames() []frame {
	deliveryID := must("deliveryId", ours, uuid(nthUUID(6)), "The delivery.")
	return []frame{
		{name: "webhook.forward", from: control, workspace: true, origin: attested, description: "Carries a webhook, or one chunk of it.", payload: webhookForward(deliveryID)},
		{name: "webhook.ack", from: agent, workspace: true, origin: ours, description: "Says what became of a webhook.", payload: object(
			deliveryID,
			must("status", ours, enum("delivered", "failed", "bad_digest", "bad_chunk", "too_many", "expired", "denied"), "What became of it."),
		)},
	}
}

func webhookForward(deliveryID field) shape {
	encode, encodedLen := base64.StdEncoding.EncodeToString, base64.StdEncoding.EncodedLen
	typical := []byte(`{"ref":"refs/heads/main"}`)
	body := text(encode(typical)).matching(`^(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$`).
		bad("pattern", "unpadded", "YQ", "half-padded", "YQ=", "too-much-padding", "Y===", "padding-inside", "YQ==YQ==", "url-alphabet", "-_-_",
			"line-break", "YWJj\nYWJj", "trailing-newline", "YWJj\n")
	chunk := object(
		must("index", ours, between(0, webhookMaxChunks-1, 0), "The chunk's position, from 0."),
		must("count", ours, between(1, webhookMaxChunks, 2), "The number of chunks. The limit is attested."),
		must("totalBytes", ours, between(1, webhookMaxBytes, 2*len(typical)), "The size of the whole body. The limit is attested."),
	).bad("type", "null", nil, "number", 0).
		adjust("index", func(o obj) obj { return o.with("count", webhookMaxChunks, "totalBytes", webhookMaxChunks*len(typical)) }).
		adjust("count", func(o obj) obj {
			count, _ := o.get("count").(int)
			return o.with("totalBytes", max(count, 1)*len(typical))
		}).
		adjust("totalBytes", func(o obj) obj { return o.with("count", webhookMaxChunks) })
	s := object(
		deliveryID,
		must("event", ours, token("push"), "The sender's name for the event."),
		must("sha256", ours, digest(typical), "The digest of the whole body."),
		must("body", ours, body, fmt.Sprintf("Padded standard base64 of up to %d bytes, or of 1 to %d with chunk. The limits are attested.",
			webhookSingleFrameRawBytes, webhookChunkRawBytes)),
		may("chunk", ours, chunk, "Places the frame within a webhook. Needs webhook-chunks. Chunks are attested.").labeled("wh-chunk-"),
	)
	whole := func(size int) obj {
		data := bytes.Repeat([]byte{0xfb, 0xff, 0xbf}, size)[:size]
		return s.base().with("sha256", digestOf(data), "body", encode(data))
	}
	chunked := func(size int) obj {
		return whole(size).with("chunk", of("index", 0, "count", 1, "totalBytes", max(size, 1)))
	}
	// The last group of the longest chunk holds one byte. The same length could hold two more.
	longest := encodedLen(webhookChunkRawBytes)
	inChunk := of("minLength", encodedLen(1), "maxLength", longest, "if", of("minLength", longest), "then", of("pattern", "==$"))
	return s.when(requires("chunk"), property("body", inChunk), property("body", of("maxLength", encodedLen(webhookSingleFrameRawBytes)))).
		good("body-empty", whole(0), "body-1-byte", whole(1), "body-2-bytes", whole(2), "body-9216-bytes", whole(9216),
			"wh-chunk-1-byte", chunked(1), "wh-chunk-9217-bytes", chunked(9217), "wh-chunk-16383-bytes", chunked(16383), "wh-chunk-16384-bytes", chunked(16384)).
		bad("maxLength@/body", "body-9217-bytes", whole(9217), "wh-chunk-absent-with-16384-bytes", whole(16384), "wh-chunk-16387-bytes", chunked(16387)).
		bad("pattern@/body", "wh-chunk-16385-bytes", chunked(16385), "wh-chunk-16386-bytes", chunked(16386)).
		bad("minLength@/body", "wh-chunk-empty", chunked(0))
}
