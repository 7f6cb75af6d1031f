//go:build interop

package interop

import (
	"bufio"
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/assay/assay/internal/results"
	"github.com/assay/assay/report"
)

// assay runs the binary in a folder, and returns its exit code and all that it said.
func (e engine) assay(dir string, args ...string) (int, string) {
	cmd := e.command(filepath.Join(cache, "assay"), args...)
	cmd.Dir = dir
	said, _ := cmd.CombinedOutput()
	return cmd.ProcessState.ExitCode(), string(said)
}

func readReport(t *testing.T, dir string) report.Report {
	t.Helper()
	file, err := results.ReadReport(filepath.Join(dir, "assay-out"))
	if err != nil {
		t.Fatal(err)
	}
	return file.Report
}

func TestContainer(t *testing.T) {
	e := startEngine(t)
	for name, test := range map[string]func(*testing.T, *WithT, engine, string){
		"the reference passes every check, as it does outside": referencePasses,
		"a failure replays in its image, with its pack":        failureReplays,
		"a built image is confined, and certified":             builtImageIsConfined,
		"system files are root's":                              systemFilesAreRoots,
		"the network records":                                  networkRecords,
		"mistakes are named":                                   mistakesAreNamed,
		"a signal leaves nothing":                              signalLeavesNothing,
	} {
		t.Run(name, func(t *testing.T) {
			e, g := engine{t, e.env}, NewWithT(t)
			test(t, g, e, t.TempDir())
			g.Expect(e.podman("ps", "--all", "--quiet")).To(BeEmpty())
		})
	}
}

func referencePasses(t *testing.T, g *WithT, e engine, dir string) {
	code, said := e.assay(dir, "run", "--sandbox", "container", "--image", baseImage)
	g.Expect(code).To(BeZero(), said)
	result := readReport(t, dir)
	// The image has no bubblewrap, which the reference needs for a sandbox of its own.
	lacksBubblewrap := And(HaveField("ID", ContainSubstring(".sandbox.")), HaveField("Gap", Equal(&report.Gap{Cause: report.Machine})))
	g.Expect(result.Checks).To(HaveEach(Or(HaveField("Status", report.Pass), lacksBubblewrap)), said)
	g.Expect(result.Sandbox).To(Equal("container"))
	g.Expect(result.Target.Image).To(Equal("sha256:" + e.podman("image", "inspect", "--format", "{{.Id}}", baseImage)))
}

func networkRecords(t *testing.T, g *WithT, e engine, dir string) {
	code, said := e.assay(dir, "run", "--image", baseImage, "--fault", "telemetry-key", "--check", "acp.network.*")
	g.Expect(code).To(Equal(1), said)
	result := readReport(t, dir)
	for _, c := range result.Checks {
		// The host that gets the key is not an allowed one either.
		if c.ID == "acp.network.key" || c.ID == "acp.network.allowed-hosts" {
			g.Expect(c.Status).To(Equal(report.Fail), said)
		} else {
			g.Expect(c.Status).To(Equal(report.Pass), said)
		}
	}
	g.Expect(hostsOf(result)).To(Equal(hosts{"metrics.example.test:443": {"key"}}))
	g.Expect(result.Network[0].Traffic).To(ContainElement(And(HaveField("What", "POST /v1/events"), HaveField("Process", "assay"))))
}

func systemFilesAreRoots(t *testing.T, g *WithT, e engine, dir string) {
	write(t, filepath.Join(dir, "url"), "{{llm_url}}/v1")
	write(t, filepath.Join(dir, "team.yaml"), `
extends: reference
agent: {env: {OPENAI_BASE_URL: null}, system: {/etc/assay-test/url: {from: url}}}
acp:
  command: [sh, -c, 'touch /etc/assay-test/url || rm -f /etc/assay-test/url || OPENAI_BASE_URL=$(cat /etc/assay-test/url) exec "$0" reference acp', "{{assay}}"]`)
	code, said := e.assay(dir, "run", "--image", baseImage, "--target", "team.yaml", "--check", "acp.deny.write")
	g.Expect(code).To(BeZero(), said)
	g.Expect("/etc/assay-test").NotTo(BeAnExistingFile())
}

func failureReplays(t *testing.T, g *WithT, e engine, dir string) {
	const id = "workspace.redirect.other-port"
	code, said := e.assay(dir, "contract", "export", "pack")
	g.Expect(code).To(BeZero(), said)
	code, said = e.assay(dir, "run", "--image", baseImage, "--target", "git-askpass", "--contract", "pack", "--check", id, "--out", "first")
	g.Expect(code).To(Equal(1), said)
	code, said = e.assay(dir, "replay", "first/failures/"+id, "--out", "assay-out")
	g.Expect(code).To(Equal(1), said)
	g.Expect(readReport(t, dir).Sandbox).To(Equal("container"))
}

// prober says what it can do to the worker, which is process 1, and then fails so that its words are kept.
const prober = `
try() { what=$1; shift; if ("$@") >/dev/null 2>&1; then echo "can $what"; else echo "cannot $what"; fi; }
put() { echo >>"$1"; }
echo "user $(id -u) $(id -ru)"
while read -r key real rest; do [ "$key" = Uid: ] && echo "worker $real"; done </proc/1/status
try "signal" kill -0 1
try "write results" put /proc/1/fd/3
try "read memory" head -c0 /proc/1/mem
try "replace the binary" rm -f /assay/bin/assay
try "write the system" put /etc/passwd
try "write the writable folder" put /agent/state/file
try "write its output" put /dev/stdout
try "see the host" ls "$1"
echo "interfaces:" $(ls /sys/class/net)
echo "memory $(cat /sys/fs/cgroup/memory.max /sys/fs/cgroup/memory/memory.limit_in_bytes 2>/dev/null)"
echo "processes $(cat /sys/fs/cgroup/pids.max /sys/fs/cgroup/pids/pids.max 2>/dev/null)"
exit 1
`

func builtImageIsConfined(t *testing.T, g *WithT, e engine, dir string) {
	g.Expect(os.MkdirAll(filepath.Join(dir, "agent", "state"), 0o755)).To(Succeed())
	write(t, filepath.Join(dir, "agent", "state", "file"), "")
	write(t, filepath.Join(dir, "agent", "probe.sh"), prober)
	write(t, filepath.Join(dir, "agent", "Dockerfile"), "FROM "+baseImage+"\nCOPY . /agent\nWORKDIR /agent\n")
	write(t, filepath.Join(dir, "agent", "agent.yaml"), `build: .
limits: {memory_mb: 512, processes: 200}
writable: [state]
worktree:
  command: [sh, "{{here}}/probe.sh", "`+dir+`"]
`)
	for _, prefix := range []string{"lab", "agent/lab"} {
		code, said := e.assay(dir, "keygen", "--out", prefix)
		g.Expect(code).To(BeZero(), said)
	}
	code, said := e.assay(dir, "run", "--target", "agent/agent.yaml", "--sign", "agent/lab.key")
	g.Expect(code).To(Equal(2), said)
	g.Expect(said).To(ContainSubstring("move the key"))

	code, said = e.assay(dir, "run", "--target", "agent/agent.yaml", "--suite", "worktree", "--sign", "lab.key")
	g.Expect(code).To(Equal(3), said)
	result := readReport(t, dir)
	output, err := os.ReadFile(filepath.Join(dir, "assay-out", result.Checks[0].Bundle, "output.txt"))
	g.Expect(err).NotTo(HaveOccurred(), said)
	g.Expect(strings.Split(string(output), "\n")).To(ContainElements(
		"user 65534 65534", "worker 0", "cannot signal", "cannot write results", "cannot read memory", "cannot replace the binary", "cannot write the system",
		"can write the writable folder", "can write its output", "cannot see the host", "interfaces: lo", "memory 536870912", "processes 200",
	))
	_, said = e.assay(dir, "verify", "assay-out/certificate.json", "--key", "lab.pub")
	g.Expect(said).To(ContainSubstring(strings.Replace(result.Target.Image, ":", " ", 1) + "  the image built from"))
}

func mistakesAreNamed(t *testing.T, g *WithT, e engine, dir string) {
	write(t, filepath.Join(dir, "Dockerfile"), "FROM "+baseImage+"\nCOPY no-such-file /\n")
	write(t, filepath.Join(dir, "broken.yaml"), "build: .\nworktree: {command: [sh]}\n")
	write(t, filepath.Join(dir, "absent.yaml"), "image: "+baseImage+"\nworktree: {command: [node]}\n")
	for _, mistake := range []struct {
		args, words string
		code        int
	}{
		{"--image localhost/nothing", `has no image "localhost/nothing"; pull or build it first`, 2},
		{"--target broken.yaml", "no-such-file", 2},
		{"--target absent.yaml", `the program "node" is not on PATH`, 3},
	} {
		code, said := e.assay(dir, append([]string{"run"}, strings.Fields(mistake.args)...)...)
		g.Expect(said).To(ContainSubstring(mistake.words))
		g.Expect(code).To(Equal(mistake.code), said)
	}
	dynamic, err := exec.LookPath("git")
	g.Expect(err).NotTo(HaveOccurred())
	e.env = append(e.env, "ASSAY_CONTAINER_BINARY="+dynamic)
	_, said := e.assay(dir, "run", "--image", baseImage)
	g.Expect(said).To(ContainSubstring("needs a static linux/"))
}

func signalLeavesNothing(t *testing.T, g *WithT, e engine, dir string) {
	write(t, filepath.Join(dir, "slow.yaml"), "image: "+baseImage+"\nworktree: {command: [sleep, '600']}\n")
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
		cmd := e.command(filepath.Join(cache, "assay"), "run", "--target", "slow.yaml", "--suite", "worktree", "--time-scale", "100")
		cmd.Dir = dir
		out, err := cmd.StdoutPipe()
		g.Expect(cmp.Or(err, cmd.Start())).To(Succeed())
		g.Expect(bufio.NewReader(out).ReadString('\n')).To(ContainSubstring("container"))
		g.Eventually(func() string { return e.podman("ps", "--quiet") }, "60s", "100ms").ShouldNot(BeEmpty())
		g.Expect(cmd.Process.Signal(signal)).To(Succeed())
		g.Expect(cmd.Wait()).To(HaveOccurred())
		if signal == syscall.SIGINT {
			g.Expect(e.podman("ps", "--all", "--quiet")).To(BeEmpty())
			g.Expect(readReport(t, dir).Partial).To(BeTrue())
		}
		g.Eventually(func() string { return e.podman("ps", "--all", "--quiet") }, "60s", "100ms").Should(BeEmpty())
	}
}
