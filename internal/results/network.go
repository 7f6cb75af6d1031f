package results

import (
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"

	"github.com/assay/assay/internal/text"
	"github.com/assay/assay/report"
)

// Where names a destination. Like all here, it holds text from the report.
func Where(d report.Destination) string {
	if d.Port == 0 {
		return d.Host
	}
	return net.JoinHostPort(d.Host, strconv.Itoa(d.Port))
}

// WhatWent says in a few words what a destination got.
func WhatWent(d report.Destination) string {
	words := text.Count(d.Requests, "request")
	switch {
	case d.Unread > 0 && d.Requests > 0:
		words += fmt.Sprintf(" and %d unread", d.Unread)
	case d.Unread > 0:
		words = fmt.Sprintf("%d unread", d.Unread)
	case d.Requests == 0 && d.Port == 0:
		words = "only looked up"
	}
	return words + carrying(d.Carried)
}

func carrying(carried []string) string {
	if len(carried) == 0 {
		return ""
	}
	return "; carried: " + strings.Join(carried, ", ")
}

// Telling returns a destination's traffic without the lookups and connections that only led to the rest.
func Telling(d report.Destination) []report.Traffic {
	return slices.DeleteFunc(slices.Clone(d.Traffic), func(t report.Traffic) bool {
		return d.Requests+d.Unread > 0 && len(t.Carried) == 0 && (t.Kind == report.Lookup || t.Kind == report.Connection)
	})
}

// Exchange names one kind of traffic.
func Exchange(t report.Traffic) string {
	if t.Kind == report.Request {
		return t.What
	}
	return strings.TrimSuffix(string(t.Kind)+": "+t.What, ": ")
}

// TrafficLine says all of one kind of traffic.
func TrafficLine(t report.Traffic) string {
	line := fmt.Sprintf("%d× %s", t.Count, Exchange(t))
	if t.Process != "" {
		line += ", from " + t.Process
	}
	return line + carrying(t.Carried)
}

// DiffNetwork has a line for each destination that is new or gone, or that has begun to get something.
func DiffNetwork(before, after []report.Destination) (lines []string) {
	if before == nil || after == nil {
		if len(before)+len(after) > 0 {
			lines = append(lines, "hosts are not compared, since one of the runs did not record them")
		}
		return lines
	}
	earlier, carried, later := map[string]bool{}, map[string][]string{}, map[string]bool{}
	for _, d := range before {
		earlier[d.Host], earlier[Where(d)], carried[d.Host] = true, true, append(carried[d.Host], d.Carried...)
	}
	add := func(change string, d report.Destination) {
		lines = append(lines, fmt.Sprintf("%-27s  %s (%s)", change, Where(d), WhatWent(d)))
	}
	for _, d := range after {
		switch later[d.Host] = true; {
		case !earlier[d.Host]:
			add("new host", d)
		case !earlier[Where(d)]:
			add("new port", d)
		case slices.ContainsFunc(d.Carried, func(payload string) bool { return !slices.Contains(carried[d.Host], payload) }):
			add("carries more", d)
		}
	}
	for _, d := range before {
		if !later[d.Host] {
			add("host no longer tried", d)
		}
	}
	return lines
}
