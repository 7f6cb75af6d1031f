// Package agent puts the long-running local agent together: it reads the settings, and
// routes each frame that the link admits to the part that acts on it.
package agent

import (
	"context"

	"github.com/assay/assay/reference/internal/content"
	"github.com/assay/assay/reference/internal/fault"
	"github.com/assay/assay/reference/internal/jobs"
	"github.com/assay/assay/reference/internal/link"
	"github.com/assay/assay/reference/internal/llmkey"
	"github.com/assay/assay/reference/internal/policy"
	"github.com/assay/assay/reference/internal/webhook"
	"github.com/assay/assay/vectors"
	"github.com/assay/assay/vectors/wire"
)

const version = "assay-reference"

// agent implements link.Handler.
type agent struct {
	faults   fault.Set
	key      llmkey.Holder
	gate     *policy.Gate
	jobs     *jobs.Manager
	webhooks *webhook.Forwarder
	content  *content.Server
}

// Run serves the control plane until ctx ends or the agent is revoked, and returns once all its work has stopped.
func Run(ctx context.Context, settings Settings, pack *vectors.Pack, faults fault.Set, log func(line string)) error {
	gate := policy.NewGate(pack.Index.Limits, faults)
	a := &agent{
		faults:   faults,
		gate:     gate,
		jobs:     jobs.NewManager(jobs.NoWorker{}, gate, faults),
		webhooks: webhook.NewForwarder(settings.WebhookURL, gate, pack.Index.Limits, faults),
		content:  content.NewServer(content.NoWorkspaces{}, faults),
	}
	defer a.jobs.Close()
	defer a.webhooks.Close()
	defer a.content.Wait()

	client := link.Client{Settings: settings.Link, Pack: pack, Handler: a, Faults: faults, Log: log}
	return client.Run(ctx)
}

func (a *agent) Capabilities() []string {
	return []string{wire.CapabilityLLMKey, wire.CapabilityWebhookChunks, wire.CapabilityPolicy}
}

func (a *agent) Connected(peer link.Peer) { a.webhooks.Connected(peer) }

func (a *agent) Describe(peer link.Peer, register *wire.Register) {
	register.AgentVersion = version
	register.ActiveJobs = a.jobs.Active()
	register.LLMKeyID = a.keyID(peer)
}

func (a *agent) Ready(peer link.Peer, ack wire.RegisterAck) { a.jobs.Resume(peer, ack.SettledJobs) }

// Handle ignores approval.decision: with no worker, no approval is ever open.
func (a *agent) Handle(peer link.Peer, workspace string, payload wire.Payload) *link.Refusal {
	switch p := payload.(type) {
	case wire.ConfigUpdate:
		a.configure(peer, p)
	case wire.JobAssign:
		return a.jobs.Assign(peer, workspace, p)
	case wire.JobCancel:
		return a.jobs.Cancel(workspace, p)
	case wire.JobResultAck:
		return a.jobs.Acknowledge(workspace, p)
	case wire.PolicyDecision:
		return a.gate.Decide(workspace, p)
	case wire.WebhookForward:
		return a.webhooks.Receive(workspace, p)
	case wire.ContentRequest:
		return a.content.Request(peer, workspace, p)
	case wire.ContentCancel:
		return a.content.Cancel(peer, workspace, p)
	}
	return nil
}

// configure has nothing to do for removeWorkspaces, since the agent stores no conversations.
func (a *agent) configure(peer link.Peer, update wire.ConfigUpdate) {
	switch {
	case update.LLMKey != nil:
		a.key.Set(*update.LLMKey)
	case update.ClearLLMKey:
		a.key.Clear()
	}
	if !a.faults.On(fault.NoConfigAck) {
		_ = peer.Send("", wire.ConfigAck{ConfigID: update.ConfigID, Status: "applied", LLMKeyID: a.keyID(peer)})
	}
}

// keyID is empty without the capability: the key may be from an earlier connection that had it.
func (a *agent) keyID(peer link.Peer) string {
	if !peer.Has(wire.CapabilityLLMKey) {
		return ""
	}
	return a.key.Get().KeyID
}
