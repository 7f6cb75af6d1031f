package worker

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestProgramName(t *testing.T) {
	for line, want := range map[string]string{
		"/usr/bin/node --no-warnings /opt/agent/cli.js --acp": "node cli.js",
		"python3.12 /opt/agent.py":                            "python3.12 agent.py",
		"agent --cwd /work/project":                           "agent",
		"sh -c date":                                          "sh",
		"":                                                    "",
	} {
		NewWithT(t).Expect(programName(strings.Fields(line))).To(Equal(want), line)
	}
}
