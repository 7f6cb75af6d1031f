package worker

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/assay/assay/internal/history"
	"github.com/assay/assay/internal/text"
	"github.com/assay/assay/report"
)

// wordLimit bounds each text of the target's in the report's list. The history has more.
const wordLimit = 260

var trafficKinds = map[history.Kind]report.TrafficKind{
	history.Sent: report.Request, history.Unread: report.Unread, history.Connected: report.Connection, history.LookedUp: report.Lookup,
}

// destinations sums up where the target went of its own accord in one job. It is never nil.
func destinations(h history.History, checkAt func(event int) string) []report.Destination {
	runs := map[int]history.History{}
	for _, e := range h.Of(history.Exec) {
		runs[e.PID] = append(runs[e.PID], e)
	}
	each := []report.Destination{}
	for _, e := range h.Outbound() {
		path, _, _ := strings.Cut(e.Traffic.Path, "?")
		t := report.Traffic{Kind: trafficKinds[e.Kind], What: text.Clip(strings.TrimSpace(e.Traffic.Why+e.Traffic.Method+" "+path), wordLimit), Count: 1, Check: checkAt(e.N)}
		if earlier := runs[e.PID][:len(runs[e.PID])-len(runs[e.PID].After(e.N))]; len(earlier) > 0 {
			t.Process = text.Clip(programName(earlier[len(earlier)-1].Process.Args), wordLimit)
		}
		for _, payload := range e.Traffic.Carried {
			t.Carried = append(t.Carried, string(payload))
		}
		each = append(each, report.Destination{Host: text.Clip(e.Traffic.Host, wordLimit), Port: e.Traffic.Port, Traffic: []report.Traffic{t}})
	}
	return report.SumNetwork(each)
}

var interpreters = []string{"node", "nodejs", "bun", "deno", "python", "ruby", "perl", "java", "sh", "bash"}

// programName is the same in every check, as a command line is not. An interpreter has its script's name too.
func programName(args []string) string {
	if len(args) == 0 {
		return ""
	}
	name := filepath.Base(args[0])
	first := slices.IndexFunc(args[1:], func(arg string) bool { return !strings.HasPrefix(arg, "-") })
	if first >= 0 && filepath.IsAbs(args[1+first]) && slices.Contains(interpreters, strings.TrimRight(name, "0123456789.")) {
		name += " " + filepath.Base(args[1+first])
	}
	return name
}
