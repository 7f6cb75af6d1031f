package author

import (
	"crypto/sha256"
	"fmt"
	"strings"
)

const tenant = "3f2b8c1e-5a4d-4e7b-9c21-0a1b2c3d4e5f"

func nthUUID(n int) any { return fmt.Sprintf("7c9e6679-7425-40de-944b-e07fc1f9%04x", n) }

func uuid(sample any) shape {
	id := sample.(string)
	return text(id).matching(`^[0-9a-f]{8}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{12}$`).
		bad("pattern", "35-chars", id[:35], "37-chars", id+"0", "no-dashes", strings.ReplaceAll(id, "-", ""), "not-hex", "g"+id[1:],
			"path", "../"+id, "trailing-newline", id+"\n", "upper-case", strings.ToUpper(id)).
		shared("uuid", "A UUID in lower case.")
}

func uuids() shape {
	return list(uuid(nthUUID(0)).brief()).mayBeEmpty().unique().atMost(64, nthUUID)
}

func workspaceID() shape {
	return text("ws-1").matching(`^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$`).anchored().edge("", 64).
		good("1-char", "W", "uuid", "11111111-2222-4333-8444-555555555555").
		bad("pattern", "leading-dash", "-ws", "dot", "ws.1", "slash", "ws/1", "parent-folder", "..").
		shared("workspaceId", "A workspace's id. It is safe as the name of a folder.")
}

func token(sample string) shape {
	return text(sample).matching(`^[a-z][a-z0-9_.-]{0,63}$`).anchored().edge("", 64).good("1-char", "a", "punctuation", "a0_b.c-d").
		bad("pattern", "leading-digit", "1a", "space", "a b", "upper-case", strings.ToUpper(sample)).
		shared("token", "A lower-case name from an open set.")
}

func keyID() shape {
	return text("key-2026-01").matching(`^[A-Za-z0-9_-]{1,64}$`).anchored().edge("", 64).good("1-char", "K", "punctuation", "_-").
		bad("pattern", "space", "key 1", "dot", "key.1", "slash", "key/1", "not-ascii", "clé").
		shared("keyId", "Names a key without showing it.")
}

func digestOf(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

func digest(data []byte) shape {
	sum := digestOf(data)
	return text(sum).matching(`^[0-9a-f]{64}$`).anchored().
		bad("pattern", "63-chars", sum[1:], "65-chars", sum+"0", "not-hex", "g"+sum[1:], "upper-case", strings.ToUpper(sum)).
		shared("sha256", "A SHA-256 digest in lower-case hex.")
}

func cursor() shape {
	const sample = "q1Zr8Xw0bN5mK2vT7yH4cJ9dL6sF3gP-aE_uO0iRxWk"
	return text(sample).matching(`^[A-Za-z0-9_-]{43}$`).anchored().
		bad("pattern", "42-chars", sample[1:], "44-chars", sample+"A", "padded", sample+"=", "standard-alphabet", "+/"+sample[2:], "job-id", nthUUID(1)).
		shared("cursor", "An opaque position in a job's stream. Its form is attested.")
}

func count(sample int) shape {
	return atLeast(0, sample).good("largest-safe", 1<<53-1).shared("count", "A whole number from 0.")
}

func errorCode() shape {
	return enum("none", "cancelled", "llm_error", "worker_crashed", "worker_unavailable", "worker_protocol", "unsupported_kind",
		"workspace_failed", "too_large", "policy_denied", "approval_denied", "storage_failed", "internal").
		shared("errorCode", "Why a job failed. The codes none, cancelled and llm_error are attested.")
}
