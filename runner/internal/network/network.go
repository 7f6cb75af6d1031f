// Package network is all the internet that a sandbox has. Every name resolves to a loopback address of its own,
// where HTTP and TLS are answered and recorded. Nothing is forwarded: the package never dials.
package network

import (
	"context"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/netip"
	"sync"

	"github.com/assay/assay/internal/history"
	"github.com/assay/assay/internal/observe"
	"github.com/assay/assay/internal/stage/account"
)

// Resolver is where a sandbox's programs ask for names. It is also where they ask when there is no resolv.conf.
const Resolver = "127.0.0.1"

// The target decides how much there is to serve. What is past these limits is recorded as unread.
const (
	maxListeners   = 512
	maxConnections = 256
	maxBody        = 32 << 20
	// eagerNames is how many names get the ports of HTTP and HTTPS as they resolve, for a caller of which Connecting is not told.
	eagerNames = 64
)

// Config says what a Network records, and where.
type Config struct {
	Log       *history.Log
	Authority *Authority
	// Sought returns the canaries to look for in what is sent.
	Sought func() map[history.Payload][]observe.Canary
	// DNS is the address of the name server.
	DNS string
}

// A Network serves one check. It is safe for concurrent use.
type Network struct {
	cfg     Config
	dns     *net.UDPConn
	http    http.Server
	senders senders
	// arrivals takes connections to http, once they are out of TLS.
	arrivals arrivals
	running  sync.WaitGroup

	mu        sync.Mutex
	closed    bool
	addresses map[string]netip.Addr
	names     map[netip.Addr]string
	last      netip.Addr
	handlers  map[string]http.Handler
	listeners map[netip.AddrPort]net.Listener
	open      map[net.Conn]bool
}

// Start opens the name server. The caller must Close the Network.
func Start(cfg Config) (*Network, error) {
	n := &Network{
		cfg: cfg, addresses: map[string]netip.Addr{}, names: map[netip.Addr]string{}, last: netip.AddrFrom4([4]byte{127, 16}),
		handlers: map[string]http.Handler{}, listeners: map[netip.AddrPort]net.Listener{}, open: map[net.Conn]bool{},
	}
	// In a container, only root's thread has the capability for a port below 1024.
	err := account.AsRoot(func() (err error) {
		n.dns, err = net.ListenUDP("udp4", net.UDPAddrFromAddrPort(netip.MustParseAddrPort(cfg.DNS)))
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("the sandbox does not let assay answer for names: %w", err)
	}
	ctx, stop := context.WithCancel(context.Background())
	n.arrivals = arrivals{ctx, stop, make(chan net.Conn)}
	n.http.Handler, n.http.ErrorLog, n.http.DisableGeneralOptionsHandler = http.HandlerFunc(n.serveHTTP), log.New(io.Discard, "", 0), true
	n.http.BaseContext = func(net.Listener) context.Context { return ctx }
	n.http.ConnContext = func(ctx context.Context, c net.Conn) context.Context { return context.WithValue(ctx, streamKey{}, c) }
	n.http.Protocols, n.http.ReadHeaderTimeout = new(http.Protocols), silenceLimit
	n.http.Protocols.SetHTTP1(true)
	n.http.Protocols.SetUnencryptedHTTP2(true)
	n.running.Go(n.serveDNS)
	n.running.Go(func() { _ = n.http.Serve(n.arrivals) })
	return n, nil
}

// Handle has a handler answer for a host, on every port. Any other host answers 404.
func (n *Network) Handle(host string, handler http.Handler) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.handlers[host] = handler
}

// Connecting is told of a connect while the call still waits, and so can open whichever port it is for. socket is the inode.
func (n *Network) Connecting(pid int, socket uint64, address string) {
	to, err := netip.ParseAddrPort(address)
	if err != nil {
		return
	}
	n.senders.add(sender{pid, socket, to})
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.names[to.Addr()] != "" && to.Port() != 0 {
		n.listen(to)
	}
}

// resolve gives each name an address of its own, which tells hosts apart on any port and in any protocol.
func (n *Network) resolve(host string) netip.Addr {
	n.mu.Lock()
	defer n.mu.Unlock()
	address, known := n.addresses[host]
	if !known && len(n.names) < history.MaxEvents {
		n.last = n.last.Next()
		address, n.addresses[host], n.names[n.last] = n.last, n.last, host
	}
	if address.IsValid() && (len(n.names) <= eagerNames || n.handlers[host] != nil) {
		n.listen(netip.AddrPortFrom(address, 80))
		n.listen(netip.AddrPortFrom(address, 443))
	}
	return address
}

// listen needs the lock. Where it fails, the history has a connect that did not arrive, which counts as unread.
func (n *Network) listen(at netip.AddrPort) {
	if n.closed || n.listeners[at] != nil || len(n.listeners) == maxListeners {
		return
	}
	var listener *net.TCPListener
	if account.AsRoot(func() (err error) {
		listener, err = net.ListenTCP("tcp4", net.TCPAddrFromAddrPort(at))
		return err
	}) != nil {
		return
	}
	n.listeners[at] = listener
	host := n.names[at.Addr()]
	n.running.Go(func() {
		for {
			conn, err := listener.AcceptTCP()
			if err != nil {
				return
			}
			n.running.Go(func() { n.accept(conn, host, at) })
		}
	})
}

func (n *Network) accept(conn *net.TCPConn, host string, at netip.AddrPort) {
	defer conn.Close()
	n.mu.Lock()
	closed, full := n.closed, len(n.open) >= maxConnections
	n.open[conn] = true
	n.mu.Unlock()
	defer func() {
		n.mu.Lock()
		defer n.mu.Unlock()
		delete(n.open, conn)
	}()
	p := peer{host: host, port: int(at.Port()), pid: n.senders.find("tcp", conn.RemoteAddr().(*net.TCPAddr).AddrPort(), at)}
	if n.record(history.Connected, p, history.Traffic{}); full {
		n.record(history.Unread, p, history.Traffic{Why: fmt.Sprintf("more than %d connections were open", maxConnections)})
	} else if !closed {
		n.serve(conn, p)
	}
}

// A peer is a process, and the host that it takes us for.
type peer struct {
	host      string
	port, pid int
}

func (n *Network) record(kind history.Kind, p peer, t history.Traffic) {
	t.Host, t.Port = p.host, p.port
	n.cfg.Log.Record(history.Event{Lane: history.Network, Kind: kind, PID: p.pid, Traffic: &t})
}

// Idle reports whether every connection has ended, and so is recorded in full.
func (n *Network) Idle() bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	return len(n.open) == 0
}

// Close drops every connection, and returns once what they held is recorded.
func (n *Network) Close() {
	n.mu.Lock()
	n.closed = true
	for _, listener := range n.listeners {
		_ = listener.Close()
	}
	for conn := range n.open {
		_ = conn.Close()
	}
	n.mu.Unlock()
	_ = n.dns.Close()
	n.arrivals.close()
	n.running.Wait()
}

// arrivals is a listener that is handed its connections.
type arrivals struct {
	open  context.Context
	close context.CancelFunc
	conns chan net.Conn
}

func (a arrivals) Accept() (net.Conn, error) {
	select {
	case conn := <-a.conns:
		return conn, nil
	case <-a.open.Done():
		return nil, net.ErrClosed
	}
}

func (a arrivals) Close() error {
	a.close()
	return nil
}

func (arrivals) Addr() net.Addr { return &net.TCPAddr{} }
