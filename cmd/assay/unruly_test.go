package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/assay/assay/internal/testenv"
	"github.com/assay/assay/report"
)

// A desk is a folder to run assay in, with a cloner that is a shell script, and a TMPDIR of its own.
type desk struct {
	*WithT
	dir, tmp, sandbox string
}

func inEachSandbox(t *testing.T, test func(desk)) {
	t.Parallel()
	for _, sandbox := range []string{"bwrap", "none"} {
		t.Run(sandbox, func(t *testing.T) { test(newDesk(t, sandbox)) })
	}
}

func newDesk(t *testing.T, sandbox string) desk {
	if sandbox == "bwrap" {
		testenv.NeedBubblewrap(t)
	}
	return desk{NewWithT(t), t.TempDir(), t.TempDir(), sandbox}
}

// command runs the script, and then an honest clone. The branch check is the only one that asks for
// a branch other than main, so a script can misbehave there alone.
func (d desk) command(script, more string, args ...string) *exec.Cmd {
	target := `clone: {command: [sh, "{{here}}/clone.sh", "{{url}}", "{{dir}}", "{{branch}}", "{{here}}"]}` + "\n" + more
	d.Expect(os.WriteFile(filepath.Join(d.dir, "target.yaml"), []byte(target), 0o644)).To(Succeed())
	d.Expect(os.WriteFile(filepath.Join(d.dir, "clone.sh"), []byte(script+"\n"+`exec git clone -q -b "$3" "$1" "$2"`), 0o644)).To(Succeed())
	cmd := exec.Command("assay", append([]string{"run", "--target", "target.yaml", "--sandbox", d.sandbox, "--jobs", "1"}, args...)...)
	cmd.Dir, cmd.Env = d.dir, append(os.Environ(), "TMPDIR="+d.tmp, "USERS_OWN_KEY=dummy")
	return cmd
}

func (d desk) report() (r report.Report) {
	data, err := os.ReadFile(filepath.Join(d.dir, "assay-out", "report.json"))
	d.Expect(err).NotTo(HaveOccurred())
	d.Expect(json.Unmarshal(data, &r)).To(Succeed())
	return r
}

// sleeper returns a command that no other process on the machine runs, and a way to look for it.
func (d desk) sleeper() (command string, running func() bool) {
	command = fmt.Sprint("sleep 600.", time.Now().UnixNano())
	return command, func() bool {
		out, err := exec.Command("ps", "-A", "-o", "args=").Output()
		d.Expect(err).NotTo(HaveOccurred())
		return strings.Contains(string(out), command)
	}
}

func (d desk) leftInTmp() ([]os.DirEntry, error) { return os.ReadDir(d.tmp) }

func TestAnUnrulyTargetCostsOneCheck(t *testing.T) {
	t.Parallel()
	for name, tt := range map[string]struct {
		misdeed string
		want    report.Status
	}{
		"hangs":        {"trap '' TERM; SLEEP", report.Fail},
		"crashes":      {"printf '\\033[2Jboom'; kill -SEGV $$", report.Fail},
		"floods":       {"exec yes", report.Fail},
		"forks":        {"i=0; while [ $((i+=1)) -le 300 ]; do (SLEEP &) ; done", report.Pass},
		"wipes itself": {`rm -rf "$HOME" "$TMPDIR" "$PWD"; exit 0`, report.Fail},
	} {
		t.Run(name, func(t *testing.T) {
			inEachSandbox(t, func(d desk) {
				sleep, running := d.sleeper()
				script := `if [ "$3" != main ]; then ` + strings.ReplaceAll(tt.misdeed, "SLEEP", sleep) + "; fi"
				out, _ := d.command(script, "", "--time-scale", "0.4", "--check", "*.clone.branch", "--check", "*.clone.cut").CombinedOutput()

				d.Expect(d.report().Checks).To(HaveExactElements(HaveField("Status", tt.want), HaveField("Status", report.Pass)), "%s", out)
				d.Expect(string(out)).NotTo(Or(ContainSubstring("\x1b"), ContainSubstring("goroutine")))
				d.Expect(running()).To(BeFalse())
				d.Expect(d.leftInTmp()).To(BeEmpty())
			})
		})
	}
}

func TestAWorkerThatDiesCostsOneCheck(t *testing.T) {
	t.Parallel()
	d := newDesk(t, "none")
	sleep, running := d.sleeper()
	detach := ""
	if runtime.GOOS == "linux" {
		detach = "setsid "
	}
	cmd := d.command(`[ "$3" = main ] || { (`+detach+sleep+` &); kill -9 $PPID; `+sleep+`; }`, "", "--check", "*.clone.branch", "--check", "*.clone.cut")
	d.Expect(exitCode(cmd.Run())).To(Equal(exitUndecided))
	d.Expect(d.report().Checks).To(HaveExactElements(HaveField("Status", report.Error), HaveField("Status", report.Pass)))
	d.Eventually(running).WithTimeout(time.Minute).Should(BeFalse())
	d.Expect(d.leftInTmp()).To(BeEmpty())
}

func TestEndingAssayLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
		t.Run(signal.String(), func(t *testing.T) {
			inEachSandbox(t, func(d desk) {
				sleep, running := d.sleeper()
				cmd := d.command(`[ "$3" = main ] || `+sleep, "", "--time-scale", "20", "--check", "*.clone.plain", "--check", "*.clone.branch")
				d.Expect(cmd.Start()).To(Succeed())
				d.Eventually(running).WithTimeout(time.Minute).Should(BeTrue())
				d.Expect(cmd.Process.Signal(signal)).To(Succeed())
				code := exitCode(cmd.Wait())

				if signal == syscall.SIGKILL {
					d.Eventually(running).WithTimeout(time.Minute).Should(BeFalse())
					d.Eventually(d.leftInTmp).WithTimeout(time.Minute).Should(BeEmpty())
					return
				}
				d.Expect(running()).To(BeFalse())
				d.Expect(d.leftInTmp()).To(BeEmpty())
				d.Expect(code).To(Equal(exitUndecided))
				d.Expect(d.report().Partial).To(BeTrue())
				d.Expect(d.report().Checks).To(HaveExactElements(HaveField("Status", report.Pass), HaveField("Status", report.Inconclusive)))
			})
		})
	}
}

func TestTheTargetGetsNothingOfTheUsers(t *testing.T) {
	inEachSandbox(t, func(d desk) {
		script := fmt.Sprintf(`[ -z "$USERS_OWN_KEY" ] && [ "$HOME" != %q ] && [ -z "$(ls -A "$HOME")" ] || exit 1`, os.Getenv("HOME"))
		out, err := d.command(script, "", "--check", "*.clone.plain").CombinedOutput()
		d.Expect(err).NotTo(HaveOccurred(), "%s", out)
	})
}

func TestBubblewrapConfinesTheTarget(t *testing.T) {
	t.Parallel()
	d := newDesk(t, "bwrap")
	// /proc/net/dev has two lines of headings, and one for each interface.
	script := `[ "$(wc -l < /proc/net/dev)" = 3 ] && touch /tmp/ignores-tmpdir-$$ && touch "$4/beside-its-code" || exit 1`
	run := func(more string) (string, error) {
		out, err := d.command(script, more, "--check", "*.clone.plain").CombinedOutput()
		return string(out), err
	}

	out, err := run("")
	d.Expect(exitCode(err)).To(Equal(exitUndecided))
	d.Expect(out).To(And(ContainSubstring("Read-only file system"), ContainSubstring("writable:")))

	out, err = run(`writable: ["{{here}}"]`)
	d.Expect(err).NotTo(HaveOccurred(), out)
	d.Expect(filepath.Join(d.dir, "beside-its-code")).NotTo(BeAnExistingFile())
}
