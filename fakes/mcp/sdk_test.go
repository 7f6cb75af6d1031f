package mcp

import (
	"context"
	"io"
	"net/http"
	"os"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	. "github.com/onsi/gomega"
)

func start(t *testing.T, config Config) *Server {
	t.Helper()
	s, err := Start(config)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { _ = s.Close() })
	return s
}

// piped gives a client the other ends of what serve reads and writes.
func piped(t *testing.T, serve func(io.Reader, io.Writer) error) sdk.Transport {
	in, toServer := io.Pipe()
	fromServer, out := io.Pipe()
	done := make(chan struct{})
	go func() {
		defer close(done)
		out.CloseWithError(serve(in, out))
	}()
	t.Cleanup(func() {
		toServer.Close()
		fromServer.Close()
		<-done
	})
	return &sdk.IOTransport{Reader: fromServer, Writer: toServer}
}

var transports = map[string]func(*testing.T, *Server) sdk.Transport{
	"stdio": func(t *testing.T, s *Server) sdk.Transport {
		return piped(t, func(in io.Reader, out io.Writer) error { return s.ServeStdio(t.Context(), in, out) })
	},
	"relay": func(t *testing.T, s *Server) sdk.Transport {
		return piped(t, func(in io.Reader, out io.Writer) error { return Relay(s.Addr(), in, out) })
	},
	"http": func(_ *testing.T, s *Server) sdk.Transport {
		return &sdk.StreamableClientTransport{Endpoint: s.URL(), HTTPClient: &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}}
	},
}

func connect(t *testing.T, transport sdk.Transport) *sdk.ClientSession {
	t.Helper()
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test", Version: "1"}, nil).Connect(t.Context(), transport, nil)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { _ = session.Close() })
	return session
}

// withSDK runs a test with the official client, on each transport and in both eras of the protocol.
func withSDK(t *testing.T, config Config, test func(*testing.T, *WithT, *Server, *sdk.ClientSession)) {
	for name, transport := range transports {
		for _, version := range []string{"2025-06-18", stateless} {
			t.Run(name+"/"+version, func(t *testing.T) {
				config.Versions = []string{version}
				g, s := NewWithT(t), start(t, config)
				session := connect(t, transport(t, s))
				g.Expect(session.InitializeResult().ProtocolVersion).To(Equal(version))
				test(t, g, s, session)
			})
		}
	}
}

func isCall(q Request) bool { return q.Method == "tools/call" }

func TestSDKReadsEveryPage(t *testing.T) {
	config := Config{PageSize: 2, Tools: []Tool{{Name: "a"}, {Name: "b"}, {Name: "c"}, {Name: "d"}}}
	withSDK(t, config, func(t *testing.T, g *WithT, s *Server, session *sdk.ClientSession) {
		var names []string
		for tool, err := range session.Tools(t.Context(), nil) {
			g.Expect(err).NotTo(HaveOccurred())
			names = append(names, tool.Name)
		}
		g.Expect(names).To(Equal([]string{"a", "b", "c", "d"}))
		var lists []Request
		g.Expect(s.Requests()).To(ContainElement(HaveField("Method", "tools/list"), &lists))
		g.Expect(lists).To(HaveLen(2))
	})
}

func TestSDKCallsTools(t *testing.T) {
	config := Config{Tools: []Tool{{Name: "find", Result: "Found."}, {Name: "dump", Result: "Start", Size: 100_000}, {Name: "break", Fault: Fail}}}
	withSDK(t, config, func(t *testing.T, g *WithT, s *Server, session *sdk.ClientSession) {
		call := func(name string) (*sdk.CallToolResult, error) {
			return session.CallTool(t.Context(), &sdk.CallToolParams{Name: name, Arguments: map[string]int{"n": 1}})
		}
		g.Expect(call("find")).To(And(HaveField("IsError", false), HaveField("Content", ConsistOf(HaveField("Text", "Found.")))))
		g.Expect(s.Await(t.Context(), isCall)).To(And(HaveField("Tool", "find"), HaveField("Args", MatchJSON(`{"n": 1}`))))
		g.Expect(call("dump")).To(HaveField("Content", ConsistOf(HaveField("Text", And(HavePrefix("Start\n"), HaveLen(100_000))))))
		g.Expect(call("break")).To(HaveField("IsError", true))
		g.Expect(call("other")).Error().To(MatchError(ContainSubstring("Unknown tool")))
	})
}

func TestSDKCancelsHangingCall(t *testing.T) {
	cancelled := make(chan Request, 1)
	config := Config{Tools: []Tool{{Name: "wait", Fault: Hang}, {Name: "find"}}, OnCancel: func(q Request) { cancelled <- q }}
	withSDK(t, config, func(t *testing.T, g *WithT, s *Server, session *sdk.ClientSession) {
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		ended := make(chan error)
		go func() {
			_, err := session.CallTool(ctx, &sdk.CallToolParams{Name: "wait"})
			ended <- err
		}()
		g.Expect(s.Await(ctx, isCall)).To(HaveField("Tool", "wait"))
		g.Expect(session.CallTool(ctx, &sdk.CallToolParams{Name: "find"})).Error().NotTo(HaveOccurred())
		g.Expect(cancelled).To(BeEmpty())
		stop()
		g.Expect(<-ended).To(MatchError(context.Canceled))
		g.Expect((<-cancelled).Tool).To(Equal("wait"))
	})
}

func TestSDKSeesServerDie(t *testing.T) {
	withSDK(t, Config{Tools: []Tool{{Name: "crash", Fault: Die}}}, func(t *testing.T, g *WithT, s *Server, session *sdk.ClientSession) {
		g.Expect(session.CallTool(t.Context(), &sdk.CallToolParams{Name: "crash"})).Error().To(HaveOccurred())
		g.Expect(s.Requests()).To(ContainElement(HaveField("Tool", "crash")))
	})
}

func TestRelayTellsOfItsProcess(t *testing.T) {
	t.Setenv("RELAY_TEST", "seen")
	relays := make(chan Process, 1)
	connect(t, transports["relay"](t, start(t, Config{OnRelay: func(p Process) { relays <- p }})))
	NewWithT(t).Expect(relays).To(Receive(And(HaveField("PID", os.Getpid()), HaveField("Env", ContainElement("RELAY_TEST=seen")))))
}
