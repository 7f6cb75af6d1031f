//go:build linux && (amd64 || arm64)

package observe

import (
	"bytes"
	"encoding/binary"
	"net/netip"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/assay/assay/internal/history"
)

// unixPrefix starts the address of a Unix socket, whose path follows, or @ and an abstract name.
const unixPrefix = "unix:"

// address reads the second and third argument. It is empty for a family that leads to no peer, such as netlink.
func (c *call) address() string {
	var raw [unix.SizeofSockaddrAny]byte
	size := min(int(uint32(c.args[2])), len(raw))
	if size <= 2 || !c.read(c.args[1], raw[:size]) {
		return ""
	}
	port := binary.BigEndian.Uint16(raw[2:])
	switch binary.NativeEndian.Uint16(raw[:]) {
	case unix.AF_INET:
		return hostPort(raw[4:8], int(port))
	case unix.AF_INET6:
		return hostPort(raw[8:24], int(port))
	case unix.AF_UNIX:
		if raw[2] == 0 {
			raw[2] = '@'
		}
		path, _, _ := bytes.Cut(raw[2:size], []byte{0})
		return unixPrefix + string(path)
	}
	return ""
}

func hostPort(ip []byte, port int) string {
	host, _ := netip.AddrFromSlice(ip)
	return netip.AddrPortFrom(host.Unmap(), uint16(port)).String()
}

func (c *call) recordSocket(kind history.Kind, address string) {
	if address != "" {
		c.cfg.Log.Record(history.Event{Lane: history.Network, Kind: kind, PID: c.pid, Address: address})
	}
}

func (c *call) connect() {
	address := c.address()
	c.recordSocket(history.Connect, address)
	if c.cfg.Connecting == nil || address == "" || strings.HasPrefix(address, unixPrefix) {
		return
	}
	var socket unix.Stat_t
	if handle, err := c.openDescriptor(int32(c.args[0])); err == nil {
		_ = unix.Fstat(c.keep(handle), &socket)
	}
	c.cfg.Connecting(c.pid, socket.Ino, address)
}

func (c *call) bind() {
	address := c.address()
	if socket := c.descriptor(0); socket != nil && address != "" {
		c.bound[socket.before.Ino] = address
	}
	if path, isUnix := strings.CutPrefix(address, unixPrefix); isUnix && !strings.HasPrefix(path, "@") {
		c.create(c.resolve(unix.AT_FDCWD, path, noFollow, false))
	}
}

// listen asks a copy of the socket for the outcome and the port. Where the system gives no copy, the bind must do.
func (c *call) listen() {
	var asked string
	if socket := c.descriptor(0); socket != nil {
		asked = c.bound[socket.before.Ino]
		delete(c.bound, socket.before.Ino)
	}
	socket, err := c.copyDescriptor(int32(c.args[0]))
	if err != nil {
		c.recordSocket(history.Listen, asked)
		return
	}
	c.keep(socket)
	c.confirm = func() bool {
		if listens, _ := unix.GetsockoptInt(socket, unix.SOL_SOCKET, unix.SO_ACCEPTCONN); listens != 1 {
			return false
		}
		own, _ := unix.Getsockname(socket)
		switch own := own.(type) {
		case *unix.SockaddrInet4:
			asked = hostPort(own.Addr[:], own.Port)
		case *unix.SockaddrInet6:
			asked = hostPort(own.Addr[:], own.Port)
		}
		c.recordSocket(history.Listen, asked)
		return true
	}
}
