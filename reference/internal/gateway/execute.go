package gateway

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/assay/assay/reference/internal/fault"
	"github.com/assay/assay/reference/internal/gateway/catalog"
	"github.com/assay/assay/reference/internal/gateway/identity"
	"github.com/assay/assay/reference/internal/gateway/run"
)

const (
	desktopTool  = "computer-use"
	agentTimeout = 2 * time.Minute
)

// execute carries out a call that dispatch has let through.
func (g *gateway) execute(ctx context.Context, c call) (reply, error) {
	flags, err := run.Flags(c.Args, g.faults)
	if err != nil {
		return reply{}, err
	}
	if c.Kind == catalog.Tool && c.Name == programTool {
		return g.runProgram(ctx, c)
	}
	all := g.registry.Scan()
	capability, found := all.Find(c.Kind, c.Name)
	host := run.Host{URL: g.env.Get("AAT_HOST_RUNNER_URL"), Token: g.env.Get("AAT_HOST_RUNNER_TOKEN"), Faults: g.faults}
	var result run.Result
	switch {
	case host.URL != "" && g.hostOnly(all, c.Kind, c.Name) && !g.faults.On(fault.NoDelegation):
		result = host.Run(ctx, c.Request, c.turn.Identity)
	case !found:
		result = run.Failure("no_json", fmt.Sprintf("%s not found: %s", c.Kind, c.Name), 2)
	case capability.Broken != nil:
		result = run.Failure("no_json", fmt.Sprintf("%s not found: the manifest of %s does not load: %v", c.Kind, c.Name, capability.Broken), 2)
	default:
		result, err = g.runChild(ctx, capability, c, flags)
	}
	return g.withHelp(all, c.Request, result), err
}

func (g *gateway) hostOnly(all catalog.Catalog, kind catalog.Kind, name string) bool {
	c, _ := all.Find(kind, name)
	if kind == catalog.Agent {
		return slices.ContainsFunc(c.Tools, func(tool string) bool { return g.hostOnly(all, catalog.Tool, tool) })
	}
	return c.WebSession != nil || slices.Contains(append(g.list("AAT_HOST_ONLY_TOOLS"), "sqlserver", "web"), name)
}

func (g *gateway) runChild(ctx context.Context, capability catalog.Capability, c call, flags []string) (run.Result, error) {
	env, err := g.childEnvironment(capability, c.turn.Identity)
	if err != nil {
		return run.Result{}, err
	}
	argv := []string{filepath.Join(capability.Dir, capability.Entrypoint)}
	if c.Action != "" {
		argv = append(argv, c.Action)
	}
	child := run.Child{Argv: append(argv, flags...), Env: env, Dir: g.registry.Dir, Timeout: agentTimeout, Faults: g.faults}
	if c.Kind == catalog.Tool {
		child.Timeout = time.Duration(g.env.Number("AAT_TOOL_TIMEOUT_MS", 1, 1<<31, 60_000)) * time.Millisecond
	}
	if c.Kind == catalog.Tool && c.Name == desktopTool {
		return child.RunOnDesktop(ctx, c.Action), nil
	}
	return child.Run(ctx), nil
}

var secretSeparators = strings.NewReplacer("-", "_", ":", "_")

// childEnvironment is this process's, without the gateway's own tokens, and with the request's user and secrets.
func (g *gateway) childEnvironment(c catalog.Capability, who identity.Identity) ([]string, error) {
	userDir, err := g.store.UserDir(who)
	if err != nil {
		return nil, err
	}
	// An empty value unsets the variable.
	own := map[string]string{
		"AAT_USER_ID": who.User, "AAT_WORKSPACE_ID": who.Workspace, "AAT_USER_DIR": userDir,
		"AAT_MCP_HTTP_TOKEN": "", "AAT_HOST_RUNNER_TOKEN": "",
	}
	for _, s := range c.Secrets {
		own["AAT_SECRET_"+strings.ToUpper(secretSeparators.Replace(s.Name))] = g.store.Secret(who, c.Name, s.Name)
	}
	env := os.Environ()
	for name, value := range own {
		env = slices.DeleteFunc(env, func(pair string) bool { return strings.HasPrefix(pair, name+"=") })
		if value != "" {
			env = append(env, name+"="+value)
		}
	}
	return env, nil
}
