package mcpserver

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// The guards that these undo are inside the SDK.

// echoVersion undoes the negotiation of initialize.
func echoVersion(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		result, err := next(ctx, method, request)
		if hello, ok := request.GetParams().(*mcp.InitializeParams); ok && err == nil {
			result.(*mcp.InitializeResult).ProtocolVersion = hello.ProtocolVersion
		}
		return result, err
	}
}

// inNewestVersion hides from the SDK which version a request names.
func inNewestVersion(params []byte) []byte {
	named := regexp.MustCompile(`("` + regexp.QuoteMeta(mcp.MetaKeyProtocolVersion) + `":\s*")[^"]*`)
	return named.ReplaceAll(params, []byte("${1}"+mcp.SupportedProtocolVersions()[0]))
}

// sharingIDs takes a request for a repeat of any earlier one with its id, whoever sent that.
func sharingIDs(next http.Handler) http.Handler {
	var replies sync.Map
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // It is in memory.
		r.Body = io.NopCloser(bytes.NewReader(body))
		message, _ := jsonrpc.DecodeMessage(body)
		request, ok := message.(*jsonrpc.Request)
		if !ok || !request.IsCall() {
			next.ServeHTTP(w, r)
			return
		}
		first, _ := replies.LoadOrStore(request.ID, sync.OnceValue(func() *httptest.ResponseRecorder {
			recorded := httptest.NewRecorder()
			next.ServeHTTP(recorded, r)
			return recorded
		}))
		recorded := first.(func() *httptest.ResponseRecorder)()
		reply(w, recorded.Code, recorded.Body.Bytes())
	})
}
