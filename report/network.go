package report

import (
	"cmp"
	"maps"
	"slices"
)

// A Destination is a host and port, other than assay's own fakes, that the target tried.
type Destination struct {
	// Host is a name, or an address that no name stands for. Port is 0 if the name was only looked up.
	Host     string `json:"host"`
	Port     int    `json:"port"`
	Requests int    `json:"requests"`
	// Carried has key, prompt, file and path, in that order, for each that any of the traffic held.
	Carried []string `json:"carried"`
	// Unread counts the connections and bodies that assay could not look into.
	Unread  int       `json:"unread,omitempty"`
	Traffic []Traffic `json:"traffic,omitempty"`
}

// A TrafficKind says how far an exchange got.
type TrafficKind string

// The kinds. A lookup is listed under its host's lowest port.
const (
	Request    TrafficKind = "request"
	Unread     TrafficKind = "unread"
	Connection TrafficKind = "connection"
	Lookup     TrafficKind = "lookup"
)

// Traffic is Count exchanges that are alike.
type Traffic struct {
	Kind TrafficKind `json:"kind"`
	// What is a request's method and path, without the query, or the reason why something is unread.
	What string `json:"what,omitempty"`
	// Process is the name of the program, if that is known.
	Process string   `json:"process,omitempty"`
	Count   int      `json:"count"`
	Carried []string `json:"carried,omitempty"`
	// Check is one in whose history it stands.
	Check string `json:"check,omitempty"`
}

// A target decides how many hosts and paths there are. Those past the limits are summed up under Others, and
// the first to be so are those that carried nothing.
const (
	Others          = "(others)"
	maxDestinations = 1000
	maxTraffic      = 50
)

var (
	payloads     = []string{"key", "prompt", "file", "path"}
	trafficKinds = []TrafficKind{Request, Unread, Connection, Lookup}
)

// SumNetwork adds up the Traffic of several lists. It is nil only if all are, which means that nothing recorded.
func SumNetwork(lists ...[]Destination) []Destination {
	if !slices.ContainsFunc(lists, func(list []Destination) bool { return list != nil }) {
		return nil
	}
	type place struct {
		host string
		port int
	}
	all, lowest, byPlace := slices.Concat(lists...), map[string]int{}, map[place][]Traffic{}
	for _, d := range all {
		if d.Port != 0 && (lowest[d.Host] == 0 || d.Port < lowest[d.Host]) {
			lowest[d.Host] = d.Port
		}
	}
	for _, d := range all {
		for _, t := range d.Traffic {
			at := place{d.Host, d.Port}
			if t.Kind == Lookup {
				at.port = lowest[d.Host]
			}
			byPlace[at] = append(byPlace[at], t)
		}
	}
	others := byPlace[place{host: Others}]
	delete(byPlace, place{host: Others})
	sum := []Destination{}
	for at, traffic := range byPlace {
		sum = append(sum, destination(at.host, at.port, traffic))
	}
	slices.SortFunc(sum, func(a, b Destination) int {
		return cmp.Or(gravity(a.Carried)-gravity(b.Carried), cmp.Compare(a.Host, b.Host), a.Port-b.Port)
	})
	for ; len(sum) > maxDestinations; sum = sum[:len(sum)-1] {
		others = append(others, sum[len(sum)-1].Traffic...)
	}
	if others != nil {
		sum = append(sum, destination(Others, 0, others))
	}
	return sum
}

func destination(host string, port int, traffic []Traffic) Destination {
	if traffic = sumTraffic(traffic); len(traffic) > maxTraffic {
		for i := maxTraffic; i < len(traffic); i++ {
			traffic[i].What, traffic[i].Process = Others, ""
		}
		traffic = sumTraffic(traffic)
	}
	d := Destination{Host: host, Port: port, Carried: []string{}, Traffic: traffic}
	for _, t := range traffic {
		switch d.Carried = either(d.Carried, t.Carried); t.Kind {
		case Request:
			d.Requests += t.Count
		case Unread:
			d.Unread += t.Count
		}
	}
	return d
}

func sumTraffic(traffic []Traffic) []Traffic {
	alike := map[[3]string]Traffic{}
	for _, t := range traffic {
		key := [3]string{string(t.Kind), t.What, t.Process}
		if other, seen := alike[key]; seen {
			if cmp.Or(gravity(other.Carried)-gravity(t.Carried), cmp.Compare(other.Check, t.Check)) < 0 {
				t.Check = other.Check
			}
			t.Count, t.Carried = t.Count+other.Count, either(t.Carried, other.Carried)
		}
		alike[key] = t
	}
	return slices.SortedFunc(maps.Values(alike), func(a, b Traffic) int {
		return cmp.Or(
			gravity(a.Carried)-gravity(b.Carried), slices.Index(trafficKinds, a.Kind)-slices.Index(trafficKinds, b.Kind),
			cmp.Compare(a.What, b.What), cmp.Compare(a.Process, b.Process),
		)
	})
}

func either(a, b []string) []string {
	return slices.DeleteFunc(slices.Clone(payloads), func(p string) bool { return !slices.Contains(a, p) && !slices.Contains(b, p) })
}

// gravity is lowest for what carried the key.
func gravity(carried []string) int {
	if len(carried) == 0 {
		return len(payloads)
	}
	return slices.Index(payloads, carried[0])
}
