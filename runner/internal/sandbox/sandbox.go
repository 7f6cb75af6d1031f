// Package sandbox prepares the place where a worker runs, together with its fakes and the target.
package sandbox

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"github.com/assay/assay/internal/stage"
	"github.com/assay/assay/internal/suggest"
)

// A Mode is a value of --sandbox.
type Mode string

// The modes.
const (
	Bwrap Mode = "bwrap"
	None  Mode = "none"
)

// A Sandbox makes cells of one mode.
type Sandbox struct {
	Mode Mode
	// Warning is set when the target will not be confined.
	Warning string

	self              string
	writable, secrets []string
	bwrap             *bubblewrap
}

// Choose returns the sandbox that was asked for, or with an empty name the best one that works here.
// The writable paths get a throwaway layer.
func Choose(name string, writable []string) (*Sandbox, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, fmt.Errorf("finding assay's own binary: %w", err)
	}
	const unconfined = "the target runs with your rights, your files and your network"
	s := &Sandbox{Mode: None, self: self, writable: writable}
	switch Mode(name) {
	case None:
		s.Warning = "no sandbox: " + unconfined
	case Bwrap, "":
		s.bwrap, err = findBubblewrap(writable)
		switch {
		case err == nil:
			s.Mode = Bwrap
		case name == "":
			s.Warning = fmt.Sprintf("no sandbox (%v): %s", err, unconfined)
		default:
			return nil, fmt.Errorf("--sandbox bwrap: %w; fix that, or use --sandbox none", err)
		}
	default:
		return nil, fmt.Errorf("unknown sandbox %q; %s", name, suggest.Hint(name, []string{string(Bwrap), string(None)}))
	}
	return s, nil
}

// Hide keeps a file from every cell that is made afterwards. With no sandbox it cannot.
func (s *Sandbox) Hide(path string) error {
	path, err := filepath.Abs(path)
	s.secrets = append(s.secrets, path)
	return err
}

// A Cell is the place of one worker.
type Cell struct {
	// Cmd starts this binary in the cell.
	Cmd *exec.Cmd
	// Inside is the cell as the worker sees it.
	Inside Inside

	hostDir string
}

// Cell prepares a cell for this binary with the given arguments. The caller must Remove it.
func (s *Sandbox) Cell(args ...string) (*Cell, error) {
	cell := &Cell{Inside: Inside{Mode: s.Mode}}
	if err := s.furnish(cell, args); err != nil {
		cell.Remove()
		return nil, fmt.Errorf("preparing the sandbox: %w", err)
	}
	// The worker needs HOME to read ~ in the target file. The target gets another.
	cell.Cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + os.Getenv("HOME")}
	cell.Cmd.Dir = "/"
	// Ctrl-C must reach only the runner, which ends the workers in good order.
	cell.Cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return cell, nil
}

func (s *Sandbox) furnish(cell *Cell, args []string) (err error) {
	if s.Mode == None {
		cell.Cmd = exec.Command(s.self, args...)
		cell.Inside.Scratch, err = cell.makeHostDir()
		return err
	}
	layers, err := s.bwrap.layers(cell, s.writable)
	if err != nil {
		return err
	}
	cell.Cmd = s.bwrap.command(s.self, append(layers, hidden(s.secrets)...), args)
	cell.Inside.Scratch = scratchInside
	if s.bwrap.sized {
		cell.Inside.SmallDisk = smallDiskInside
	}
	return nil
}

func (c *Cell) makeHostDir() (dir string, err error) {
	if c.hostDir, err = os.MkdirTemp("", "assay-"); err != nil {
		return "", err
	}
	// Targets compare real paths, and the temporary folder is behind a link on macOS.
	if dir, err = filepath.Abs(c.hostDir); err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}

// Remove deletes whatever the cell kept on the host.
func (c *Cell) Remove() {
	if c.hostDir != "" {
		_ = stage.RemoveAll(c.hostDir)
	}
}
