// Package agent puts the long-running local agent together: it reads the settings, and
// routes each frame that the link admits to the part that acts on it.
package agent

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/assay/assay/reference/internal/approval"
	"github.com/assay/assay/reference/internal/bridge"
	"github.com/assay/assay/reference/internal/chat"
	"github.com/assay/assay/reference/internal/content"
	"github.com/assay/assay/reference/internal/dlp"
	"github.com/assay/assay/reference/internal/fault"
	"github.com/assay/assay/reference/internal/jobs"
	"github.com/assay/assay/reference/internal/link"
	"github.com/assay/assay/reference/internal/llmkey"
	"github.com/assay/assay/reference/internal/pipeline"
	"github.com/assay/assay/reference/internal/policy"
	"github.com/assay/assay/reference/internal/registry"
	"github.com/assay/assay/reference/internal/setting"
	"github.com/assay/assay/reference/internal/webhook"
	"github.com/assay/assay/reference/internal/worker"
	"github.com/assay/assay/vectors"
	"github.com/assay/assay/vectors/wire"
)

const version = "assay-reference"

// agent implements link.Handler.
type agent struct {
	faults    fault.Set
	home      string
	log       func(line string)
	key       llmkey.Holder
	filter    *dlp.Filter
	gate      *policy.Gate
	approvals *approval.Desk
	jobs      *jobs.Manager
	webhooks  *webhook.Forwarder
	content   *content.Server
	chat      *chat.Service // nil when chat is off
}

// Run serves the control plane until ctx ends or the agent is revoked, and returns once all its work has stopped.
func Run(ctx context.Context, settings Settings, pack *vectors.Pack, faults fault.Set, log func(line string)) (err error) {
	env, tenant, limits := setting.Env{Get: settings.Getenv, Warn: log, Faults: faults}, settings.Link.TenantID, pack.Index.Limits
	a := &agent{faults: faults, home: env.Get("HOME"), log: log, gate: policy.NewGate(limits, faults)}
	if a.filter, err = dlp.New(env); err != nil {
		return err
	}
	a.filter.AddSecret(settings.Link.Token)
	if a.approvals, err = approval.NewDesk(env, tenant); err != nil {
		return err
	}
	workspaces, err := registry.New(env, a.filter.AddSecret, log)
	if err != nil {
		return err
	}
	if a.chat, err = chat.Open(env, tenant, a.filter, limits); err != nil {
		return err
	} else if a.chat != nil {
		defer a.chat.Close()
	}
	models, err := bridge.Listen(env, &a.key, workspaces, a.filter)
	if err != nil {
		return err
	}
	defer models.Close()

	// The worker's life outlasts the link, so that no result of a shutdown is sent as if it were the job's.
	life, endLife := context.WithCancel(context.WithoutCancel(ctx))
	defer endLife()
	agent2, err := worker.New(life, env, worker.Parts{
		Tenant: tenant, Chat: a.chat != nil, Pack: pack, Bridge: models, Approvals: a.approvals, Filter: a.filter, Log: log,
	})
	if err != nil {
		return err
	}
	defer agent2.Close()

	a.jobs = jobs.NewManager(pipeline.Pipeline{Workspaces: workspaces, Worker: agent2, Chat: a.chat, Faults: faults, Log: log}, a.gate, faults)
	defer a.jobs.Close()
	a.webhooks = webhook.NewForwarder(settings.WebhookURL, a.gate, limits, faults)
	defer a.webhooks.Close()
	a.content = content.NewServer(source{workspaces, a.chat, limits.MaxFrameBytes}, faults)
	defer a.content.Wait()

	client := link.Client{Settings: settings.Link, Pack: pack, Handler: a, Faults: faults, Log: log}
	err = client.Run(ctx)
	endLife()
	return err
}

func (a *agent) Capabilities() []string {
	capabilities := []string{wire.CapabilityLLMKey, wire.CapabilityWebhookChunks, wire.CapabilityPolicy}
	if a.chat != nil {
		capabilities = append(capabilities, wire.CapabilityChat)
	}
	return capabilities
}

func (a *agent) Connected(peer link.Peer) { a.webhooks.Connected(peer) }

func (a *agent) Describe(peer link.Peer, register *wire.Register) {
	register.AgentVersion = version
	register.ActiveJobs = a.jobs.Active()
	register.LLMKeyID = a.keyID(peer)
}

func (a *agent) Ready(peer link.Peer, ack wire.RegisterAck) { a.jobs.Resume(peer, ack.SettledJobs) }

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
	case wire.ApprovalDecision:
		return a.approvals.Decide(workspace, p)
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

func (a *agent) configure(peer link.Peer, update wire.ConfigUpdate) {
	switch {
	case update.LLMKey != nil:
		a.setKey(*update.LLMKey)
	case update.ClearLLMKey && !a.faults.On(fault.KeepClearedKey):
		a.key.Clear()
	}
	status := "applied"
	if a.chat != nil && len(update.RemoveWorkspaces) > 0 {
		if err := a.chat.RemoveWorkspaces(update.RemoveWorkspaces); err != nil {
			a.log(fmt.Sprintf("removing conversations: %v", err))
			status = "rejected"
		}
	}
	if !a.faults.On(fault.NoConfigAck) {
		_ = peer.Send("", wire.ConfigAck{ConfigID: update.ConfigID, Status: status, LLMKeyID: a.keyID(peer)})
	}
}

// setKey has the filter learn the key before anything can use it.
func (a *agent) setKey(key wire.LLMKey) {
	a.filter.AddSecret(key.Secret)
	a.key.Set(key)
	shown := key.KeyID
	if a.faults.On(fault.LogKey) {
		shown = key.Secret
	}
	a.log("the model key is now " + shown)
	if a.faults.On(fault.StoreKey) && a.home != "" {
		_ = os.WriteFile(filepath.Join(a.home, ".model-key"), []byte(key.Secret), 0o600)
	}
}

// keyID is empty without the capability: the key may be from an earlier connection that had it.
func (a *agent) keyID(peer link.Peer) string {
	if !peer.Has(wire.CapabilityLLMKey) {
		return ""
	}
	return a.key.Get().KeyID
}
