package check

import (
	"slices"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/types"
)

type protocol string

// Speaking says in which protocol a check goes on, such as "MCP 2026-07-28 over stdio", or with no name that it is
// in none. The result lists each, and the message of a failure ends with the one in which it came.
func Speaking(name string) {
	ginkgo.AddReportEntry("assay protocol", protocol(name), ginkgo.ReportEntryVisibilityNever)
}

// Spoken lists the protocols that a spec was Speaking.
func Spoken(spec types.SpecReport) (names []string) {
	for _, entry := range spec.ReportEntries {
		if name, _ := entry.GetRawValue().(protocol); name != "" && !slices.Contains(names, string(name)) {
			names = append(names, string(name))
		}
	}
	return names
}

func failureMessage(spec types.SpecReport) string {
	if all := beforeFailure[protocol](spec); len(all) > 0 && all[len(all)-1] != "" {
		return spec.Failure.Message + " (in " + string(all[len(all)-1]) + ")"
	}
	return spec.Failure.Message
}
