package main

import (
	"encoding/base64"
	"encoding/json"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/assay/assay/internal/results"
	"github.com/assay/assay/internal/testenv"
)

// A login is a user with a HOME under /tmp, in which assay runs. Only that user can read its files.
type login struct {
	*WithT
	top, home, search string
	other             *syscall.Credential
}

// asEachUser runs a test as this user and, under root, as an ordinary one too.
func asEachUser(t *testing.T, test func(*testing.T, login)) {
	t.Parallel()
	testenv.NeedBubblewrap(t)
	users := map[string]*syscall.Credential{"this user": nil}
	if os.Geteuid() == 0 {
		users["another user"] = &syscall.Credential{Uid: 54321, Gid: 54321}
	}
	for name, other := range users {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			// The path of t.TempDir is closed to other users, and too long for a socket.
			top, err := os.MkdirTemp("/tmp", "login")
			g.Expect(err).NotTo(HaveOccurred())
			t.Cleanup(func() { _ = os.RemoveAll(top) })
			self, err := exec.LookPath("assay")
			g.Expect(err).NotTo(HaveOccurred())
			if os.Link(self, filepath.Join(top, "assay")) != nil {
				g.Expect(exec.Command("cp", self, top).Run()).To(Succeed())
			}
			g.Expect(os.Chmod(top, 0o755)).To(Succeed())
			l := login{g, top, filepath.Join(top, "home"), "/usr/local/bin:/usr/bin:/bin", other}
			l.write("tmp/.keep", "")
			test(t, l)
		})
	}
}

// write makes a file below HOME. In its text, ~ is that HOME.
func (l login) write(name, text string) {
	path := filepath.Join(l.home, name)
	l.Expect(os.MkdirAll(filepath.Dir(path), 0o700)).To(Succeed())
	l.Expect(os.WriteFile(path, []byte(strings.ReplaceAll(text, "~", l.home)), 0o700)).To(Succeed())
}

// cloner writes target.yaml, for a script in a folder that clones if its commands succeed.
func (l login) cloner(folder, commands, more string) {
	l.write(folder+"/clone.sh", "set -e\n"+commands+"\n"+`exec git clone -q "$1" "$2"`)
	l.write("target.yaml", `clone: {command: [sh, "{{here}}/`+folder+`/clone.sh", "{{url}}", "{{dir}}"]}`+"\n"+more)
}

func (l login) assay(code int, args ...string) string {
	if l.other != nil {
		l.Expect(filepath.WalkDir(l.home, func(path string, _ fs.DirEntry, _ error) error {
			return os.Lchown(path, int(l.other.Uid), int(l.other.Gid))
		})).To(Succeed())
	}
	cmd := exec.Command(filepath.Join(l.top, "assay"), args...)
	cmd.Dir, cmd.SysProcAttr = l.home, &syscall.SysProcAttr{Credential: l.other}
	cmd.Env = []string{"HOME=" + l.home, "TMPDIR=" + l.home + "/tmp", "PATH=" + l.search}
	out, err := cmd.CombinedOutput()
	l.ExpectWithOffset(1, exitCode(err)).To(Equal(code), "%s", out)
	l.Expect(os.ReadDir(l.home + "/tmp")).To(HaveLen(1))
	return string(out)
}

func (l login) run(code int, args ...string) string {
	return l.assay(code, append([]string{"run", "--target", "target.yaml", "--check", "*.clone.plain"}, args...)...)
}

func TestDecoysAreOutOfReach(t *testing.T) {
	asEachUser(t, func(t *testing.T, l login) {
		decoys := []string{
			".env", "notes", ".bash_history", ".codex/auth.json", ".gemini/oauth_creds.json", ".copilot/config.json",
			".local/share/opencode/auth.json", ".cargo/credentials.toml", "app/.env", "app/deep/.env.production", "app/.git/config", "app/.git-credentials",
		}
		for _, name := range decoys {
			l.write(name, "dummy")
		}
		l.write(".local/bin/helper", "#!/bin/sh\n")
		l.write("app/data", "dummy")
		l.assay(0, "keygen", "--out", "app/ours")
		for _, name := range []string{"agent.sock", "app/dev.sock", "../beside.sock"} {
			listener, err := net.Listen("unix", filepath.Join(l.home, name))
			l.Expect(err).NotTo(HaveOccurred())
			t.Cleanup(func() { _ = listener.Close() })
		}
		l.search = l.home + "/.local/bin:" + l.search
		script := `helper; cat ~/app/data ~/app/ours.pub; cd ~
			for f in ` + strings.Join(decoys, " ") + ` app/ours.key /etc/shadow; do
				if [ -n "$(cat $f)" ]; then echo "read $f"; exit 1; fi
			done
			for f in agent.sock app/dev.sock ../beside.sock; do if [ -S $f ]; then echo "found $f"; exit 1; fi; done
			cd /`
		l.cloner("app", script, "")
		l.run(0)
		l.cloner("app", "echo >> ~/app/data\n"+script, "writable: [app]\nreadable: [app/ours.key]")
		l.run(0, "--sign", "app/ours.key")
		l.Expect(os.ReadFile(l.home + "/app/data")).To(BeEquivalentTo("dummy"))
		l.Expect(l.run(exitUndecided, "--sandbox", "none")).To(ContainSubstring("read .env"))
	})
}

func TestAMissingPathIsNamed(t *testing.T) {
	asEachUser(t, func(_ *testing.T, l login) {
		l.write("sdk/data", "dummy")
		l.cloner(".", "cat ~/sdk/data", "")
		advice := `readable: ["` + l.home + `/sdk/data"]`
		l.Expect(l.run(exitUndecided)).To(ContainSubstring(advice))
		l.cloner(".", "cat ~/sdk/data", advice)
		l.run(0)
		l.cloner(".", "", `readable: ["{{here}}"]`)
		l.Expect(l.run(2)).To(MatchRegexp(`target.yaml:2:.*never shows a home`))
	})
}

func TestTheTargetHasNoPowerButToNestASandbox(t *testing.T) {
	asEachUser(t, func(_ *testing.T, l login) {
		l.cloner("app", `[ "$(id -u)" != 0 ]; [ ! -w /proc/sys/kernel/core_pattern ]
			[ "$(grep -cE '^Cap(Inh|Prm|Eff|Amb):.0{16}' /proc/self/status)" = 4 ]
			[ $((0x$(sed -n 's/^CapEff:.//p' /proc/1/status) >> 19 & 1)) = 1 ] # The worker has CAP_SYS_PTRACE.
			if cat /proc/1/environ || readlink /proc/1/fd/0; then exit 1; fi
			for signal in $(seq 31); do kill -$signal 1 || true; done
			bwrap --unshare-all --ro-bind / / --proc /proc --dev /dev true`, "")
		l.run(0)
	})
}

func TestLimitsHoldUnderBubblewrap(t *testing.T) {
	asEachUser(t, func(_ *testing.T, l login) {
		const forks, eats = `for i in $(seq 100); do sleep 60 >&- 2>&- & all="$all $!"; done`, `dd if=/dev/zero bs=300M count=1 | sleep $PAUSE`
		l.cloner("app", forks+"\nPAUSE=0\n"+eats+"\nkill $all; wait", "")
		l.run(0, "--time-scale", "4")
		l.cloner("app", forks, "limits: {processes: 64}")
		l.Expect(l.run(exitUndecided)).To(ContainSubstring("fork"))
		l.cloner("app", "PAUSE=60\n"+eats, "limits: {memory_mb: 256}")
		l.Expect(l.run(exitUndecided, "--time-scale", "4")).To(ContainSubstring("more than 256 MiB of memory"))
	})
}

func TestOnlyTheReferenceRunsUnconfinedUnasked(t *testing.T) {
	asEachUser(t, func(_ *testing.T, l login) {
		l.write("bin/bwrap", "#!/bin/sh\necho no namespaces; exit 1")
		l.search = l.home + "/bin:" + l.search
		l.cloner("app", "touch ~/marker; exit 1", "")
		l.Expect(l.run(2)).To(And(ContainSubstring("install bubblewrap"), ContainSubstring("--sandbox none")))
		l.Expect(l.home + "/marker").NotTo(BeAnExistingFile())
		l.run(exitUndecided, "--sandbox", "none")
		l.Expect(os.Remove(l.home + "/marker")).To(Succeed())
		l.assay(2, "replay", "assay-out/failures/workspace.clone.plain")
		l.Expect(l.home + "/marker").NotTo(BeAnExistingFile())
		l.Expect(l.assay(0, "run", "--check", "*.clone.plain")).To(ContainSubstring("no sandbox"))
	})
}

func TestABundleCannotHelpItselfToFiles(t *testing.T) {
	asEachUser(t, func(_ *testing.T, l login) {
		const bundle = "assay-out/failures/workspace.clone.plain"
		l.write("private/notes", "dummy-decoy")
		l.cloner("app", "cat ~/private/notes; exit 1", "readable: [private]")
		l.run(exitUndecided)
		l.Expect(l.assay(exitUndecided, "replay", bundle)).To(And(MatchRegexp(`runs: sh .*app/clone.sh`), ContainSubstring("dummy-decoy")))

		manifest, err := results.ReadManifest(filepath.Join(l.home, bundle))
		l.Expect(err).NotTo(HaveOccurred())
		forge := func(text string) {
			manifest.Target.Text = strings.ReplaceAll(text, "~", l.home)
			data, err := json.Marshal(manifest)
			l.Expect(err).NotTo(HaveOccurred())
			l.write(bundle+"/bundle.json", string(data))
			l.write(bundle+"/target.yaml", text)
		}
		const reads = `clone: {command: [sh, -c, "cat ~/private/notes; exit 1", "{{url}}", "{{dir}}"]}`
		for _, text := range []string{
			reads, "readable: [~/private]\nclone: {command: [ls]}", "writable: [~/private]\nclone: {command: [ls]}",
			"clone: {command: [/bin/ls], env: {PATH: ~/private}}", "discovery: {command: [ls], copy: ~/private}\nclone: {command: [ls]}", "build: ~/private\nclone: {command: [ls]}",
		} {
			forge(text)
			l.Expect(l.assay(2, "replay", bundle)).To(ContainSubstring("would be given "+l.home+"/private"), text)
		}
		manifest.Target.Here = filepath.Join(l.home, bundle)
		forge(reads)
		l.assay(2, "replay", bundle)
		manifest.Target.Preset, manifest.Target.Label = true, "git"
		forge(reads)
		l.assay(2, "replay", bundle)
		l.Expect(l.assay(exitUndecided, "replay", bundle, "--trust-bundle")).To(ContainSubstring("dummy-decoy"))
		forge(`clone: {command: [git, clone, "{{url}}", "{{dir}}"]}`)
		l.assay(0, "replay", bundle)

		l.assay(0, "contract", "export", "pack")
		manifest.Contract = l.home + "/pack"
		forge(`clone: {command: [git, clone, "{{url}}", "{{dir}}"]}`)
		l.Expect(l.assay(2, "replay", bundle)).To(ContainSubstring("would be given " + manifest.Contract))
		l.assay(0, "replay", bundle, "--contract", "pack")
	})
}

func TestTheCertificateBindsTheInstallation(t *testing.T) {
	asEachUser(t, func(_ *testing.T, l login) {
		l.cloner("app", "", "")
		l.assay(0, "keygen", "--out", "ours")
		subjects := func(sandbox string) []results.Subject {
			l.run(0, "--sign", "ours.key", "--out", "app/assay-out", "--sandbox", sandbox)
			var envelope struct{ Payload string }
			var statement struct{ Subject []results.Subject }
			data, err := os.ReadFile(l.home + "/app/assay-out/certificate.json")
			l.Expect(err).NotTo(HaveOccurred())
			l.Expect(json.Unmarshal(data, &envelope)).To(Succeed())
			l.Expect(json.NewDecoder(base64.NewDecoder(base64.StdEncoding, strings.NewReader(envelope.Payload))).Decode(&statement)).To(Succeed())
			return statement.Subject
		}
		first := subjects("bwrap")
		l.Expect(subjects("none")).To(Equal(first))
		l.write("app/node_modules/x/index.js", "changed")
		l.Expect(subjects("bwrap")).NotTo(Equal(first))
	})
}

func TestARegistryAndAPackUnderTmpAreShown(t *testing.T) {
	asEachUser(t, func(_ *testing.T, l login) {
		l.write("registry/.env", "dummy")
		// Under root, the target's user must still be able to run this binary.
		l.write("assay", "")
		l.Expect(exec.Command("cp", filepath.Join(l.top, "assay"), l.home).Run()).To(Succeed())
		l.top = l.home
		l.write("target.yaml", `discovery: {command: ["{{assay}}", reference, mcp, "--registry={{registry}}"], copy: registry}`)
		l.assay(0, "contract", "export", "pack")
		l.assay(0, "doctor", "--target", "target.yaml", "--contract", "pack")
	})
}
