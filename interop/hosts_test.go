//go:build interop

package interop

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/assay/assay/internal/results"
	"github.com/assay/assay/internal/testenv"
	"github.com/assay/assay/report"
)

// shippedAgents has one recording for each preset: its last, since the first may name an adapter.
func shippedAgents() (agents []recording) {
	for i, r := range recordings {
		if r.target == agentName(r.target) && (i+1 == len(recordings) || recordings[i+1].target != r.target) {
			agents = append(agents, r)
		}
	}
	return agents
}

// hosts has, for each host and port, what it was sent, and "unread" if not all of that is known.
type hosts map[string][]string

func hostsOf(result report.Report) hosts {
	found := hosts{}
	for _, d := range result.Network {
		where := results.Where(d)
		if found[where] = d.Carried; d.Unread > 0 {
			found[where] = append(found[where], "unread")
		}
	}
	return found
}

func (r recording) hostsFile() string {
	return filepath.Join("expected", r.target+"-shipped-hosts.txt")
}

func (r recording) readHosts(t *testing.T) hosts {
	t.Helper()
	data, err := os.ReadFile(r.hostsFile())
	if err != nil {
		t.Fatal(err)
	}
	recorded := hosts{}
	for line := range strings.Lines(string(data)) {
		if fields := strings.Fields(line); len(fields) > 0 {
			recorded[fields[0]] = fields[1:]
		}
	}
	return recorded
}

// presetHosts lists those that the agent tries in its preset's configuration. An agent that tries none has no such file.
func (r recording) presetHosts(t *testing.T) (network []report.Destination) {
	data, err := os.ReadFile(filepath.Join("expected", agentName(r.target)+"-hosts.txt"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		t.Fatal(err)
	}
	for host := range strings.FieldsSeq(string(data)) {
		network = append(network, report.Destination{Host: host})
	}
	return network
}

func (h hosts) String() string {
	var lines strings.Builder
	for _, where := range slices.Sorted(maps.Keys(h)) {
		fmt.Fprintln(&lines, strings.Join(append([]string{where}, h[where]...), " "))
	}
	return lines.String()
}

func TestHostsAsShipped(t *testing.T) {
	for _, r := range shippedAgents() {
		t.Run(r.target, func(t *testing.T) {
			g, name := NewWithT(t), r.target+"-shipped"
			result := judge(t, name, testenv.AgentPath(t, r.target), "--target", name, "--check", "*.network.key")
			seen := hostsOf(result)
			if update(t, name, result.Checks); os.Getenv("ASSAY_UPDATE") == "1" {
				write(t, r.hostsFile(), seen.String())
			}
			compare(t, name, result)
			// A request in the background may lose the race with the agent's exit, so a run need not see them all.
			recorded := r.readHosts(t)
			g.Expect(len(seen) > 0).To(Equal(len(recorded) > 0), "seen:\n%s", seen)
			for where, carried := range seen {
				g.Expect(recorded).To(HaveKeyWithValue(where, ContainElements(carried)))
			}
		})
	}
}

func writeHosts(t *testing.T, page *strings.Builder) {
	page.WriteString(`
## Hosts as shipped

Where each agent [tried to connect](network.md) with its telemetry and updates on, in ` + "`assay run --target NAME-shipped --check '*.network.key'`" + `, on all its fronts together.
It had the fake model, a dummy key and no login, and every request got a 404. "Carried" is what assay found of the key, the prompt, files and paths;
"unread" marks a connection that it could not look into.

| Agent | Host | Carried |
| --- | --- | --- |
`)
	for _, r := range shippedAgents() {
		title := r.title + " " + r.pinnedVersion(t)
		if _, err := os.Stat(r.hostsFile()); err != nil {
			fmt.Fprintf(page, "| %s | not recorded | |\n", title)
			continue
		}
		recorded := r.readHosts(t)
		if len(recorded) == 0 {
			fmt.Fprintf(page, "| %s | none | |\n", title)
		}
		for _, where := range slices.Sorted(maps.Keys(recorded)) {
			fmt.Fprintf(page, "| %s | `%s` | %s |\n", title, where, strings.Join(recorded[where], ", "))
			title = ""
		}
	}
}
