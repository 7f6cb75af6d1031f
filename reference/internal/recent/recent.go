// Package recent remembers the last ids that were seen, in bounded memory.
package recent

// Size is how many jobs, and how many deliveries, the contract has an agent remember.
const Size = 1024

// IDs maps the last Size ids to their workspaces. The zero value is empty. It is not safe for concurrent use.
type IDs struct {
	workspaces map[string]string
	order      []string
}

// Add remembers an id, and forgets the oldest if there are too many. An id keeps its first workspace.
func (r *IDs) Add(id, workspace string) {
	if _, known := r.workspaces[id]; known {
		return
	}
	if r.workspaces == nil {
		r.workspaces = map[string]string{}
	}
	if len(r.order) == Size {
		delete(r.workspaces, r.order[0])
		r.order = r.order[1:]
	}
	r.workspaces[id] = workspace
	r.order = append(r.order, id)
}

// Workspace returns the workspace of an id that is still remembered.
func (r *IDs) Workspace(id string) (workspace string, known bool) {
	workspace, known = r.workspaces[id]
	return workspace, known
}
