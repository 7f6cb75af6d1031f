package results

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/assay/assay/report"
)

func TestDiffNetwork(t *testing.T) {
	g := NewWithT(t)
	before := []report.Destination{{Host: "same.test", Port: 443}, {Host: "more.test", Port: 443, Carried: []string{"path"}}, {Host: "gone.test"}}
	after := []report.Destination{
		{Host: "same.test", Port: 443, Requests: 9}, {Host: "same.test", Port: 80, Requests: 1},
		{Host: "more.test", Port: 443, Requests: 1, Carried: []string{"prompt", "path"}}, {Host: "new.test", Port: 443, Unread: 2},
	}
	g.Expect(DiffNetwork(before, after)).To(HaveExactElements(
		MatchRegexp(`^new port +same.test:80 \(1 request\)$`),
		MatchRegexp(`^carries more +more.test:443 \(1 request; carried: prompt, path\)$`),
		MatchRegexp(`^new host +new.test:443 \(2 unread\)$`),
		MatchRegexp(`^host no longer tried +gone.test \(only looked up\)$`),
	))
	g.Expect(DiffNetwork(after, after)).To(BeEmpty())
	g.Expect(DiffNetwork(nil, after)).To(ConsistOf(ContainSubstring("not compared")))
	g.Expect(DiffNetwork(nil, []report.Destination{})).To(BeEmpty())
}
