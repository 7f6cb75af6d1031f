package observe

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	. "github.com/onsi/gomega"
)

// start runs a command that lives until the test closes its input.
func start(t *testing.T, ownSession bool, name string, args ...string) *exec.Cmd {
	t.Helper()
	g := NewWithT(t)
	input, keepOpen, err := os.Pipe()
	g.Expect(err).NotTo(HaveOccurred())
	defer input.Close()
	cmd := exec.Command(name, args...)
	cmd.Stdin, cmd.SysProcAttr = input, &syscall.SysProcAttr{Setsid: ownSession}
	g.Expect(cmd.Start()).To(Succeed())
	t.Cleanup(func() {
		keepOpen.Close()
		_ = cmd.Wait()
	})
	return cmd
}

func TestProcessesAreTheLiveOnesInOtherSessions(t *testing.T) {
	g := NewWithT(t)
	oddName := filepath.Join(t.TempDir(), "a) Z 1 (b")
	g.Expect(os.Symlink("/bin/sh", oddName)).To(Succeed())
	start(t, false, "cat")
	start(t, true, "true") // a zombie until the test ends
	pid := start(t, true, oddName, "-c", "cat; :", token.Value).Process.Pid
	g.Eventually(Processes, "10s").Should(ConsistOf(
		HaveField("PID", pid),
		And(HaveField("Parent", pid), HaveField("Session", pid), HaveField("Args", []string{"cat"})),
	))
	g.Expect(token.InCommandLines(Processes())).To(HaveLen(1))
}

func TestRememberedSessionsKeepTheirOrphans(t *testing.T) {
	g := NewWithT(t)
	cmd := start(t, true, "sh", "-c", "exec 3<&0; cat <&3 &")
	g.Expect(cmd.Wait()).To(Succeed())
	Remember(cmd.Process.Pid)
	g.Expect(Processes()).To(HaveLen(1))
	Forget(cmd.Process.Pid)
	g.Expect(Processes()).To(BeEmpty())
}

func TestProcessString(t *testing.T) {
	g := NewWithT(t)
	g.Expect(Process{PID: 12, Args: []string{"sleep", "300"}}.String()).To(Equal("sleep 300 (pid 12)"))
	g.Expect(Process{PID: 12, Args: []string{strings.Repeat("é", 99)}}.String()).To(Equal(strings.Repeat("é", 59) + "… (pid 12)"))
}
