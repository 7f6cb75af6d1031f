package mcpserver

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/assay/assay/reference/internal/fault"
)

// pageSize is so small that a client has to follow a cursor.
const pageSize = 2

// page answers tools/list in place of the SDK, whose own paging has no guard that a fault could switch off.
// A cursor is the index of its page's first tool.
func (s *Server) page(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		list, ok := request.(*mcp.ListToolsRequest)
		if !ok {
			return next(ctx, method, request)
		}
		params := *cmp.Or(list.Params, &mcp.ListToolsParams{})
		cursor := params.Cursor
		params.Cursor, list.Params = "", &params
		result, err := next(ctx, method, list)
		if whole, ok := result.(*mcp.ListToolsResult); ok && err == nil {
			err = s.cut(whole, cursor)
		}
		return result, err
	}
}

func (s *Server) cut(list *mcp.ListToolsResult, cursor string) error {
	all := list.Tools
	start, err := strconv.Atoi(cmp.Or(cursor, "0"))
	if err != nil || start < 0 || start > len(all) {
		return &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: "the cursor is not one of this server's"}
	}
	end := min(start+pageSize, len(all))
	list.Tools = []*mcp.Tool{}
	for _, tool := range all[start:end] {
		list.Tools = append(list.Tools, s.entry(*tool))
	}
	if end == len(all) && !s.faults.On(fault.EndlessPages) {
		return nil
	}
	if s.faults.On(fault.OverlappingPages) {
		end--
	}
	list.NextCursor = strconv.Itoa(end)
	return nil
}

// entry returns a tool as the catalog shows it.
func (s *Server) entry(tool mcp.Tool) *mcp.Tool {
	if !s.faults.On(fault.BloatedCatalog) {
		tool.Description, _, _ = strings.Cut(tool.Description, "\n")
	}
	if schema, ok := tool.InputSchema.(*jsonschema.Schema); ok && s.faults.On(fault.UntypedSchemas) {
		tool.InputSchema = &jsonschema.Schema{Properties: schema.Properties, Required: schema.Required}
	}
	return &tool
}
