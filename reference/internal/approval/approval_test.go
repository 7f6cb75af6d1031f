package approval

import (
	"crypto/ed25519"
	"encoding/base64"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/assay/assay/reference/internal/setting"
	"github.com/assay/assay/vectors/wire"
)

func TestOnlyATokenForThisRequestApproves(t *testing.T) {
	g, encode := NewWithT(t), base64.RawURLEncoding.EncodeToString
	public, private, _ := ed25519.GenerateKey(nil)
	_, stranger, _ := ed25519.GenerateKey(nil)
	desk, err := NewDesk(setting.Env{Get: func(string) string { return "k:" + encode(public) }}, "t")
	g.Expect(err).NotTo(HaveOccurred())

	approves := func(key ed25519.PrivateKey, change func(*wire.ApprovalClaims)) bool {
		claims := wire.ApprovalClaims{KeyID: "k", TenantID: "t", WorkspaceID: "w", JobID: "j", ApprovalID: "a", RequestHash: "h", ExpiresAt: time.Now().Unix() + 600}
		change(&claims)
		text := wire.Marshal(claims)
		decision := wire.ApprovalDecision{ApprovalID: "a", JobID: "j", Decision: "approve", Token: encode(text) + "." + encode(ed25519.Sign(key, text))}
		verdict := desk.Open("w", wire.ApprovalRequest{ApprovalID: "a", JobID: "j", RequestHash: "h"})
		g.Expect(desk.Decide("other", decision)).NotTo(BeNil())
		g.Expect(desk.Decide("w", decision)).To(BeNil())
		g.Expect(desk.Decide("w", decision)).To(BeNil())
		return <-verdict
	}
	g.Expect(approves(private, func(*wire.ApprovalClaims) {})).To(BeTrue())
	g.Expect(approves(stranger, func(*wire.ApprovalClaims) {})).To(BeFalse())
	for name, change := range map[string]func(*wire.ApprovalClaims){
		"key":       func(c *wire.ApprovalClaims) { c.KeyID = "x" },
		"tenant":    func(c *wire.ApprovalClaims) { c.TenantID = "x" },
		"workspace": func(c *wire.ApprovalClaims) { c.WorkspaceID = "x" },
		"job":       func(c *wire.ApprovalClaims) { c.JobID = "x" },
		"approval":  func(c *wire.ApprovalClaims) { c.ApprovalID = "x" },
		"hash":      func(c *wire.ApprovalClaims) { c.RequestHash = "x" },
		"expiry":    func(c *wire.ApprovalClaims) { c.ExpiresAt -= 601 },
	} {
		g.Expect(approves(private, change)).To(BeFalse(), name)
	}
}
