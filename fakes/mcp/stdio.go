package mcp

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"sync"

	"github.com/assay/assay/internal/jsonrpc"
)

// ErrDied is the end of a server on stdio whose tool has the fault [Die].
var ErrDied = errors.New("a tool with the fault die was called")

// ServeStdio serves one client until its input ends, or with [Config.IgnoreEOF] until ctx does.
// It cannot interrupt a read: to end it sooner, close the input.
func (s *Server) ServeStdio(ctx context.Context, in io.Reader, out io.Writer) error {
	if err := s.serveLines(ctx, in, out); err != nil {
		return err
	}
	if s.config.IgnoreEOF {
		<-ctx.Done()
	}
	return nil
}

func (s *Server) serveLines(ctx context.Context, in io.Reader, out io.Writer) error {
	var hanging hangingCalls
	var waits sync.WaitGroup
	ctx, leave := context.WithCancel(ctx)
	defer waits.Wait()
	defer leave()
	lines := bufio.NewScanner(in)
	lines.Buffer(nil, jsonrpc.MaxLine)
	for lines.Scan() {
		if len(bytes.TrimSpace(lines.Bytes())) == 0 {
			continue
		}
		x := parse(bytes.Clone(lines.Bytes()))
		switch a := s.handle(x, &hanging); {
		case a.fault == Die:
			return ErrDied
		case a.fault == Hang:
			call := hanging.add(ctx, x.message.ID)
			waits.Go(func() { s.hang(call, x.Request) })
		case a.line != nil:
			// A client that has stopped reading may still have sent calls, and those must be seen.
			_, _ = out.Write(append(a.line, '\n'))
		}
	}
	if err := lines.Err(); err != nil {
		return fmt.Errorf("reading a line of at most %d bytes: %w", jsonrpc.MaxLine, err)
	}
	return nil
}

const relayPath = "/relay"

// A Process is one that a client has started as its server, and that runs [Relay].
type Process struct {
	PID int      `json:"pid"`
	Env []string `json:"env"`
}

// Relay is the whole work of a process that a client starts as its stdio server: it joins its input and output to
// the [Server] at addr, where the test can see them. It returns when that server is done, and the process should exit.
func Relay(addr string, in io.Reader, out io.Writer) error {
	hello, _ := json.Marshal(Process{os.Getpid(), os.Environ()}) // Strings always can be.
	request, err := http.NewRequest(http.MethodPost, "http://"+addr+relayPath, bytes.NewReader(hello))
	if err != nil {
		return err
	}
	conn, err := net.Dial("tcp", addr)
	if err != nil {
		return fmt.Errorf("reaching the fake MCP server: %w", err)
	}
	defer conn.Close()
	if err := request.Write(conn); err != nil {
		return fmt.Errorf("greeting the fake MCP server: %w", err)
	}
	// The first byte says that the server has taken the connection over from HTTP.
	if _, err := io.ReadFull(conn, make([]byte, 1)); err != nil {
		return fmt.Errorf("greeting the fake MCP server: %w", err)
	}
	// A read cannot be interrupted, so this goroutine ends only with the input.
	go func() {
		_, _ = io.Copy(conn, in)
		_ = conn.(*net.TCPConn).CloseWrite()
	}()
	_, err = io.Copy(out, conn)
	return err
}

func (s *Server) serveRelay(ctx context.Context, w http.ResponseWriter, process Process) {
	conn, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	if s.config.OnRelay != nil {
		s.config.OnRelay(process)
	}
	if _, err := conn.Write([]byte{'\n'}); err == nil {
		_ = s.ServeStdio(ctx, conn, conn) // However it ends, the relay sees the connection close.
	}
}
