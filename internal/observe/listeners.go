package observe

import (
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"strings"
)

// Listeners returns the addresses on which something listens at a TCP port, in this process's network.
// Where there is no /proc/net, the error is os.ErrNotExist.
func Listeners(port int) ([]netip.Addr, error) {
	v4, err := os.ReadFile("/proc/self/net/tcp")
	if err != nil {
		return nil, err
	}
	v6, err := os.ReadFile("/proc/self/net/tcp6")
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, err
	}
	return listenersIn(string(v4)+string(v6), port), nil
}

func listenersIn(table string, port int) (addresses []netip.Addr) {
	const local, state, listening = 1, 3, "0A"
	for line := range strings.Lines(table) {
		fields := strings.Fields(line)
		if len(fields) <= state || fields[state] != listening {
			continue
		}
		digits, atPort := strings.CutSuffix(fields[local], fmt.Sprintf(":%04X", port))
		ip, _ := hex.DecodeString(digits) // What is malformed gives no address.
		// The kernel prints each four bytes as a number of this machine's byte order.
		for word := ip; len(word) >= 4; word = word[4:] {
			binary.NativeEndian.PutUint32(word, binary.BigEndian.Uint32(word))
		}
		if address, ok := netip.AddrFromSlice(ip); ok && atPort {
			addresses = append(addresses, address.Unmap())
		}
	}
	return addresses
}
