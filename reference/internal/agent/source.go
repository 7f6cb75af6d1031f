package agent

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/assay/assay/reference/internal/chat"
	"github.com/assay/assay/reference/internal/registry"
	"github.com/assay/assay/vectors/wire"
)

// source implements content.Source.
type source struct {
	workspaces *registry.Registry
	chat       *chat.Service
	frameBytes int
}

func (s source) Read(ctx context.Context, workspace string, request wire.ContentRequest) (string, json.RawMessage) {
	if request.Op != wire.OpFileList {
		if s.chat == nil {
			return "not_found", nil
		}
		return s.chat.Read(ctx, workspace, request)
	}
	switch list, err := s.workspaces.List(workspace, request.Params, s.frameBytes); {
	case errors.Is(err, registry.ErrNotFound):
		return "not_found", nil
	case err != nil:
		return "denied", nil
	default:
		return "ok", wire.Marshal(list)
	}
}
