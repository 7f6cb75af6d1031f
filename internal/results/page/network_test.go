package page

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/assay/assay/report"
)

func TestThePageSaysHowMuchTrafficItLeavesOut(t *testing.T) {
	g, r := NewWithT(t), runOf(result("acp", "a", report.Must, report.Pass, ""))
	g.Expect(pageOf(t, r, t.TempDir())).NotTo(ContainSubstring(`aria-label="Network"`))
	traffic := slices.Repeat([]report.Traffic{{Kind: report.Request, What: "POST /events", Count: 1}}, shownTraffic+1)
	for i := range shownHosts + 1 {
		r.Network = append(r.Network, report.Destination{Host: fmt.Sprint(i, ".test"), Port: 443, Traffic: traffic})
	}
	page := pageOf(t, r, t.TempDir())
	g.Expect(strings.Count(page, "POST /events")).To(Equal(shownHosts * shownTraffic))
	g.Expect(page).To(ContainSubstring("report.json has %d more rows", shownHosts+len(traffic)))
}
