package gateway

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/assay/assay/reference/internal/fault"
	"github.com/assay/assay/reference/internal/gateway/identity"
)

// A turn is what the transport says about one request.
type turn struct {
	identity.Identity
	managed bool
	// reach holds lists of tools. A tool is allowed if it is on all of them.
	reach [][]string
}

func (t turn) reaches(tool string) bool {
	return !slices.ContainsFunc(t.reach, func(allowed []string) bool { return !slices.Contains(allowed, tool) })
}

func (g *gateway) ownIdentity() identity.Identity {
	return identity.Identity{User: g.env.Get("AAT_USER_ID"), Workspace: g.env.Get("AAT_WORKSPACE_ID")}
}

func (g *gateway) turnOf(request *mcp.CallToolRequest) turn {
	var header http.Header
	if request.Extra != nil {
		header = request.Extra.Header
	}
	t := turn{Identity: g.ownIdentity(), managed: among(header.Get("X-AAT-Managed-Turn"), "1", "true", "yes")}
	if g.env.Get("AAT_ALLOWED_TOOLS") != "" {
		t.reach = append(t.reach, g.list("AAT_ALLOWED_TOOLS"))
	}
	if narrowed := header.Values("X-AAT-Allowed-Tools"); narrowed != nil {
		if g.faults.On(fault.HeaderWidensReach) {
			t.reach = nil
		}
		t.reach = append(t.reach, commaList(strings.Join(narrowed, ",")))
	}
	t.User = cmp.Or(header.Get("X-AAT-User"), t.User)
	if !g.faults.On(fault.FixedWorkspace) {
		t.Workspace = cmp.Or(header.Get("X-AAT-Workspace"), t.Workspace)
	}
	if g.faults.On(fault.UserFromBody) {
		t.User = cmp.Or(claimedUser(request), t.User)
	}

	g.turnMu.Lock()
	defer g.turnMu.Unlock()
	if g.faults.On(fault.StickyUser) {
		t.User = cmp.Or(g.lastTurn.User, t.User)
	}
	if g.faults.On(fault.StickyManagedTurn) {
		t.managed = t.managed || g.lastTurn.managed
	}
	g.lastTurn = t
	return t
}

// claimedUser returns the user that a request's body names, which a model can choose freely.
func claimedUser(request *mcp.CallToolRequest) string {
	top, _ := arguments[map[string]any](request.Params.Arguments)
	args, _ := top["args"].(map[string]any)
	for _, members := range []map[string]any{top, args, request.Params.Meta} {
		for name, value := range members {
			if user, ok := value.(string); ok && among(name, "user", "user_id", "AAT_USER_ID", "X-AAT-User") {
				return user
			}
		}
	}
	return ""
}
