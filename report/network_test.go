package report

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
)

func went(host string, port int, kind TrafficKind, what string, carried ...string) []Destination {
	return []Destination{{Host: host, Port: port, Traffic: []Traffic{{Kind: kind, What: what, Count: 1, Carried: carried}}}}
}

func TestSumNetwork(t *testing.T) {
	g := NewWithT(t)
	g.Expect(SumNetwork(nil, nil)).To(BeNil(), "nothing recorded")
	g.Expect(SumNetwork(nil, []Destination{})).To(And(BeEmpty(), Not(BeNil())), "nothing was tried")

	first := SumNetwork(went("a.test", 0, Lookup, ""), went("z.test", 0, Lookup, "", "key"))
	second := SumNetwork(went("a.test", 443, Request, "POST /", "file"), went("a.test", 443, Request, "POST /", "prompt"), went("a.test", 443, Unread, "why"))
	g.Expect(SumNetwork(first, second)).To(Equal([]Destination{
		{Host: "z.test", Carried: []string{"key"}, Traffic: []Traffic{{Kind: Lookup, Count: 1, Carried: []string{"key"}}}},
		{Host: "a.test", Port: 443, Requests: 2, Unread: 1, Carried: []string{"prompt", "file"}, Traffic: []Traffic{
			{Kind: Request, What: "POST /", Count: 2, Carried: []string{"prompt", "file"}}, {Kind: Unread, What: "why", Count: 1}, {Kind: Lookup, Count: 1},
		}},
	}))
	g.Expect(SumNetwork(second, first)).To(Equal(SumNetwork(first, second)))
}

func TestAFloodOfTrafficDoesNotHideTheKey(t *testing.T) {
	g := NewWithT(t)
	lists := [][]Destination{went("z.test", 443, Request, "PUT /z", "key")}
	for i := range maxDestinations + 5 {
		lists = append(lists, went(fmt.Sprint(i, ".test"), 443, Request, "GET /"), went("z.test", 443, Request, fmt.Sprint("GET /", i)))
	}
	sum := SumNetwork(lists...)
	g.Expect(sum).To(HaveLen(maxDestinations + 1))
	g.Expect(sum[0]).To(And(HaveField("Host", "z.test"), HaveField("Requests", maxDestinations+6), HaveField("Traffic", HaveLen(maxTraffic+1))))
	g.Expect(sum[0].Traffic[0].What).To(Equal("PUT /z"))
	g.Expect(sum[maxDestinations]).To(And(HaveField("Host", Others), HaveField("Requests", 6)))
}
