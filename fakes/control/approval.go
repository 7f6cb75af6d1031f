package control

import (
	"crypto/ed25519"
	"encoding/base64"

	"github.com/assay/assay/vectors/wire"
)

// SignApproval makes the token of an approval.decision.
func SignApproval(key ed25519.PrivateKey, claims wire.ApprovalClaims) string {
	signed := wire.Marshal(claims)
	return base64.RawURLEncoding.EncodeToString(signed) + "." + base64.RawURLEncoding.EncodeToString(ed25519.Sign(key, signed))
}
