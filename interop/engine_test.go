//go:build interop

package interop

import (
	"archive/tar"
	"bytes"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/assay/assay/internal/testenv"
)

// baseImage has git, a shell and a few tools, all taken from this machine, so that nothing is pulled.
const baseImage = "localhost/assay-test-base"

// An engine is a Podman service with a socket and a store of its own.
type engine struct {
	t   *testing.T
	env []string
}

func startEngine(t *testing.T) engine {
	t.Helper()
	testenv.NeedProgram(t, "podman")
	testenv.NeedProgram(t, "runc")
	// Podman limits the length of its paths, and those of t.TempDir are long.
	dir, err := os.MkdirTemp("", "podman")
	if err != nil {
		t.Fatal(err)
	}
	socket := filepath.Join(dir, "socket")
	// These settings also work inside another container or a small virtual machine.
	write(t, filepath.Join(dir, "containers.conf"), fmt.Sprintf(`[containers]
default_ulimits = ["nofile=1024:1024", "nproc=1024:1024"]
[engine]
runtime = "runc"
cgroup_manager = "cgroupfs"
events_logger = "file"
tmp_dir = %q
[network]
network_config_dir = %q
`, filepath.Join(dir, "tmp"), filepath.Join(dir, "networks")))
	write(t, filepath.Join(dir, "storage.conf"), fmt.Sprintf("[storage]\ndriver = \"vfs\"\ngraphroot = %q\nrunroot = %q\n", filepath.Join(dir, "store"), filepath.Join(dir, "run")))
	e := engine{t, append(os.Environ(), "DOCKER_HOST=unix://"+socket,
		"CONTAINERS_CONF="+filepath.Join(dir, "containers.conf"), "CONTAINERS_STORAGE_CONF="+filepath.Join(dir, "storage.conf"))}

	service := e.command("podman", "system", "service", "--time", "0", "unix://"+socket)
	if err := service.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = e.command("podman", "rm", "--all", "--force", "--time", "0").Run()
		_ = service.Process.Signal(syscall.SIGTERM)
		_ = service.Wait()
		_ = e.command("podman", "rmi", "--all", "--force").Run()
		_ = os.RemoveAll(dir)
	})
	load := e.command("podman", "import", "--change", "ENV PATH=/usr/bin:/bin", "-", baseImage)
	load.Stdin = localFiles(t)
	if out, err := load.CombinedOutput(); err != nil {
		t.Fatalf("podman import: %v\n%s", err, out)
	}
	NewWithT(t).Eventually(func() error {
		conn, err := net.Dial("unix", socket)
		if err == nil {
			conn.Close()
		}
		return err
	}, "30s").Should(Succeed())
	return e
}

func (e engine) command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Env = e.env
	return cmd
}

func (e engine) podman(args ...string) string {
	e.t.Helper()
	out, err := e.command("podman", args...).Output()
	if err != nil {
		e.t.Fatalf("podman %v: %v", args, err)
	}
	return strings.TrimSpace(string(out))
}

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
}

// localFiles returns a root file system as a tar archive.
func localFiles(t *testing.T) *bytes.Buffer {
	t.Helper()
	g := NewWithT(t)
	var archive bytes.Buffer
	w, added := tar.NewWriter(&archive), map[string]bool{}
	put := func(name string, content []byte) {
		g.Expect(w.WriteHeader(&tar.Header{Name: name[1:], Mode: 0o755, Size: int64(len(content))})).To(Succeed())
		g.Expect(w.Write(content)).To(Equal(len(content)))
	}
	var add func(from, name string)
	add = func(from, name string) {
		if added[name] {
			return
		}
		added[name] = true
		content, err := os.ReadFile(from)
		g.Expect(err).NotTo(HaveOccurred())
		put(name, content)
		// A script has no libraries, and ldd then fails.
		libraries, _ := exec.Command("ldd", from).Output()
		for _, library := range regexp.MustCompile(`/\S+`).FindAllString(string(libraries), -1) {
			add(library, library)
		}
	}
	for _, program := range strings.Fields("sh git cat chmod env head id ls mkdir rm setsid sleep touch tr") {
		path, err := exec.LookPath(program)
		g.Expect(err).NotTo(HaveOccurred())
		add(path, "/usr/bin/"+program)
	}
	execPath, err := exec.Command("git", "--exec-path").Output()
	g.Expect(err).NotTo(HaveOccurred())
	for _, part := range strings.Fields("git-http-backend git-remote-http git-remote-https") {
		path := filepath.Join(strings.TrimSpace(string(execPath)), part)
		add(path, path)
	}
	for name, to := range map[string]string{"bin/sh": "/usr/bin/sh", "usr/bin/git-upload-pack": "git", "usr/bin/git-receive-pack": "git"} {
		g.Expect(w.WriteHeader(&tar.Header{Name: name, Typeflag: tar.TypeSymlink, Linkname: to})).To(Succeed())
	}
	put("/etc/passwd", []byte("root:x:0:0::/root:/bin/sh\nnobody:x:65534:65534::/:/bin/sh\n"))
	g.Expect(w.Close()).To(Succeed())
	return &archive
}
