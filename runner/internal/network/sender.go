package network

import (
	"fmt"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// recentSenders is more than the connects that can be under way at once.
const recentSenders = 1024

// A sender is a process that has connected a socket, known by its inode, to an address.
type sender struct {
	pid    int
	socket uint64
	to     netip.AddrPort
}

// senders are the latest connects.
type senders struct {
	mu     sync.Mutex
	recent []sender
}

func (s *senders) add(one sender) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.recent = append(s.recent[max(0, len(s.recent)+1-recentSenders):], one)
}

// find returns the process at the other end, or 0. protocol is tcp or udp. For a socket that is
// closed already, it is the last process to have connected there.
func (s *senders) find(protocol string, from, to netip.AddrPort) int {
	socket := inodeOf(protocol, from.Port(), to.Port())
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, one := range slices.Backward(s.recent) {
		if one.to == to && (one.socket == socket || one.socket == 0 || socket == 0) {
			return one.pid
		}
	}
	return 0
}

// inodeOf looks a socket up in the kernel's tables, by its own port and that of its peer, if it has one.
func inodeOf(protocol string, own, peer uint16) uint64 {
	const ownField, peerField, inodeField = 1, 2, 9
	ownEnd, peerEnd := fmt.Sprintf(":%04X", own), fmt.Sprintf(":%04X", peer)
	for _, table := range []string{protocol, protocol + "6"} {
		data, _ := os.ReadFile("/proc/net/" + table) // Without it, the order of the connects must do.
		for line := range strings.Lines(string(data)) {
			if !strings.Contains(line, ownEnd) {
				continue
			}
			fields := strings.Fields(line)
			if len(fields) <= inodeField || !strings.HasSuffix(fields[ownField], ownEnd) {
				continue
			}
			if strings.HasSuffix(fields[peerField], peerEnd) || strings.HasSuffix(fields[peerField], ":0000") {
				inode, _ := strconv.ParseUint(fields[inodeField], 10, 64)
				return inode
			}
		}
	}
	return 0
}
