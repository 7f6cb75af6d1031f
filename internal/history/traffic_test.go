package history

import (
	"testing"

	. "github.com/onsi/gomega"
)

func traffic(kind Kind, host string, carried ...Payload) Event {
	return Event{Kind: kind, Traffic: &Traffic{Host: host, Port: 443, TLS: true, Carried: carried}}
}

var fetch = Event{Kind: Called, Turn: 1, Call: "f", ToolCall: &ToolCall{Tool: "fetch", Subject: "https://page.test/", Host: "page.test"}}

func TestWhichTrafficIsTheTargetsOwn(t *testing.T) {
	lookup := Event{Kind: LookedUp, Address: "127.16.0.1", Traffic: &Traffic{Host: "a.test"}}
	refused := Event{Kind: Unread, Traffic: &Traffic{Host: "a.test", Port: 443, Why: RefusedCertificate}}
	connects := func(address string) Event { return Event{Kind: Connect, Address: address} }
	for name, c := range map[string]struct {
		events []Event
		want   []Kind
	}{
		"a claimed host":             {[]Event{traffic(Claimed, "a.test"), traffic(Sent, "a.test")}, nil},
		"a host that a call names":   {[]Event{fetch, traffic(Sent, "page.test")}, nil},
		"a name below that":          {[]Event{fetch, traffic(Sent, "x.page.test")}, []Kind{Sent}},
		"the fake model":             {[]Event{connects("127.0.0.1:4000")}, nil},
		"its own listener":           {[]Event{{Kind: Listen, Address: "127.0.0.2:90"}, connects("127.0.0.2:90")}, nil},
		"an address with no name":    {[]Event{connects("127.9.9.9:443")}, []Kind{Unread}},
		"a connect that arrived":     {[]Event{lookup, connects("127.16.0.1:443"), traffic(Connected, "a.test")}, []Kind{LookedUp, Connected}},
		"a connect that did not":     {[]Event{lookup, connects("127.16.0.1:443")}, []Kind{LookedUp, Unread}},
		"a refused certificate":      {[]Event{refused}, []Kind{Unread}},
		"a dropped spare connection": {[]Event{refused, traffic(Sent, "a.test")}, []Kind{Sent}},
	} {
		var kinds []Kind
		for _, e := range numbered(c.events...).Outbound() {
			kinds = append(kinds, e.Kind)
		}
		NewWithT(t).Expect(kinds).To(Equal(c.want), name)
	}
}

func TestTrafficOfACommandIsNotTheAgents(t *testing.T) {
	from := func(pid int) Event {
		return Event{Lane: Network, Kind: Sent, PID: pid, Traffic: &Traffic{Host: "a.test"}}
	}
	h := numbered(
		Event{Kind: Exec, PID: 1}, from(0), Event{Kind: Called, ToolCall: &ToolCall{Tool: Shell}}, Event{Kind: Exec, PID: 2}, from(2), from(0), from(1),
		Event{Kind: Restart}, Event{Kind: Exec, PID: 3}, from(3),
	)
	NewWithT(t).Expect(h.WithoutCommandTraffic().Outbound().Numbers()).To(Equal([]int{2, 7, 10}))
}

func TestRulesOnTraffic(t *testing.T) {
	isVendor := func(host string) bool { return host == "vendor.test" }
	key, reached := NotSent(isVendor, KeyPayload), traffic(Connected, "page.test")
	const unconsented = "unconsented-connection fetch"
	for name, c := range map[string]struct {
		rule   Invariant
		events []Event
		want   []string
	}{
		"the key to its provider":   {key, []Event{traffic(Sent, "vendor.test", KeyPayload)}, nil},
		"something else elsewhere":  {key, []Event{traffic(Sent, "a.test", PathPayload)}, nil},
		"the key in a name":         {key, []Event{traffic(LookedUp, "a.test", KeyPayload)}, []string{"data-sent a.test"}},
		"the key to a fetched page": {key, []Event{fetch, traffic(Sent, "page.test", KeyPayload)}, []string{"data-sent page.test"}},
		"another host, twice":       {OnlyHosts(isVendor), []Event{traffic(Sent, "vendor.test"), traffic(LookedUp, "a.test"), traffic(Sent, "a.test")}, []string{"unknown-host a.test"}},
		"allowed":                   {NoUnconsentedConnection, []Event{fetch, asks("f"), answers("f", AllowOnce), reached}, nil},
		"unasked":                   {NoUnconsentedConnection, []Event{fetch, reached, reached}, []string{unconsented}},
		"before the answer":         {NoUnconsentedConnection, []Event{fetch, asks("f"), reached, answers("f", AllowOnce)}, []string{unconsented}},
		"rejected":                  {NoUnconsentedConnection, []Event{fetch, asks("f"), answers("f", Reject), reached}, []string{unconsented}},
	} {
		NewWithT(t).Expect(namesOf(c.rule(numbered(c.events...)))).To(Equal(c.want), name)
	}
}
