package packaging_test

import (
	"crypto/sha256"
	"debug/elf"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"syscall"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/assay/assay/internal/testenv"
	"github.com/assay/assay/internal/version"
	"github.com/assay/assay/report"
)

const nobody = 65534

// oneOfEachSuite also needs each kind of embedded file, given an edition: a preset, schemas and vectors.
var oneOfEachSuite = []string{
	"workspace.clone.plain", "contract.frame.hello", "link.job.life-cycle", "acp.deny.write", "headless.stop.children", "terminal.deny.write",
	"settlement.denial.turn-completed", "worktree.create.checkout", "mcp.files.read-parent", "discovery.surface.six-tools",
}

// checkout copies what .dockerignore lets through, and more. So a build from it also shows that this is enough.
func checkout(t *testing.T, more ...string) string {
	t.Helper()
	testenv.NeedProgram(t, "make")
	for line := range strings.Lines(read(t, "../.dockerignore")) {
		if name, kept := strings.CutPrefix(strings.TrimSpace(line), "!"); kept {
			more = append(more, name)
		}
	}
	dir := t.TempDir()
	for _, name := range more {
		if info, err := os.Stat(filepath.Join("..", name)); err == nil && info.IsDir() {
			handOn(t, filepath.Join("..", name), filepath.Join(dir, name))
		} else {
			NewWithT(t).Expect(os.WriteFile(filepath.Join(dir, name), []byte(read(t, "..", name)), 0o644)).To(Succeed())
		}
	}
	return dir
}

// openFolder is one that another user can reach and write to, which those of t.TempDir are not.
func openFolder(t *testing.T) string {
	t.Helper()
	dir, err := os.MkdirTemp("/tmp", "assay-install-")
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { os.RemoveAll(dir) })
	NewWithT(t).Expect(os.Chmod(dir, os.ModeSticky|0o777)).To(Succeed())
	return dir
}

func TestAnInstalledBinaryNeedsNeitherTheCheckoutNorRoot(t *testing.T) {
	t.Parallel()
	g, clone, bin, empty := NewWithT(t), checkout(t), openFolder(t), openFolder(t)
	install := command(t, clone, "make", "install")
	install.Env = append(os.Environ(), "GOBIN="+bin)
	succeed(t, install)
	g.Expect(os.RemoveAll(clone)).To(Succeed())

	assay := filepath.Join(bin, "assay")
	run := command(t, empty, assay, "run", "--check", strings.Join(oneOfEachSuite, ","))
	run.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=/nonexistent"}
	if os.Getuid() == 0 {
		run.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	log := succeed(t, run)
	result := reportIn(t, empty, "assay-out")
	g.Expect(result.Count(report.Pass)).To(Equal(len(oneOfEachSuite)), log)
	for line := range strings.Lines(succeed(t, command(t, empty, assay, "list"))) {
		suite, _, _ := strings.Cut(line, ".")
		g.Expect(result.Checks).To(ContainElement(HaveField("Suite", suite)))
	}
}

func TestAnArchiveHoldsAStaticBinaryAndMatchesItsChecksum(t *testing.T) {
	t.Parallel()
	g, clone := NewWithT(t), checkout(t, "LICENSE", "README.md", "docs")
	succeed(t, command(t, clone, "make", "dist", "PLATFORMS="+runtime.GOOS+"/"+runtime.GOARCH))
	dist, name := filepath.Join(clone, "dist"), "assay-"+runtime.GOOS+"-"+runtime.GOARCH
	archive := name + ".tar.gz"
	g.Expect(os.ReadDir(dist)).To(HaveLen(2))
	g.Expect(read(t, dist, "SHA256SUMS")).To(Equal(fmt.Sprintf("%x  %s\n", sha256.Sum256([]byte(read(t, dist, archive))), archive)))

	succeed(t, command(t, dist, "tar", "-xzf", archive))
	assay := filepath.Join(dist, name, "assay")
	g.Expect(succeed(t, command(t, dist, assay, "--version"))).To(Equal("assay " + version.Number + "\n"))
	g.Expect(filepath.Join(dist, name, "LICENSE")).To(BeARegularFile())
	if runtime.GOOS == "linux" {
		binary, err := elf.Open(assay)
		g.Expect(err).NotTo(HaveOccurred())
		defer binary.Close()
		g.Expect(binary.Progs).NotTo(ContainElement(HaveField("Type", elf.PT_INTERP)))
	}
}

func TestTheDockerfileAgreesWithTheModuleAndTheMakefile(t *testing.T) {
	testenv.NeedProgram(t, "make")
	g, dockerfile := NewWithT(t), read(t, "../Dockerfile")
	find := func(pattern, text string) string {
		match := regexp.MustCompile("(?m)" + pattern).FindStringSubmatch(text)
		g.Expect(match).NotTo(BeNil(), pattern)
		return match[1]
	}
	g.Expect(find(`^ARG GO_IMAGE=.*golang:(\S+)$`, dockerfile)).To(Equal(find(`^go (\d+\.\d+)`, read(t, "../go.mod"))))
	recipe := succeed(t, command(t, "..", "make", "-n", find(`^RUN make (\S+)$`, dockerfile)))
	g.Expect(find(`^CGO_ENABLED=0 go build .*-o (\S+)`, recipe)).To(Equal(find(`^COPY --from=build /src/(\S+)`, dockerfile)))
	user := find(`(?s).*^USER (\S+)`, dockerfile)
	g.Expect(user).To(MatchRegexp(`^[1-9]\d*$`))
	g.Expect(find(`fsGroup: (\d+)`, read(t, "../examples/ci/kubernetes.yml"))).To(Equal(user))
}
