package container

import (
	"archive/tar"
	"bytes"
	"cmp"
	"debug/elf"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
)

// Where a container has assay's own files, all of which are root's.
const (
	Home       = "/assay"
	BinaryPath = Home + "/bin/assay"
	PackPath   = Home + "/contract"
)

// binaryVariable names the binary to put in a container, where the running one will not do.
const binaryVariable = "ASSAY_CONTAINER_BINARY"

// payload returns a tar archive of all that is copied into a container.
func payload(architecture string, pack fs.FS) ([]byte, error) {
	binary, err := readBinary(architecture)
	if err != nil {
		return nil, err
	}
	var archive bytes.Buffer
	archive.Grow(len(binary) + 1<<20)
	w := tar.NewWriter(&archive)
	add := func(name string, kind byte, content []byte) error {
		if err := w.WriteHeader(&tar.Header{Name: name[1:], Typeflag: kind, Mode: 0o755, Size: int64(len(content))}); err != nil {
			return err
		}
		_, err := w.Write(content)
		return err
	}
	err = errors.Join(add(Home, tar.TypeDir, nil), add(path.Dir(BinaryPath), tar.TypeDir, nil), add(BinaryPath, tar.TypeReg, binary))
	if pack != nil && err == nil {
		err = fs.WalkDir(pack, ".", func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return cmp.Or(err, add(path.Join(PackPath, name), tar.TypeDir, nil))
			}
			content, err := fs.ReadFile(pack, name)
			return cmp.Or(err, add(path.Join(PackPath, name), tar.TypeReg, content))
		})
	}
	if err = cmp.Or(err, w.Close()); err != nil {
		return nil, fmt.Errorf("packing the worker's files: %w", err)
	}
	return archive.Bytes(), nil
}

// readBinary insists on a static binary: any other would load the image's libraries into the worker.
func readBinary(architecture string) ([]byte, error) {
	self, err := os.Executable()
	name := cmp.Or(os.Getenv(binaryVariable), self)
	if name == "" {
		return nil, fmt.Errorf("finding assay's own binary: %w", err)
	}
	binary, err := os.ReadFile(name)
	if err != nil {
		return nil, fmt.Errorf("reading the binary for the container: %w", err)
	}
	machine, known := map[string]elf.Machine{"amd64": elf.EM_X86_64, "arm64": elf.EM_AARCH64}[architecture]
	if !known {
		return nil, fmt.Errorf("the image is for %q, and assay runs in those for amd64 and arm64", architecture)
	}
	file, err := elf.NewFile(bytes.NewReader(binary))
	if err != nil || file.Machine != machine || slices.ContainsFunc(file.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP }) {
		return nil, fmt.Errorf("the image needs a static linux/%s build of assay, and %s is not one; "+
			`make one with "make build" or "make dist", and run it or name it in %s`, architecture, name, binaryVariable)
	}
	return binary, nil
}
