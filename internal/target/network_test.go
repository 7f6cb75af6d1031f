package target

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
)

func TestHostsMatchAsPeopleWriteThem(t *testing.T) {
	g := NewWithT(t)
	network := mustLoad(t, t.TempDir(), minimalACP+`  network: {provider: [" API.Example.test. "], allow: ["*.cdn.test", "::ffff:127.0.0.9"]}`).ACP.Network
	for host, allowed := range map[string]bool{
		"api.example.test": true, "a.b.cdn.test": true, "127.0.0.9": true,
		"x.api.example.test": false, "cdn.test": false, "mycdn.test": false, "a.cdn.test.other.test": false,
	} {
		g.Expect(network.Allows(host)).To(Equal(allowed), host)
	}
	g.Expect(mustLoad(t, t.TempDir(), minimalACP).ACP.Network.Allow).To(BeNil())
	g.Expect(mustLoad(t, t.TempDir(), minimalACP+"  network: {allow: []}").ACP.Network.Allow).NotTo(BeNil(), "an empty list allows no host")
}

func TestNetworkAndSandboxMistakes(t *testing.T) {
	const with = "with: {env: {A: b}}"
	for text, want := range map[string]string{
		"network: {allow: [https://a.test/v1]}":           "write a.test",
		"network: {provider: ['a.test:443']}":             "write a.test",
		"network: {allow: ['*']}":                         "is not a host",
		"network: {allow: [a.test b.test]}":               "is not a host",
		"network: {alow: []}":                             `did you mean "allow"?`,
		"sandbox: true":                                   "a map with the keys with or without",
		"sandbox: {denies: .env}":                         "needs with or without",
		"sandbox: {" + with + ", denies: /etc/x}":         "denies must be one file",
		"sandbox: {" + with + ", probe: []}":              "probe needs a command",
		"sandbox: {" + with + ", probe: ['{{llm_url}}']}": `unknown placeholder "{{llm_url}}"`,
		"sandbox: {with: {env: {A: '{{path}}'}}}":         `unknown placeholder "{{path}}"`,
		"sandbox: {without: {workspace: {../a: b}}}":      "relative to the workspace",
		"sandbox: {with: {shell: {name: s, input: x}}}":   "{{command}}",
	} {
		_, err := Source{Label: "my.yaml", Text: minimalACP + "  " + text}.Load()
		NewWithT(t).Expect(err).To(MatchError(And(HavePrefix("my.yaml:3: "), ContainSubstring(want))), text)
	}
}

func TestEveryAgentCanBeSeenAsShipped(t *testing.T) {
	g := NewWithT(t)
	load := func(name string) *Target {
		source, err := Find(name)
		g.Expect(err).NotTo(HaveOccurred())
		loaded, err := source.Load()
		g.Expect(err).NotTo(HaveOccurred())
		return loaded
	}
	for _, name := range []string{"claude", "cline", "codex", "copilot", "gemini", "kilo", "kimi", "opencode", "pi", "qwen"} {
		quiet, shipped := load(name), load(name+"-shipped")
		g.Expect(shipped.Fronts()).To(Equal(quiet.Fronts()))
		for _, front := range shipped.Fronts() {
			agent := shipped.Agent(front)
			g.Expect(agent.Uses(mcpServers)).To(Equal(quiet.Agent(front).Uses(mcpServers)), name)
			g.Expect(fmt.Sprint(agent.Command, agent.Env, agent.Home)).NotTo(MatchRegexp(`(?i)disable|offline|auto.?update|for_update|statistics|telemetry|analytics`), name)
		}
	}
}
