// Package registry knows the agent's workspaces: the folders that were configured, and the
// repositories that it may clone. All reading of a workspace goes through it.
package registry

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"

	"github.com/assay/assay/reference/internal/fault"
	"github.com/assay/assay/reference/internal/setting"
	"github.com/assay/assay/reference/internal/workspace"
	"github.com/assay/assay/vectors/wire"
)

// A Registry is safe for concurrent use.
type Registry struct {
	faults       fault.Set
	folders      map[string]string
	cloning      bool
	allowed      allowList
	cache        string // empty if there is no home folder to put it in
	baseURL      string
	tokenFile    string
	maxBytes     int64
	onSecret     func(string)
	materializer *workspace.Materializer
}

// New reads the settings. onSecret is told each git token before it is used.
func New(env setting.Env, onSecret, log func(string)) (*Registry, error) {
	r := &Registry{
		faults:       env.Faults,
		cloning:      env.Switch("LOCAL_AGENT_JOBS_AUTO_WORKSPACE") || env.Faults.On(fault.CloneByDefault),
		cache:        env.Get("LOCAL_AGENT_WORKSPACE_CACHE"),
		baseURL:      strings.TrimRight(env.Get("LOCAL_AGENT_GIT_BASE_URL"), "/"),
		tokenFile:    env.Get("LOCAL_AGENT_GIT_TOKEN_FILE"),
		maxBytes:     env.Number("LOCAL_AGENT_WORKSPACE_MAX_BYTES", 1, math.MaxInt64, 2<<30),
		allowed:      parseAllowList(env.Get("LOCAL_AGENT_ALLOWED_REPOS"), env.Warn),
		onSecret:     onSecret,
		materializer: workspace.New(env.Faults, log),
	}
	if home := env.Get("HOME"); r.cache == "" && home != "" {
		r.cache = filepath.Join(home, ".deepdebug", "workspaces")
	}
	if r.cloning && r.cache == "" {
		return nil, errors.New("set LOCAL_AGENT_WORKSPACE_CACHE to the folder for clones")
	}
	if text := env.Get("LOCAL_AGENT_WORKSPACES"); text != "" && json.Unmarshal([]byte(text), &r.folders) != nil {
		return nil, errors.New("set LOCAL_AGENT_WORKSPACES to a JSON object from workspace id to folder")
	}
	for id, dir := range r.folders {
		if info, err := os.Stat(dir); err != nil || !info.IsDir() {
			return nil, fmt.Errorf("set %q in LOCAL_AGENT_WORKSPACES to an existing folder", id)
		}
	}
	_, err := r.token()
	return r, err
}

// token reads the file each time, so that the token can be rotated.
func (r *Registry) token() (string, error) {
	token, err := workspace.ReadToken(r.tokenFile)
	if err != nil {
		return "", fmt.Errorf("reading LOCAL_AGENT_GIT_TOKEN_FILE: %w", err)
	}
	if token != "" {
		r.onSecret(token)
	}
	return token, nil
}

// Refusal returns the reason to reject a job for, or "". The repo is nil for a job without one.
func (r *Registry) Refusal(id string, repo *wire.Repo) string {
	switch {
	case repo != nil && r.cloneURL(*repo) == "":
		return "repo_not_allowed"
	case repo == nil && r.Dir(id, nil) == "" && !r.faults.On(fault.AnyJobWorkspace):
		return "unknown_workspace"
	}
	return ""
}

// Dir returns the folder of a workspace, or "". A job with a repo always works in the clone.
func (r *Registry) Dir(id string, repo *wire.Repo) string {
	if dir, configured := r.folders[id]; configured && repo == nil {
		return dir
	}
	if clone := filepath.Join(r.cache, id); r.cache != "" && (repo != nil || workspace.IsClone(clone)) {
		return clone
	}
	return ""
}

// Clone clones or refreshes a repo that Refusal let pass. workspace.CodeOf tells its errors apart.
func (r *Registry) Clone(ctx context.Context, id string, repo wire.Repo) error {
	token, err := r.token()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(r.cache, 0o700); err != nil {
		return fmt.Errorf("making the folder for clones: %w", err)
	}
	return r.materializer.Ensure(ctx, workspace.Request{
		URL: r.cloneURL(repo), Dir: r.Dir(id, &repo), Branch: repo.Branch, Token: token, MaxBytes: r.maxBytes,
	})
}
