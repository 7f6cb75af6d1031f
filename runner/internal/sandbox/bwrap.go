package sandbox

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/assay/assay/internal/stage"
	"github.com/assay/assay/runner/internal/container"
)

// The places that exist only inside a cell. Scratch space is memory, so it is bounded,
// and gone with the cell however the runner ends.
const (
	selfInside    = container.BinaryPath
	scratchInside = "/assay/scratch"
	hostTmpInside = "/assay/host-tmp"
	tmpInside     = "/tmp"
	varTmpInside  = "/var/tmp"
	shmInside     = "/dev/shm"
	// scratchBytes leaves room to notice a target that passes the limit.
	scratchBytes    = stage.DiskLimit * 3 / 2
	smallDiskInside = "/assay/small-disk"
	smallDiskBytes  = 1 << 20
)

func namespaces() []string {
	args := []string{
		"--unshare-user", "--unshare-net", "--unshare-pid", "--unshare-ipc", "--unshare-uts",
		// As PID 1 the worker inherits every orphan, and the target cannot kill or stop it.
		"--as-pid-1", "--die-with-parent", "--new-session", "--cap-drop", "ALL",
	}
	// Root cannot make a user namespace without this. An agent whose own sandbox then fails asks
	// about everything, and so passes checks that it would fail on a user's machine.
	if os.Geteuid() == 0 {
		args = append(args, "--cap-add", "CAP_SETFCAP")
	}
	return args
}

type bubblewrap struct {
	path string
	// Older releases lack --size and overlays, and some kernels refuse overlays.
	sized, overlays bool
}

func findBubblewrap(writable []string) (*bubblewrap, error) {
	path, err := exec.LookPath("bwrap")
	if err != nil {
		return nil, errors.New("bubblewrap is not installed")
	}
	b := &bubblewrap{path: path}
	if b.sized = b.try("--size", "4096", "--tmpfs", "/dev/shm") == nil; !b.sized {
		if err := b.try(); err != nil {
			return nil, err
		}
	}
	var overlays []string
	for _, path := range writable {
		overlays = append(overlays, "--overlay-src", path, "--tmp-overlay", path)
	}
	b.overlays = len(writable) > 0 && b.try(overlays...) == nil
	return b, nil
}

func (b *bubblewrap) try(options ...string) error {
	args := slices.Concat(namespaces(), []string{"--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"}, options, []string{"true"})
	if out, err := exec.Command(b.path, args...).CombinedOutput(); err != nil {
		return fmt.Errorf("bubblewrap does not work here: %s", bytes.TrimSpace(out))
	}
	return nil
}

func (b *bubblewrap) command(self string, layers, args []string) *exec.Cmd {
	return exec.Command(b.path, slices.Concat(
		namespaces(), readOnlySystem(),
		[]string{"--dev", "/dev", "--proc", "/proc", "--ro-bind", self, selfInside, "--ro-bind", hostTmp(), hostTmpInside},
		b.tmpfs(scratchInside, scratchBytes), b.tmpfs(tmpInside, scratchBytes), b.tmpfs(shmInside, scratchBytes), b.tmpfs(smallDiskInside, smallDiskBytes),
		layers,
		[]string{"--remount-ro", "/dev", "--remount-ro", "/", "--", selfInside}, args,
	)...)
}

func (b *bubblewrap) tmpfs(path string, size int) []string {
	if b.sized {
		return []string{"--size", strconv.Itoa(size), "--tmpfs", path}
	}
	return []string{"--tmpfs", path}
}

// readOnlySystem shows the host one top-level entry at a time, which leaves room for /assay.
func readOnlySystem() []string {
	var args []string
	entries, _ := os.ReadDir("/")
	for _, entry := range entries {
		path := "/" + entry.Name()
		if slices.Contains([]string{"/dev", "/proc", tmpInside, "/assay"}, path) {
			continue
		}
		if link, err := os.Readlink(path); err == nil {
			args = append(args, "--symlink", link, path)
		} else {
			args = append(args, "--ro-bind-try", path, path)
		}
	}
	return args
}

// layers makes paths writable without changing the host: by an overlay, or else by a copy.
func (b *bubblewrap) layers(cell *Cell, writable []string) (args []string, err error) {
	if len(writable) > 0 && !b.overlays {
		if _, err := cell.makeHostDir(); err != nil {
			return nil, err
		}
	}
	for i, path := range writable {
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return nil, err
		}
		if b.overlays {
			args = append(args, "--overlay-src", path, "--tmp-overlay", inside(path))
			continue
		}
		copied := filepath.Join(cell.hostDir, strconv.Itoa(i))
		if out, err := exec.Command("cp", "-a", "--", path, copied).CombinedOutput(); err != nil {
			return nil, fmt.Errorf("copying the writable path %s: %s", path, bytes.TrimSpace(out))
		}
		args = append(args, "--bind", copied, inside(path))
	}
	return args, nil
}

// hidden covers the usual homes of the user's keys, and sockets that lead out of the sandbox.
// The rest of the host stays readable, because a target may be installed anywhere.
func hidden(secret string) []string {
	paths := []string{"/run/docker.sock", "/run/podman", "/run/containerd", "/run/dbus", os.Getenv("SSH_AUTH_SOCK"), secret}
	under := func(dir string, names ...string) {
		for _, name := range names {
			if dir != "" {
				paths = append(paths, filepath.Join(dir, name))
			}
		}
	}
	under(os.Getenv("HOME"), ".ssh", ".gnupg", ".aws", ".azure", ".kube", ".docker", ".netrc", ".npmrc", ".pypirc",
		".gitconfig", ".git-credentials", ".config/git", ".config/gh", ".config/gcloud")
	under(os.Getenv("XDG_RUNTIME_DIR"), "bus", "systemd", "podman", "docker.sock", "gnupg", "keyring")

	// Files come first, since one may lie in a folder that is covered too.
	var files, folders []string
	for _, path := range paths {
		resolved, err := filepath.EvalSymlinks(path)
		if path == "" || err != nil {
			continue
		}
		if info, err := os.Stat(resolved); err == nil && info.IsDir() {
			folders = append(folders, "--tmpfs", inside(resolved), "--remount-ro", inside(resolved))
		} else {
			files = append(files, "--ro-bind", os.DevNull, inside(resolved))
		}
	}
	return append(files, folders...)
}

func hostTmp() string {
	if resolved, err := filepath.EvalSymlinks(tmpInside); err == nil {
		return resolved
	}
	return tmpInside
}

// inside returns where a real path of the host is mounted in a cell.
func inside(path string) string {
	if rest, ok := strings.CutPrefix(path, hostTmp()+"/"); ok {
		return filepath.Join(hostTmpInside, rest)
	}
	return path
}
