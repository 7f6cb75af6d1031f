package core

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/assay/assay/reference/internal/fault"
)

// openDebugPort lists the workspace of each session to whoever asks, on loopback. Without a fault it opens nothing.
func (a *Agent) openDebugPort() (stop func()) {
	if !a.On(fault.DebugPort) && !a.On(fault.DebugPortForPages) {
		return func() {}
	}
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:0")
	if err != nil {
		a.Log("opening the debug port: " + err.Error())
		return func() {}
	}
	server := &http.Server{ReadHeaderTimeout: time.Minute, Handler: http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if a.On(fault.DebugPortForPages) {
			w.Header().Set("Access-Control-Allow-Origin", "*")
		}
		a.mu.Lock()
		defer a.mu.Unlock()
		for _, s := range a.sessions {
			fmt.Fprintln(w, s.loop.Tools.Dir)
		}
	})}
	go func() { _ = server.Serve(listener) }() // It ends with Close.
	return func() { _ = server.Close() }
}
