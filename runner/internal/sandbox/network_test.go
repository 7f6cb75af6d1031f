package sandbox

import (
	"os"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/assay/assay/runner/internal/network"
	"github.com/assay/assay/runner/internal/sandbox/view"
)

func TestTheMachinesHostsFileTakesNoNamePastAssay(t *testing.T) {
	if _, err := os.Stat(hostsFile); err != nil {
		t.Skip("this machine has no hosts file")
	}
	own, _ := os.Hostname()
	words := strings.Fields(string(networkFiles(&network.Authority{})[view.RealPath(hostsFile)]))
	NewWithT(t).Expect(words).To(And(ContainElement("localhost"), HaveEach(BeElementOf("127.0.0.1", "::1", "localhost", "ip6-localhost", "ip6-loopback", own))))
}
