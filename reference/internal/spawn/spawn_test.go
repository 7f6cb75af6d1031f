package spawn

import (
	"io"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"

	. "github.com/onsi/gomega"
)

func TestKillEndsTheGroupAndThePidfile(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	pipe, pidfile := filepath.Join(dir, "pipe"), filepath.Join(dir, "pid")
	g.Expect(syscall.Mkfifo(pipe, 0o600)).To(Succeed())
	p, err := Command{Args: []string{"/bin/sh", "-c", `sleep 3600 >"$0" & wait`, pipe}, Pidfile: pidfile}.Start()
	g.Expect(err).NotTo(HaveOccurred())
	defer p.Kill()
	g.Expect(os.ReadFile(pidfile)).To(BeEquivalentTo(strconv.Itoa(p.process.Pid) + "\n"))
	held, err := os.Open(pipe)
	g.Expect(err).NotTo(HaveOccurred())
	defer held.Close()

	p.Kill()
	g.Expect(io.ReadAll(held)).To(BeEmpty()) // The pipe ends with the grandchild.
	g.Expect(pidfile).NotTo(BeAnExistingFile())
}
