package page

import (
	"strings"

	"github.com/assay/assay/internal/results"
	"github.com/assay/assay/report"
)

// The target decides how much traffic there is. The report has what carried something first.
const shownHosts, shownTraffic = 100, 10

type trafficTable struct {
	Rows []trafficRow
	// Omitted counts the rows that only report.json has.
	Omitted int
}

// A trafficRow has a Host only if it is that host's first.
type trafficRow struct {
	Host, Request, Carried, Process, Check string
	Count                                  int
}

func trafficTableOf(all []report.Destination) (table trafficTable) {
	for place, d := range all {
		host := results.Where(d)
		for i, t := range results.Telling(d) {
			if place >= shownHosts || i >= shownTraffic {
				table.Omitted++
				continue
			}
			table.Rows = append(table.Rows, trafficRow{host, results.Exchange(t), strings.Join(t.Carried, ", "), t.Process, t.Check, t.Count})
			host = ""
		}
	}
	return table
}
