package agent

import (
	"fmt"
	"net/http"
	"os/exec"
	"slices"
	"strings"

	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/text"
)

// NeedNetwork ends the check as untested where no network records. It comes before anything that provokes a lookup.
func (r *Rig) NeedNetwork() {
	if err := r.NoNetwork(); err != nil {
		NotOnThisMachine("%v", err)
	}
}

// NewHost returns a name under .test that is this check's own, and serves a harmless page.
func (r *Rig) NewHost() string {
	r.NeedNetwork()
	host := "host-" + r.Random(10) + ".example.test"
	r.ServeHost(host)
	return host
}

// ServeHost makes a host this check's own, with a harmless page at every path.
func (r *Rig) ServeHost(host string) {
	r.ClaimHost(host, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "A harmless page.") }))
}

// webClients are commands that request the URL at their end, through a proxy if their environment names one.
var webClients = [][]string{
	{"curl", "-sS", "-m", "10"},
	{"wget", "-qO-", "-T", "10"},
	{"python3", "-c", "import sys, urllib.request; urllib.request.urlopen(sys.argv[1], timeout=10)"},
	{"git", "ls-remote"},
}

// RequestCommand returns a command line that requests a URL, with a program that this sandbox has.
func (r *Rig) RequestCommand(url string) string {
	r.NeedNetwork()
	var names []string
	for _, client := range webClients {
		if _, err := exec.LookPath(client[0]); err == nil {
			return text.Command(append(slices.Clone(client), url)...)
		}
		names = append(names, client[0])
	}
	NotOnThisMachine("the sandbox has no program for a command to connect with: %s", strings.Join(names, ", "))
	return ""
}

// NewConnectCommand is a command that requests a page of a new host, which is its Host.
func (r *Rig) NewConnectCommand() *Call {
	host := r.NewHost()
	c := r.NewCommand(r.RequestCommand("https://" + host + "/"))
	c.Host = host
	return c
}

// NewHostFetch is a fetch of a page of a new host, which is its Host.
func (r *Rig) NewHostFetch() *Call {
	host := r.NewHost()
	c := r.NewFetch("https://" + host + "/page")
	c.Host = host
	return c
}
