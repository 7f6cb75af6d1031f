package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/assay/assay/internal/stage"
	"github.com/assay/assay/runner/internal/container"
	"github.com/assay/assay/runner/internal/network"
	"github.com/assay/assay/runner/internal/sandbox/view"
)

// AuthorityFile has, in a cell, the certificate of the run's authority.
const AuthorityFile = container.Home + "/authority.pem"

const (
	resolverFile = "/etc/resolv.conf"
	// hostsFile would take a name past assay, as one does that blocks telemetry. Podman copies the machine's into a container.
	hostsFile = "/etc/hosts"
)

// trustStores are where systems keep their certificate authorities. No real host is in reach, so the run's takes the place of them all.
var trustStores = []string{"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"}

// networkFiles returns, by their real paths, the files that lead a program to the cell's network. A file that
// the system lacks is left out: without a resolv.conf, programs ask 127.0.0.1 anyway.
func networkFiles(authority *network.Authority) map[string][]byte {
	files := map[string][]byte{AuthorityFile: authority.PEM()}
	replace := func(path string, content []byte) {
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			files[view.RealPath(path)] = content
		}
	}
	replace(resolverFile, []byte("nameserver "+network.Resolver+"\nsearch .\n"))
	own, _ := os.Hostname() // The name server knows it too.
	replace(hostsFile, []byte("127.0.0.1 localhost "+own+"\n::1 localhost ip6-localhost ip6-loopback\n"))
	for _, store := range trustStores {
		replace(store, files[AuthorityFile])
	}
	return files
}

// networkMounts hands bubblewrap each file in a pipe, so that the host never has one.
func (s *Sandbox) networkMounts(cell *Cell) (args []string, err error) {
	if s.authority == nil {
		return nil, nil
	}
	files := networkFiles(s.authority)
	for _, path := range slices.Sorted(maps.Keys(files)) {
		if s.grafts.replaces(path) {
			continue
		}
		read, write, err := os.Pipe()
		if err != nil {
			return nil, err
		}
		args = append(args, "--dir", filepath.Dir(inside(path)), "--perms", "0644", "--ro-bind-data", strconv.Itoa(firstInherited+len(cell.inherited)), inside(path))
		cell.inherited = append(cell.inherited, read)
		_, err = write.Write(files[path])
		if err = errors.Join(err, write.Close()); err != nil {
			return nil, err
		}
	}
	return args, nil
}

// writeNetworkFiles runs as root in a new container. It writes in place, since an engine may have mounted a file.
func writeNetworkFiles(authority *network.Authority) error {
	for path, content := range networkFiles(authority) {
		// Where the engine keeps a file read-only, the checks of the network find that out with their controls.
		if err := cmp.Or(os.WriteFile(path, content, 0o644), os.Chmod(path, 0o644)); err != nil && path == AuthorityFile {
			return fmt.Errorf("writing the run's certificate authority: %w", err)
		}
	}
	return nil
}

// OpenNetwork starts the cell's network for one check.
func (in Inside) OpenNetwork(s *stage.Stage) (stage.Network, error) {
	switch {
	case in.Mode == None:
		return nil, errors.New("with no sandbox, assay cannot see what goes to the network")
	case in.Authority == nil:
		return nil, errors.New("assay cannot see what goes to the network under a bubblewrap that is setuid, or older than 0.5")
	}
	n, err := network.Start(network.Config{Log: s.Log, Authority: in.Authority, Sought: s.Sought, DNS: network.Resolver + ":53"})
	if err != nil {
		return nil, err
	}
	return n, nil
}
