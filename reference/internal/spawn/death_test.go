package spawn

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	. "github.com/onsi/gomega"
)

func TestTheGroupDiesWithItsOwner(t *testing.T) {
	const variable = "SPAWN_TEST_PIPE"
	g := NewWithT(t)
	if pipe := os.Getenv(variable); pipe != "" {
		p, err := Command{Args: []string{"/bin/sh", "-c", `sleep 3600 >"$0" & wait`, pipe}}.Start()
		g.Expect(err).NotTo(HaveOccurred())
		<-p.Done()
		return
	}
	pipe := filepath.Join(t.TempDir(), "pipe")
	g.Expect(syscall.Mkfifo(pipe, 0o600)).To(Succeed())
	owner := exec.CommandContext(t.Context(), os.Args[0], "-test.run="+t.Name())
	owner.Env = []string{variable + "=" + pipe}
	g.Expect(owner.Start()).To(Succeed())
	held, err := os.Open(pipe)
	g.Expect(err).NotTo(HaveOccurred())
	defer held.Close()

	g.Expect(owner.Process.Kill()).To(Succeed())
	g.Expect(owner.Wait()).To(MatchError(ContainSubstring("killed")))
	g.Expect(io.ReadAll(held)).To(BeEmpty()) // The pipe ends with the grandchild.
}
