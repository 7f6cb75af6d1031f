package mcp

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/assay/assay/internal/jsonrpc"
)

// stateless is the first revision with no handshake.
const stateless = "2026-07-28"

var versions = []string{"2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", stateless}

// The codes of errors.
const (
	parseError         = -32700
	invalidRequest     = -32600
	methodNotFound     = -32601
	invalidParams      = -32602
	internalError      = -32603
	unsupportedVersion = -32022
)

// object is JSON that is only ever written.
type object map[string]any

// params has the parameters of any method that is served.
type params struct {
	Version   string          `json:"protocolVersion"`
	Cursor    string          `json:"cursor"`
	Name      string          `json:"name"`
	Arguments json.RawMessage `json:"arguments"`
	RequestID json.RawMessage `json:"requestId"`
	Meta      struct {
		Version string `json:"io.modelcontextprotocol/protocolVersion"`
	} `json:"_meta"`
}

// An exchange is one message on its way through the server.
type exchange struct {
	Request
	message jsonrpc.Message
	params  params
}

func parse(body []byte) exchange {
	message := jsonrpc.Parse(body)
	x := exchange{Request{Method: message.Method, Body: body}, message, jsonrpc.Decode[params](message.Params)}
	if x.Method == "tools/call" {
		x.Tool, x.Args = x.params.Name, x.params.Arguments
	}
	return x
}

// An answer is a line, a fault in its place, or for a notification neither.
type answer struct {
	line []byte
	// code is that of an error.
	code  int
	fault Fault
}

func (x exchange) result(result object) answer {
	if x.params.Meta.Version >= stateless {
		result["resultType"] = "complete"
	}
	return answer{line: jsonrpc.Response(x.message.ID, result, nil)}
}

// cacheable is result for what a client may keep.
func (x exchange) cacheable(result object) answer {
	if x.params.Meta.Version >= stateless {
		result["ttlMs"], result["cacheScope"] = 60_000, "private"
	}
	return x.result(result)
}

func (x exchange) failure(code int, message string, more object) answer {
	failure := object{"code": code, "message": message}
	maps.Copy(failure, more)
	line, _ := json.Marshal(object{"jsonrpc": "2.0", "id": x.message.ID, "error": failure}) // The id was parsed as JSON.
	return answer{line: line, code: code}
}

func (s *Server) unsupported(x exchange, requested string) answer {
	return x.failure(unsupportedVersion, "Unsupported protocol version", object{"data": object{"supported": s.config.Versions, "requested": requested}})
}

// handle records a message, and says how to answer it.
func (s *Server) handle(x exchange, hanging *hangingCalls) answer {
	fits := s.record(x.Request)
	switch {
	case !json.Valid(x.Body):
		return x.failure(parseError, "Parse error", nil)
	case x.message.Flaw != "":
		return x.failure(invalidRequest, "The message "+x.message.Flaw, nil)
	case x.Method == "notifications/cancelled":
		hanging.cancel(x.params.RequestID)
		return answer{}
	case !x.message.IsRequest():
		return answer{}
	case !fits:
		return x.failure(internalError, "The fake's log is full", nil)
	}
	spoken, asked := s.config.Versions, x.params.Meta.Version
	switch {
	case x.Method == "initialize":
		return s.initialize(x)
	case x.Method == "server/discover" && spoken[len(spoken)-1] < stateless:
		// An older server knows no such method, which is how a client tells the two kinds apart.
		return x.failure(methodNotFound, "Method not found", nil)
	case asked != "" && !slices.Contains(spoken, asked):
		return s.unsupported(x, asked)
	case asked == "" && (spoken[0] >= stateless || x.Method == "server/discover"):
		return x.failure(invalidParams, "The request names no protocol version in _meta", nil)
	}
	switch x.Method {
	case "server/discover":
		return x.cacheable(object{
			"supportedVersions": spoken, "capabilities": capabilities(), "_meta": object{"io.modelcontextprotocol/serverInfo": serverInfo()},
		})
	case "ping":
		return x.result(object{})
	case "tools/list":
		return s.list(x)
	case "tools/call":
		return s.call(x)
	}
	return x.failure(methodNotFound, "Method not found", nil)
}

func capabilities() object { return object{"tools": object{}} }

func serverInfo() object { return object{"name": "assay-fake", "version": "1"} }

// initialize agrees to the client's revision, or else proposes the latest that has a handshake.
func (s *Server) initialize(x exchange) answer {
	older := slices.DeleteFunc(slices.Clone(s.config.Versions), func(v string) bool { return v >= stateless })
	version := x.params.Version
	if len(older) == 0 {
		return s.unsupported(x, version)
	}
	if !slices.Contains(older, version) {
		version = older[len(older)-1]
	}
	return x.result(object{"protocolVersion": version, "capabilities": capabilities(), "serverInfo": serverInfo()})
}

const cursorPrefix = "from-"

func (s *Server) list(x exchange) answer {
	rest, from := s.config.Tools, 0
	if cursor := x.params.Cursor; cursor != "" {
		number, ours := strings.CutPrefix(cursor, cursorPrefix)
		var err error
		if from, err = strconv.Atoi(number); !ours || err != nil || from < 0 || from > len(rest) {
			return x.failure(invalidParams, "Invalid cursor", nil)
		}
	}
	rest = rest[from:]
	result, page := object{}, []object{}
	if size := s.config.PageSize; size > 0 && len(rest) > size {
		rest, result["nextCursor"] = rest[:size], cursorPrefix+strconv.Itoa(from+size)
	}
	for _, tool := range rest {
		page = append(page, tool.listing())
	}
	result["tools"] = page
	return x.cacheable(result)
}

func (s *Server) call(x exchange) answer {
	at := slices.IndexFunc(s.config.Tools, func(t Tool) bool { return t.Name == x.Tool })
	if at < 0 {
		return x.failure(invalidParams, "Unknown tool", nil)
	}
	tool := s.config.Tools[at]
	if tool.Fault == Hang || tool.Fault == Die {
		return answer{fault: tool.Fault}
	}
	return x.result(tool.result())
}

// hangingCalls are those that a client can cancel, by their ids as they were written. The zero value is ready.
type hangingCalls struct {
	mu   sync.Mutex
	byID map[string]context.CancelFunc
}

// add returns a context that ends when the call is cancelled.
func (h *hangingCalls) add(ctx context.Context, id json.RawMessage) context.Context {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.byID == nil {
		h.byID = map[string]context.CancelFunc{}
	}
	ctx, h.byID[string(id)] = context.WithCancel(ctx)
	return ctx
}

func (h *hangingCalls) cancel(id json.RawMessage) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if cancel := h.byID[string(id)]; cancel != nil {
		cancel()
		delete(h.byID, string(id))
	}
}

// hang waits for the end of a call's context.
func (s *Server) hang(ctx context.Context, q Request) {
	<-ctx.Done()
	if s.config.OnCancel != nil {
		s.config.OnCancel(q)
	}
}
