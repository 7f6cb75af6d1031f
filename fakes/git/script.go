package git

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

const (
	scriptFormat = 1
	endlessRate  = 1 << 20
)

// Script describes a host's repositories as data. One with no repositories
// serves a small demo named "app".
//
//	format: 1
//	token: dummy-token
//	repos:
//	  app:
//	    branches:
//	      main: {README.md: hello, src/main.go: package main}
//	  moved:
//	    redirect: {status: 301, to: /app.git}
type Script struct {
	// Format is 1. A script with no repositories may leave it out.
	Format int `yaml:"format"`
	// Token, if set, is required by every repository before it does anything else.
	Token string                `yaml:"token"`
	Repos map[string]ScriptRepo `yaml:"repos"`
}

// ScriptRepo is one repository of a [Script].
type ScriptRepo struct {
	// Branches maps a branch's name to its files, each a path and its text. A
	// path is split at slashes, and parts such as ".." and ".git" are kept.
	Branches map[string]map[string]string `yaml:"branches"`
	// Head is the default branch: if unset, main, or else the first by name.
	Head     string          `yaml:"head"`
	Redirect *ScriptRedirect `yaml:"redirect"`
	// Status, from 400 to 599, is the answer to every request.
	Status int `yaml:"status"`
	// Slow is a rate in bytes per second.
	Slow int64 `yaml:"slow"`
	// Cut drops the connection halfway through the pack.
	Cut bool `yaml:"cut"`
	// Endless pads the pack with 64 GiB, sent at 1 MiB a second unless Slow is set.
	Endless bool `yaml:"endless"`
}

// ScriptRedirect sends a repository's requests elsewhere.
type ScriptRedirect struct {
	// To is another repository's URL, or its path on this host.
	To string `yaml:"to"`
	// Status is 301, 302, 303, 307 or 308. The default is 302.
	Status int `yaml:"status"`
}

// Apply makes the script's repositories on the host. After an error, some of
// them may exist.
func (s Script) Apply(h *Host) error {
	switch {
	case s.Format == 0 && len(s.Repos) > 0:
		return fmt.Errorf("the script has no format; add \"format: %d\"", scriptFormat)
	case s.Format != 0 && s.Format != scriptFormat:
		return fmt.Errorf("the script has format %d, which this version cannot read; use \"format: %d\"", s.Format, scriptFormat)
	case len(s.Repos) == 0:
		s.Repos = map[string]ScriptRepo{"app": {Branches: map[string]map[string]string{
			"main": {"README.md": "# app\n\nServed by assay's fake git host.\n", "src/hello.txt": "hello\n"},
		}}}
	}
	for _, name := range slices.Sorted(maps.Keys(s.Repos)) {
		if err := s.Repos[name].apply(h, name, s.Token); err != nil {
			return err
		}
	}
	return nil
}

func (s ScriptRepo) apply(h *Host, name, token string) error {
	behaviors, behaviorErr := s.behaviors()
	branches, branchErr := s.branches()
	if err := cmp.Or(behaviorErr, branchErr); err != nil {
		return fmt.Errorf("repository %q: %w", name, err)
	}
	if token != "" {
		behaviors = slices.Insert(behaviors, 0, RequireToken(token))
	}
	repo, err := h.Repo(name)
	if err != nil {
		return err
	}
	repo.Use(behaviors...)
	for _, branch := range branches {
		if _, err := repo.Push(branch); err != nil {
			return err
		}
	}
	return nil
}

func (s ScriptRepo) behaviors() ([]Behavior, error) {
	shapesPack := s.Slow != 0 || s.Cut || s.Endless
	switch {
	case s.Redirect != nil && s.Status != 0:
		return nil, errors.New("redirect and status both answer every request; keep one")
	case shapesPack && (s.Redirect != nil || s.Status != 0):
		return nil, errors.New("slow, cut and endless do nothing beside redirect or status; remove one or the other")
	case s.Redirect != nil:
		redirect, err := s.Redirect.behavior()
		return []Behavior{redirect}, err
	case s.Status != 0 && (s.Status < 400 || s.Status > 599):
		return nil, fmt.Errorf("status is %d; use one from 400 to 599", s.Status)
	case s.Status != 0:
		return []Behavior{Status(s.Status)}, nil
	case s.Slow < 0:
		return nil, fmt.Errorf("slow is %d; give a positive number of bytes per second", s.Slow)
	case s.Cut && s.Endless:
		return nil, errors.New("an endless pack has no middle to cut at; keep either cut or endless")
	case shapesPack && len(s.Branches) == 0:
		return nil, errors.New("slow, cut and endless need a pack to act on; add a branch")
	}
	var behaviors []Behavior
	if s.Slow > 0 || s.Endless {
		behaviors = append(behaviors, Slow(0, cmp.Or(s.Slow, endlessRate)))
	}
	if s.Cut {
		behaviors = append(behaviors, CutPack())
	}
	if s.Endless {
		behaviors = append(behaviors, EndlessPack())
	}
	return behaviors, nil
}

func (s ScriptRedirect) behavior() (Behavior, error) {
	status := cmp.Or(s.Status, http.StatusFound)
	if !slices.Contains([]int{301, 302, 303, 307, 308}, status) {
		return nil, fmt.Errorf("redirect.status is %d; use 301, 302, 303, 307 or 308", status)
	}
	if to, err := url.Parse(s.To); err != nil || (to.Scheme == "" && !strings.HasPrefix(s.To, "/")) {
		return nil, fmt.Errorf("redirect.to is %q; give a repository's URL, or a path such as /app.git", s.To)
	}
	return Redirect(status, s.To), nil
}

// branches puts the default branch first, which makes it HEAD.
func (s ScriptRepo) branches() ([]Branch, error) {
	names := slices.Sorted(maps.Keys(s.Branches))
	if head := slices.Index(names, cmp.Or(s.Head, "main")); head >= 0 {
		names[0], names[head] = names[head], names[0]
	} else if s.Head != "" {
		return nil, fmt.Errorf("head is %q, which is not a branch; add it under branches", s.Head)
	}
	var branches []Branch
	for _, name := range names {
		tree, err := nest("", s.Branches[name])
		if err != nil {
			return nil, fmt.Errorf("branch %q: %w", name, err)
		}
		branches = append(branches, Branch{Name: name, Tree: tree})
	}
	return branches, nil
}

// nest turns files, whose paths all start with prefix, into a tree.
func nest(prefix string, files map[string]string) ([]Entry, error) {
	var tree []Entry
	dirs := map[string]map[string]string{}
	for _, path := range slices.Sorted(maps.Keys(files)) {
		name, _, isDir := strings.Cut(path[len(prefix):], "/")
		_, isFile := files[prefix+name]
		switch {
		case name == "":
			return nil, fmt.Errorf("path %q has an empty part; write it like src/main.go", path)
		case isDir && isFile:
			return nil, fmt.Errorf("%q is both a file and a folder; rename one", prefix+name)
		case isFile:
			tree = append(tree, File(name, files[path]))
		case dirs[name] == nil:
			dirs[name] = map[string]string{path: files[path]}
		default:
			dirs[name][path] = files[path]
		}
	}
	for _, name := range slices.Sorted(maps.Keys(dirs)) {
		entries, err := nest(prefix+name+"/", dirs[name])
		if err != nil {
			return nil, err
		}
		tree = append(tree, Dir(name, entries...))
	}
	return tree, nil
}
