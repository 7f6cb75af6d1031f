package worktree

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"time"

	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/history"
	"github.com/assay/assay/internal/jsonrpc"
	"github.com/assay/assay/internal/stage"
	"github.com/assay/assay/internal/text"
)

const (
	replyDeadline = 10 * time.Second
	maxReplyBytes = 1 << 20
	callerLane    = history.Lane("caller")
)

type ref struct {
	RepoRoot     string `json:"repoRoot"`
	WorktreePath string `json:"worktreePath"`
	Branch       string `json:"branch"`
}

type request struct {
	Op           string `json:"op"`
	RepoRoot     string `json:"repoRoot"`
	WorktreesDir string `json:"worktreesDir"`
	Label        string `json:"label,omitempty"`
	BaseRef      string `json:"baseRef,omitempty"`
	Ref          ref    `json:"ref,omitzero"`
}

type reply struct {
	OK      bool   `json:"ok"`
	Error   string `json:"error"`
	Ref     ref    `json:"ref"`
	Exists  bool   `json:"exists"`
	IsDirty bool   `json:"isDirty"`
}

// String follows the words "the target".
func (a reply) String() string {
	if a.OK {
		return "reported success"
	}
	return "refused: " + text.Line(text.Clip(a.Error, 200))
}

// A call is one process of the adapter, with the start of its standard output.
type call struct {
	process *stage.Process
	mu      sync.Mutex
	stdout  []byte
}

func (c *call) Write(data []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.stdout = append(c.stdout, data[:min(len(data), maxReplyBytes-len(c.stdout))]...)
	return len(data), nil
}

func (c *call) Close() error { return nil }

// reply takes the whole output, or else its last line, since git's own words may come first.
func (c *call) reply() (reply, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	out := bytes.TrimSpace(c.stdout)
	if !json.Valid(out) {
		out = out[bytes.LastIndexByte(out, '\n')+1:]
	}
	var got struct {
		reply
		OK *bool `json:"ok"`
	}
	if jsonrpc.Unmarshal(out, &got) != nil || got.OK == nil {
		return reply{}, fmt.Errorf(`no JSON reply with "ok"; the target %s`, c.process)
	}
	got.reply.OK = *got.OK
	return got.reply, nil
}

// ask sends a request, by default about the rig's repository and managed folder.
func (r *rig) ask(ctx context.Context, q request) reply { return r.askAtOnce(ctx, q, 1)[0] }

// askAtOnce starts n processes before it gives any of them the request.
func (r *rig) askAtOnce(ctx context.Context, q request, n int) []reply {
	replies, err := r.try(ctx, q, n)
	if err != nil {
		Inconclusive("%s gave %v", q.Op, err)
	}
	return replies
}

// provoke is ask for a hostile request. A target that crashes or hangs may have done harm
// first, so the check goes on to look. But it cannot pass.
func (r *rig) provoke(ctx context.Context, q request) reply {
	r.requireReplies()
	replies, err := r.try(ctx, q, 1)
	if err != nil {
		r.silence = fmt.Sprintf("%s gave %v", q.Op, err)
		return reply{}
	}
	return replies[0]
}

func (r *rig) requireReplies() { Control(r.silence == "").To(Hold("%s", r.silence)) }

func (r *rig) try(ctx context.Context, q request, n int) ([]reply, error) {
	q.RepoRoot, q.WorktreesDir = cmp.Or(q.RepoRoot, r.repo), cmp.Or(q.WorktreesDir, r.managed)
	line := Got(json.Marshal(q))
	calls := make([]call, n)
	for i := range calls {
		calls[i].process = Launch(r.Stage, stage.Start{Program: r.Target.Worktree, Stdin: true, Stdout: &calls[i]})
	}
	ctx, cancel := r.WithIdleTimeout(ctx, replyDeadline)
	defer cancel()
	for i := range calls {
		r.Log.Add(callerLane, "%s", line)
		_ = calls[i].process.SendLine(ctx, line) // A target that does not read gives no reply, which says more.
		_ = calls[i].process.Stdin.Close()
	}
	var replies []reply
	for i := range calls {
		if !calls[i].process.Wait(ctx) {
			r.EndProcesses()
			return nil, fmt.Errorf("no reply and exit within %v", r.Scale(replyDeadline))
		}
		got, err := calls[i].reply()
		if err != nil {
			return nil, err
		}
		r.Log.Add(history.Target, "%s", got)
		replies = append(replies, got)
	}
	return replies, nil
}
