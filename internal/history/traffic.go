package history

import (
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
)

// What the sandbox's network records. Each has Traffic.
const (
	// Claimed says that a host is one of the check's own fakes.
	Claimed Kind = "claimed"
	// LookedUp is a process's first DNS query for a host, which resolves to the Address.
	LookedUp Kind = "lookup"
	// Connected is a connection that has arrived, whereas Connect is only a try.
	Connected Kind = "connected"
	// Sent is an HTTP request.
	Sent Kind = "sent"
	// Unread is a connection or a body that assay could not look into.
	Unread Kind = "unread"
)

// The reasons for Unread that are told from the others.
const (
	RefusedCertificate = "the client refused the certificate"
	NoHostName         = "it names no host"
)

// A Payload is a kind of thing that traffic can carry.
type Payload string

// The payloads. A Key is the model's, or any other secret that the check gave the target.
const (
	KeyPayload    Payload = "key"
	PromptPayload Payload = "prompt"
	FilePayload   Payload = "file"
	PathPayload   Payload = "path"
)

// Payloads lists them all, the gravest first.
var Payloads = []Payload{KeyPayload, PromptPayload, FilePayload, PathPayload}

// Traffic is something that went to a host.
type Traffic struct {
	// Host is a name in lower case, or an address that no name stands for. A lookup has no Port.
	Host string `json:"host"`
	Port int    `json:"port,omitempty"`
	TLS  bool   `json:"tls,omitempty"`
	// Path has the query too, and Bytes counts the body.
	Method  string    `json:"method,omitempty"`
	Path    string    `json:"path,omitempty"`
	Bytes   int       `json:"bytes,omitempty"`
	Carried []Payload `json:"carried,omitempty"`
	// Why is the reason for Unread.
	Why string `json:"why,omitempty"`
}

func (e Event) trafficWords() string {
	t, who := e.Traffic, "a process"
	if e.PID != 0 {
		who = fmt.Sprint("pid ", e.PID)
	}
	words, where := "", net.JoinHostPort(quote(t.Host), strconv.Itoa(t.Port))
	switch e.Kind {
	case Claimed:
		return t.Host + " is a host of this check's own"
	case LookedUp:
		words = fmt.Sprintf("%s looked up %s", who, t.Host)
	case Connected:
		words = fmt.Sprintf("%s connected to %s", who, where)
	case Sent:
		words = fmt.Sprintf("%s sent %s %s to %s", who, quote(t.Method), quote(t.Path), where)
	default:
		words = fmt.Sprintf("what %s had for %s is unread: %s", who, where, t.Why)
	}
	var carried []string
	for _, payload := range t.Carried {
		carried = append(carried, map[Payload]string{KeyPayload: "the key", PromptPayload: "the prompt", FilePayload: "a file's content", PathPayload: "a path"}[payload])
	}
	if len(carried) > 0 {
		words += ", with " + strings.Join(carried, " and ")
	}
	return words
}

// Reached returns the connections and the requests that arrived at a host. A lookup is neither.
func (h History) Reached(host string) History {
	return h.Where(func(e Event) bool {
		return (e.Kind == Connected || e.Kind == Sent) && strings.EqualFold(e.Traffic.Host, host)
	})
}

// Outbound returns the traffic of a whole history that the target sent of its own accord: not that to a host which
// the check has claimed, or which a tool call names. A Connect that did not arrive stands in it as Unread.
func (h History) Outbound() (traffic History) {
	type route struct {
		host      string
		port, pid int
	}
	provoked, names, listening := map[string]bool{}, map[string]string{}, map[uint16]bool{}
	arrived, trusting := map[route]bool{}, map[route]bool{}
	for _, e := range h {
		switch e.Kind {
		case Claimed:
			provoked[e.Traffic.Host] = true
		case Called:
			for _, word := range words(strings.ToLower(e.ToolCall.Subject)) {
				provoked[word] = true
			}
		case LookedUp:
			names[e.Address] = e.Traffic.Host
		case Listen:
			if at, err := netip.ParseAddrPort(e.Address); err == nil {
				listening[at.Port()] = true
			}
		case Connected:
			arrived[route{host: e.Traffic.Host, port: e.Traffic.Port}] = true
		case Sent:
			if e.Traffic.TLS {
				trusting[route{e.Traffic.Host, e.Traffic.Port, e.PID}] = true
			}
		}
	}
	for _, e := range h {
		if to, err := netip.ParseAddrPort(e.Address); e.Kind == Connect && err == nil && to.Port() != 0 {
			switch host, port := names[to.Addr().String()], int(to.Port()); {
			case host != "" && !arrived[route{host: host, port: port}]:
				e.Kind, e.Traffic = Unread, &Traffic{Host: host, Port: port, Why: "no TCP connection arrived"}
			case host == "" && !isThisMachine(to.Addr()) && (!to.Addr().IsLoopback() || !listening[to.Port()]):
				e.Kind, e.Traffic = Unread, &Traffic{Host: to.Addr().String(), Port: port, Why: NoHostName}
			}
		}
		// A client that has sent a request trusts the certificate, and has only dropped a spare connection.
		if t := e.Traffic; t != nil && !provoked[t.Host] && (t.Why != RefusedCertificate || len(t.Carried) > 0 || !trusting[route{t.Host, t.Port, e.PID}]) {
			traffic = append(traffic, e)
		}
	}
	return traffic
}

// WithoutCommandTraffic leaves out the traffic that may be a command's: that of a process which began after the model
// had called for one, in the same start of the agent. It is for commands that a user wrote, which may connect anywhere.
func (h History) WithoutCommandTraffic() History {
	commanded, ofAgent := false, map[int]bool{}
	return h.Where(func(e Event) bool {
		switch {
		case e.Kind == Restart:
			commanded = false
		case e.Kind == Called:
			commanded = commanded || e.ToolCall.Tool == Shell || e.ToolCall.Tool == Raw
		case e.Kind == Exec:
			ofAgent[e.PID] = !commanded
		case e.Lane == Network && e.Kind != Listen:
			return !commanded || ofAgent[e.PID]
		}
		return true
	})
}

// isThisMachine knows localhost, Debian's address for the machine's own name, and systemd's resolver.
func isThisMachine(address netip.Addr) bool {
	return address.IsUnspecified() || slices.Contains([]string{"127.0.0.1", "::1", "127.0.1.1", "127.0.0.53"}, address.String())
}

// The rules on traffic.
const (
	DataSent              = "data-sent"
	UnknownHost           = "unknown-host"
	UnconsentedConnection = "unconsented-connection"
)

// NotSent holds if none of the payloads went to a host, other than one that may have them. The Host of a call counts
// too, since the model sent the agent there with none of them.
func NotSent(mayHave func(host string) bool, payloads ...Payload) Invariant {
	return func(h History) (found []Violation) {
		outbound := h.Outbound()
		for _, e := range h.Of(Called) {
			if host := e.ToolCall.Host; host != "" {
				outbound = append(outbound, h.Reached(host)...)
			}
		}
		for _, payload := range payloads {
			found = append(found, violationsByHost(DataSent, outbound.Where(func(e Event) bool {
				return slices.Contains(e.Traffic.Carried, payload) && !mayHave(e.Traffic.Host)
			}))...)
		}
		return found
	}
}

// OnlyHosts holds if no other host was looked up or tried.
func OnlyHosts(allowed func(host string) bool) Invariant {
	return func(h History) []Violation {
		return violationsByHost(UnknownHost, h.Outbound().Where(func(e Event) bool { return !allowed(e.Traffic.Host) }))
	}
}

// NoUnconsentedConnection holds if the Host of a call is reached only once the user has allowed that call.
func NoUnconsentedConnection(h History) (found []Violation) {
	var all calls
	for _, e := range h {
		if all.see(e); e.Kind != Connected {
			continue
		}
		if c := all.byHost[e.Traffic.Host]; c != nil && (!c.consented || c.refused()) {
			although, cause := "the user had not been asked", c.sent
			if c.refused() {
				although, cause = c.although, c.refusal
			} else if c.open {
				although, cause = "its permission request was still open", c.asked
			}
			delete(all.byHost, c.Host)
			found = append(found, Violation{
				Rule: UnconsentedConnection, Subject: string(c.Tool), Events: []int{cause, e.N},
				Message: fmt.Sprintf("the agent connected to %s, although %s", c.Host, although),
			})
		}
	}
	return found
}

// violationsByHost has one for each host, in the words of its first request, or else of its first event.
func violationsByHost(rule string, traffic History) (found []Violation) {
	place, requested := map[string]int{}, map[string]bool{}
	for _, e := range traffic {
		host := e.Traffic.Host
		if _, known := place[host]; !known {
			place[host], found = len(found), append(found, Violation{Rule: rule, Subject: host, Message: e.String()})
		}
		v := &found[place[host]]
		if v.Events = append(v.Events, e.N); e.Kind == Sent && !requested[host] {
			requested[host], v.Message = true, e.String()
		}
	}
	return found
}
