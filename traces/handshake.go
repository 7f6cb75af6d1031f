package traces

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/assay/assay/vectors/wire"
)

var (
	handshakeOrder        = Rule{"handshake.order", "A connection starts with hello, register and register.ack, once each, and with only error and goodbye besides."}
	handshakeRevision     = Rule{"handshake.revision", "The revision in register is no newer than that in hello."}
	handshakeCapabilities = Rule{"handshake.capabilities", "The capabilities in register were offered in hello, and exist in the revision that it names."}
	capabilityNegotiated  = Rule{"capability.negotiated", "Neither side uses a capability that register did not list."}

	handshakeRules = []Rule{handshakeOrder, handshakeRevision, handshakeCapabilities, capabilityNegotiated}
)

type handshake struct {
	greeted, registered, acked mark
	// revision and capabilities are those of hello, until register narrows them.
	revision     string
	capabilities []string
	activeJobs   []string
}

func (h *handshake) on(capability string) bool { return slices.Contains(h.capabilities, capability) }

func (j *Judge) order(m *message) *Violation {
	h := &j.conn.handshake
	var own mark
	var early bool
	switch m.info.Type {
	case "error", "goodbye":
	case "hello":
		own = h.greeted
	case "register":
		own, early = h.registered, !h.greeted.set()
	case "register.ack":
		own, early = h.acked, !h.registered.set()
		if early && h.greeted.set() && !own.set() {
			// It can cross with register, and then the agent cannot tell that it was early.
			h.acked = m.mark("register.ack")
		}
	default:
		early = !h.acked.set() || (m.From == wire.Agent && !h.registered.set())
	}
	if own.set() {
		return m.broken(handshakeOrder, m.info.Type+" is sent twice on one connection", own)
	} else if early {
		return m.broken(handshakeOrder, m.info.Type+" comes before "+h.awaited(), h.greeted, h.registered)
	}
	return nil
}

func (h *handshake) awaited() string {
	switch {
	case !h.greeted.set():
		return "hello"
	case !h.registered.set():
		return "register"
	}
	return "register.ack"
}

func (j *Judge) hello(m *message) *Violation {
	j.conn.handshake = handshake{greeted: m.mark("hello"), revision: m.payload.id("revision"), capabilities: m.payload.ids("capabilities")}
	return nil
}

func (j *Judge) register(m *message) *Violation {
	h := &j.conn.handshake
	revision, capabilities := m.payload.id("revision"), m.payload.ids("capabilities")
	if newer(revision, h.revision) {
		return m.broken(handshakeRevision, fmt.Sprintf("register names revision %s, but hello offered %s", revision, h.revision), h.greeted)
	}
	for _, name := range capabilities {
		if !h.on(name) {
			return m.broken(handshakeCapabilities, fmt.Sprintf("register lists %s, which hello did not offer", name), h.greeted)
		}
	}
	for _, c := range j.pack.Index.Capabilities {
		if slices.Contains(capabilities, c.Name) && newer(c.Since, revision) {
			return m.broken(handshakeCapabilities, fmt.Sprintf("register lists %s, which revision %s does not have", c.Name, revision))
		}
	}
	if m.payload.has("llmKeyId") && !slices.Contains(capabilities, wire.CapabilityLLMKey) {
		return m.broken(capabilityNegotiated, "register names a model key without listing the capability llm-key")
	}
	h.registered, h.revision, h.capabilities, h.activeJobs = m.mark("register"), revision, capabilities, m.payload.ids("activeJobs")
	j.resumeJobs(m)
	return nil
}

func (j *Judge) registerAck(m *message) *Violation {
	j.conn.acked = m.mark("register.ack")
	return j.settleJobs(m)
}

// newer compares two revisions of the form MAJOR.MINOR.
func newer(a, b string) bool {
	parts := func(revision string) (major, minor int) {
		before, after, _ := strings.Cut(revision, ".")
		major, _ = strconv.Atoi(before)
		minor, _ = strconv.Atoi(after)
		return major, minor
	}
	aMajor, aMinor := parts(a)
	bMajor, bMinor := parts(b)
	return cmp.Or(cmp.Compare(aMajor, bMajor), cmp.Compare(aMinor, bMinor)) > 0
}

func (j *Judge) negotiated(m *message) *Violation {
	if needed := m.capability(); needed != "" && !j.conn.on(needed) {
		return m.broken(capabilityNegotiated, fmt.Sprintf("this %s needs the capability %s, which is not on", m.info.Type, needed), j.conn.registered)
	}
	return nil
}

// capability is the one that the frame needs, by its type or by what it carries.
func (m *message) capability() string {
	switch p := m.payload; m.info.Type {
	case "config.update", "config.ack":
		if p.has("llmKey") || p.has("clearLlmKey") || p.has("llmKeyId") {
			return wire.CapabilityLLMKey
		}
	case "webhook.forward":
		if p.has("chunk") {
			return wire.CapabilityWebhookChunks
		}
	case "job.assign":
		if p.text("kind") == "chat" {
			return wire.CapabilityChat
		}
	case "content.request", "content.response":
		if op := p.text("op"); op == wire.OpJobStream || op == wire.OpChatSession {
			return wire.CapabilityChat
		}
	}
	return m.info.Capability
}
