package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"

	"github.com/assay/assay/internal/history"
	"github.com/assay/assay/internal/stage/account"
	"github.com/assay/assay/runner/internal/container"
)

// guest is the user and group of a target in a container, or under root. Nearly every system knows it, as nobody.
const guest = 65534

// receiveGuest runs as root in a new container, and makes it ready for a target of another user.
func receiveGuest(writable []string) error {
	if err := requireLoopbackOnly(); err != nil {
		return err
	}
	// The image chose the environment, and has no say in how the worker runs.
	path, home := os.Getenv("PATH"), os.Getenv("HOME")
	os.Clearenv()
	if err := errors.Join(os.Setenv("PATH", path), os.Setenv("HOME", home), os.Chown(smallDiskInside, guest, guest)); err != nil {
		return err
	}
	for _, path := range writable {
		if err := handOver(path); err != nil {
			return fmt.Errorf("cannot use the writable path %q in the image: %w", path, err)
		}
	}
	return account.Split(guest)
}

// requireLoopbackOnly does not take the engine's word for it.
func requireLoopbackOnly() error {
	interfaces, err := net.Interfaces()
	for _, i := range interfaces {
		if i.Flags&net.FlagUp != 0 && i.Flags&net.FlagLoopback == 0 {
			return fmt.Errorf("the engine gave the container the network interface %s, though it was asked for none", i.Name)
		}
	}
	return err
}

func handOver(path string) error {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	if path == "/" || history.Within(path, container.Home) {
		return errors.New("the worker's own files are there")
	}
	return filepath.WalkDir(path, func(name string, _ fs.DirEntry, err error) error {
		return cmp.Or(err, os.Lchown(name, guest, guest))
	})
}
