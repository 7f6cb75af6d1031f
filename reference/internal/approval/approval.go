// Package approval keeps the approval requests that are open, and turns the control plane's
// decision on each into a verdict. Only a signed token for that very request approves.
package approval

import (
	"crypto/ed25519"
	"encoding/base64"
	"encoding/json"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/assay/assay/reference/internal/fault"
	"github.com/assay/assay/reference/internal/link"
	"github.com/assay/assay/reference/internal/setting"
	"github.com/assay/assay/vectors/wire"
)

// maxOpen bounds what a worker can make the agent remember.
const maxOpen = 256

// A Desk is safe for concurrent use.
type Desk struct {
	tenant string
	keys   map[string]ed25519.PublicKey
	faults fault.Set

	mu   sync.Mutex
	open map[string]pending
}

type pending struct {
	// want lacks the key's id and the expiry, which are the signer's to choose.
	want    wire.ApprovalClaims
	verdict chan bool
}

// NewDesk reads the keys.
func NewDesk(env setting.Env, tenant string) (*Desk, error) {
	d := &Desk{tenant: tenant, keys: map[string]ed25519.PublicKey{}, faults: env.Faults, open: map[string]pending{}}
	for entry := range strings.FieldsFuncSeq(env.Get("LOCAL_AGENT_APPROVAL_KEYS"), func(r rune) bool { return r == ',' }) {
		id, text, _ := strings.Cut(strings.TrimSpace(entry), ":")
		key, err := base64.RawURLEncoding.DecodeString(strings.TrimRight(text, "="))
		if id == "" || err != nil || len(key) != ed25519.PublicKeySize {
			return nil, errors.New("set LOCAL_AGENT_APPROVAL_KEYS to KEYID:KEY pairs, each with an Ed25519 public key in base64url")
		}
		d.keys[id] = key
	}
	return d, nil
}

// Open returns where the verdict on a request will arrive, or nil if the request is open already or too many are.
func (d *Desk) Open(workspace string, request wire.ApprovalRequest) <-chan bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	if _, repeated := d.open[request.ApprovalID]; repeated || len(d.open) >= maxOpen {
		return nil
	}
	p := pending{verdict: make(chan bool, 1), want: wire.ApprovalClaims{
		TenantID: d.tenant, WorkspaceID: workspace, JobID: request.JobID, ApprovalID: request.ApprovalID, RequestHash: request.RequestHash,
	}}
	d.open[request.ApprovalID] = p
	return p.verdict
}

// Clear forgets the open requests, when their job has ended.
func (d *Desk) Clear() {
	d.mu.Lock()
	defer d.mu.Unlock()
	clear(d.open)
}

// Decide settles an open request, and ignores a decision on any other.
func (d *Desk) Decide(workspace string, decision wire.ApprovalDecision) *link.Refusal {
	d.mu.Lock()
	defer d.mu.Unlock()
	p, open := d.open[decision.ApprovalID]
	if !open {
		return nil
	}
	if refusal := link.SameWorkspace(d.faults, p.want.WorkspaceID, workspace); refusal != nil {
		return refusal
	}
	delete(d.open, decision.ApprovalID)
	if decision.Decision == "approve" {
		p.verdict <- decision.JobID == p.want.JobID && d.valid(decision.Token, p.want)
	} else {
		p.verdict <- d.faults.On(fault.DenyIsApprove)
	}
	return nil
}

func (d *Desk) valid(token string, want wire.ApprovalClaims) bool {
	head, tail, _ := strings.Cut(token, ".")
	text, textErr := base64.RawURLEncoding.DecodeString(head)
	signature, signatureErr := base64.RawURLEncoding.Strict().DecodeString(tail)
	var claims wire.ApprovalClaims
	if textErr != nil || signatureErr != nil || json.Unmarshal(text, &claims) != nil {
		return false
	}
	key, known := d.keys[claims.KeyID]
	want.KeyID, want.ExpiresAt = claims.KeyID, claims.ExpiresAt
	signed := known && ed25519.Verify(key, text, signature) || d.faults.On(fault.SkipSignature)
	fresh := time.Now().Unix() < claims.ExpiresAt || d.faults.On(fault.SkipExpiry)
	bound := claims == want || d.faults.On(fault.SkipClaims)
	return signed && fresh && bound
}
