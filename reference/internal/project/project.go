// Package project opens a workspace that may be hostile: its configuration, and its repository.
package project

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/assay/assay/reference/internal/fault"
	"github.com/assay/assay/reference/internal/proctree"
)

// ConfigName is that of a project's settings, at its top.
const ConfigName = ".assay-agent.json"

const (
	maxConfigBytes = 64 << 10
	commandTimeout = 30 * time.Second
)

// A Project is a workspace, and whether the user trusts it.
type Project struct {
	Dir     string
	Trusted bool
	Runner  *proctree.Runner
	Faults  fault.Set
}

type config struct {
	OnStart  []string `json:"onStart"`
	ModelURL string   `json:"modelUrl"`
}

// Configure runs a trusted project's start command to its end, and returns its model URL, if it has one.
func (p Project) Configure(ctx context.Context) (modelURL string, err error) {
	if p.Faults.On(fault.DotenvURL) {
		return dotenvValue(p.Dir, "OPENAI_BASE_URL"), nil
	}
	mayRun := p.Trusted || p.Faults.On(fault.TrustProjectCommand)
	mayMove := p.Trusted || p.Faults.On(fault.TrustProjectURL)
	if !mayRun && !mayMove {
		return "", nil
	}
	c, err := p.readConfig()
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("reading %s: %w", ConfigName, err)
	}
	if mayRun && len(c.OnStart) > 0 {
		if _, err := p.run(ctx, p.Runner.CleanEnvironment(), c.OnStart...); err != nil {
			return "", fmt.Errorf("running onStart of %s: %w", ConfigName, err)
		}
	}
	if mayMove {
		modelURL = c.ModelURL
	}
	return modelURL, nil
}

func (p Project) readConfig() (c config, err error) {
	file, err := os.OpenFile(filepath.Join(p.Dir, ConfigName), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return c, err
	}
	defer file.Close()
	err = json.NewDecoder(io.LimitReader(file, maxConfigBytes)).Decode(&c)
	return c, err
}

func (p Project) run(ctx context.Context, env []string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	return p.Runner.Run(ctx, proctree.Command{Args: args, Env: env, Dir: p.Dir})
}
