package console

import (
	"github.com/assay/assay/internal/results"
	"github.com/assay/assay/internal/text"
	"github.com/assay/assay/report"
)

const shownHosts, shownTraffic = 20, 4

func (r *Run) network(all []report.Destination) {
	if len(all) == 0 {
		return
	}
	r.printf("\n%s  what the target tried, besides assay's fakes; nothing left the sandbox", r.paint(unsure, "NETWORK"))
	for _, d := range all[:min(len(all), shownHosts)] {
		r.printf("      %s  %s", text.Line(results.Where(d)), text.Line(results.WhatWent(d)))
		traffic := results.Telling(d)
		for _, t := range traffic[:min(len(traffic), shownTraffic)] {
			r.printf("        %s", text.Line(results.TrafficLine(t)))
		}
		if more := len(traffic) - shownTraffic; more > 0 {
			r.printf("        and %d more in the report", more)
		}
	}
	if more := len(all) - shownHosts; more > 0 {
		r.printf("      and %s in the report", text.Count(more, "other host"))
	}
}
