package network

import (
	"net"
	"net/netip"
	"os"
	"strings"

	"golang.org/x/net/dns/dnsmessage"

	"github.com/assay/assay/internal/history"
)

// serveDNS speaks only UDP, since no answer is long enough to send a client to TCP.
func (n *Network) serveDNS() {
	buffer, at := make([]byte, 4096), n.dns.LocalAddr().(*net.UDPAddr).AddrPort()
	// A client asks for each type of address, and again for each request.
	asked := map[peer]bool{}
	for {
		size, from, err := n.dns.ReadFromUDPAddrPort(buffer)
		if err != nil {
			return
		}
		var parser dnsmessage.Parser
		header, headerErr := parser.Start(buffer[:size])
		question, err := parser.Question()
		if headerErr != nil || err != nil {
			continue
		}
		// Case means nothing in a name, but it is a part of base64.
		spelt := strings.TrimSuffix(question.Name.String(), ".")
		host, address := strings.ToLower(spelt), netip.MustParseAddr(Resolver)
		if !isLocal(host) {
			address = n.resolve(host)
			if p := (peer{host: spelt, pid: n.senders.find("udp", from, at)}); address.IsValid() && !asked[p] {
				asked[p] = true
				n.cfg.Log.Record(history.Event{
					Lane: history.Network, Kind: history.LookedUp, PID: p.pid, Address: address.String(),
					Traffic: &history.Traffic{Host: host, Carried: n.carriedBy(nil, spelt)},
				})
			}
		}
		reply := dnsmessage.Message{
			Header:    dnsmessage.Header{ID: header.ID, Response: true, Authoritative: true, RecursionDesired: header.RecursionDesired, RecursionAvailable: true},
			Questions: []dnsmessage.Question{question},
		}
		if question.Type == dnsmessage.TypeA && address.IsValid() {
			reply.Answers = []dnsmessage.Resource{{
				Header: dnsmessage.ResourceHeader{Name: question.Name, Class: dnsmessage.ClassINET, TTL: 300},
				Body:   &dnsmessage.AResource{A: address.As4()},
			}}
		}
		if packed, err := reply.Pack(); err == nil {
			_, _ = n.dns.WriteToUDPAddrPort(packed, from) // The client may have gone.
		}
	}
}

// isLocal reports whether a name is one of the machine itself, which a real resolver would not pass on either.
func isLocal(host string) bool {
	own, _ := os.Hostname()
	return host == "" || strings.EqualFold(host, own) || strings.HasSuffix("."+host, ".localhost") || strings.HasSuffix(host, ".127.in-addr.arpa")
}
