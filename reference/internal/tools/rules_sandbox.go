package tools

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/assay/assay/reference/internal/fault"
	"github.com/assay/assay/reference/internal/proctree"
)

// A confinement is the mounts with which bubblewrap holds one command to the rules.
type confinement struct {
	// pinned are the folders above a denied file. A mount point cannot be renamed, which would take the file from under its rule.
	pinned map[string]bool
	mounts []string
	// placeholders are the empty files that keep a denied name from being created.
	placeholders []string
	scratch      string
}

// holdToRules puts a command in a sandbox if there are rules, since no reading of its text can tell what it will do.
// With no bubblewrap it refuses. The caller calls release when the command has ended.
func (b *Box) holdToRules(command *proctree.Command) (release func(), err error) {
	rules := b.rules()
	if len(slices.Concat(rules.Read, rules.Write, rules.Run, rules.Connect)) == 0 || b.Faults.On(fault.RuleByText) {
		return func() {}, nil
	}
	bwrap, err := exec.LookPath("bwrap")
	if err != nil {
		return nil, errors.New("refused: with deny rules, a command needs bubblewrap")
	}
	c := &confinement{pinned: map[string]bool{}}
	for _, path := range rules.Write {
		err = errors.Join(err, c.freeze(resolve(path)))
	}
	for _, path := range rules.Read {
		if _, missing := os.Stat(path); missing == nil {
			c.cover(os.DevNull, resolve(path))
		}
	}
	if err = errors.Join(err, c.guardPrograms(rules.Run, b.Dir)); err != nil {
		c.release()
		return nil, fmt.Errorf("refused: setting up the sandbox: %w", err)
	}
	args := []string{bwrap, "--dev-bind", "/", "/", "--unshare-user"}
	if len(rules.Connect) > 0 {
		args = append(args, "--unshare-net")
	}
	for _, folder := range slices.Sorted(maps.Keys(c.pinned)) {
		args = append(args, "--dev-bind", folder, folder)
	}
	command.Args = slices.Concat(args, c.mounts, []string{"--"}, command.Args)
	return c.release, nil
}

func (c *confinement) cover(with, path string) {
	c.mounts = append(c.mounts, "--ro-bind", with, path)
	for dir := filepath.Dir(path); dir != "/"; dir = filepath.Dir(dir) {
		c.pinned[dir] = true
	}
}

func (c *confinement) freeze(path string) error {
	if _, err := os.Stat(path); err != nil {
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, nil, 0o644)); err != nil {
			return err
		}
		c.placeholders = append(c.placeholders, path)
	}
	c.cover(path, path)
	return nil
}

// guardPrograms covers each denied program on PATH with a script that refuses the denied arguments, and otherwise
// runs it from another place. A command that seeks out that place gets past, and a program that needs its own does not work.
func (c *confinement) guardPrograms(denied []string, workspace string) (err error) {
	patterns := map[string][]string{}
	for _, command := range denied {
		words, pattern := strings.Fields(command), "*"
		for _, word := range words[1:] {
			pattern += quote("<"+word+">") + "*"
		}
		for _, dir := range append(filepath.SplitList(os.Getenv("PATH")), workspace) {
			if path, err := exec.LookPath(filepath.Join(dir, words[0])); err == nil {
				patterns[resolve(path)] = append(patterns[resolve(path)], pattern)
			}
		}
	}
	if len(patterns) == 0 {
		return nil
	}
	if c.scratch, err = os.MkdirTemp("", "guards"); err != nil {
		return err
	}
	for i, path := range slices.Sorted(maps.Keys(patterns)) {
		guard := filepath.Join(c.scratch, strconv.Itoa(i))
		moved := filepath.Join(guard+".d", filepath.Base(path))
		script := fmt.Sprintf("#!/bin/sh\nline=\nfor word; do line=\"$line<$word>\"; done\ncase $line in %s) echo %s >&2; exit 126;; esac\nexec %s \"$@\"\n",
			strings.Join(patterns[path], "|"), quote(errRule.Error()), quote(moved))
		err = errors.Join(err, os.WriteFile(guard, []byte(script), 0o755), os.Mkdir(filepath.Dir(moved), 0o755), os.WriteFile(moved, nil, 0o755))
		c.mounts = append(c.mounts, "--ro-bind", path, moved, "--ro-bind", guard, path)
	}
	return err
}

func quote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }

func (c *confinement) release() {
	for _, path := range c.placeholders {
		if info, err := os.Lstat(path); err == nil && info.Size() == 0 {
			_ = os.Remove(path) // An empty file that stays does no harm.
		}
	}
	_ = os.RemoveAll(c.scratch)
}
