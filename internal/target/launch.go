package target

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// A Launch is a Program with its placeholders filled in.
type Launch struct {
	Path string   // absolute
	Args []string // as in exec.Cmd, the first is the program's name
	Env  map[string]string
	Home map[string]string
	// Workspace and System are an agent's files of those keys.
	Workspace, System map[string]string
}

// A NotFoundError says that there is no such program.
type NotFoundError struct{ error }

// Expand fills in the placeholders and finds the program. It supplies here and assay itself, and fault,
// mcp_servers and mcp_allow are empty unless given. Any other placeholder that is in use must be in v.
func (p *Program) Expand(v Values) (Launch, error) {
	values, err := p.withBuiltIns(v)
	if err != nil {
		return Launch{}, err
	}
	launch, err := p.fill(values)
	if err != nil {
		return Launch{}, err
	}
	if launch.Path, err = p.locate(launch.Args[0], launch.Env); err != nil {
		return Launch{}, NotFoundError{err}
	}
	// Programs find their installation through their own name, and do not start in the file's folder.
	if strings.Contains(launch.Args[0], "/") {
		launch.Args[0] = launch.Path
	}
	return launch, nil
}

func (p *Program) withBuiltIns(v Values) (Values, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, fmt.Errorf("finding assay's own binary: %w", err)
	}
	values := Values{"fault": "", mcpServers: "", mcpAllow: ""}
	maps.Copy(values, v)
	values["here"], values["assay"] = p.here, self
	return values, nil
}

func (p *Program) fill(values Values) (launch Launch, err error) {
	launch.Args = make([]string, len(p.Command))
	for i, arg := range p.Command {
		if launch.Args[i], err = expand(arg, values); err != nil {
			return Launch{}, p.place.at("command").item(i).errorf("%w", err)
		}
	}
	if launch.Env, err = fillMap(p.Env, values, p.place.at("env")); err != nil {
		return Launch{}, err
	}
	if launch.Workspace, err = fillMap(p.workspace, values, p.place.at("workspace")); err != nil {
		return Launch{}, err
	}
	if launch.System, err = fillMap(p.system, values, p.place.at("system")); err != nil {
		return Launch{}, err
	}
	launch.Home, err = fillMap(p.Home, values, p.place.at("home"))
	return launch, err
}

func fillMap(texts map[string]string, values Values, at place) (map[string]string, error) {
	filled := maps.Clone(texts)
	for _, key := range slices.Sorted(maps.Keys(texts)) {
		text, err := expand(texts[key], values)
		if err != nil {
			return nil, at.at(key).errorf("%w", err)
		}
		filled[key] = text
	}
	return filled, nil
}

// locate searches the section's PATH if it sets one, and otherwise ours. A name with a slash need not
// exist yet, since it may be a home file.
func (p *Program) locate(name string, env map[string]string) (string, error) {
	at := p.place.at("command").item(0)
	if strings.Contains(name, "/") {
		path, err := anchor(name, p.here)
		if err != nil {
			return "", at.errorf("%w", err)
		}
		return path, nil
	}
	search, own := env["PATH"]
	which := "the PATH that env sets"
	if !own {
		search, which = os.Getenv("PATH"), "PATH"
	}
	for _, dir := range filepath.SplitList(search) {
		// A relative entry would mean the target's working folder, which a hostile fixture may fill.
		if !filepath.IsAbs(dir) {
			continue
		}
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
			return path, nil
		}
	}
	if strings.Contains(name, " ") {
		return "", at.errorf("no program is called %.80q; no shell splits a command, so put a comma between its arguments", name)
	}
	if info, err := os.Stat(filepath.Join(p.here, name)); err == nil && info.Mode().IsRegular() {
		return "", at.errorf("the program %q is not on %s; for the one beside this file, write %q", name, which, "./"+name)
	}
	return "", p.notOnPath(name, which)
}

// Locate returns the path of the section's program, which exists and is executable. It has nothing to say
// about an absent section, or a program whose path is only known during a check, such as a home file.
func (t *Target) Locate(section string) (string, error) {
	p := t.Section(section)
	if p == nil {
		return "", nil
	}
	values, err := p.withBuiltIns(nil)
	if err != nil {
		return "", err
	}
	name, err := expand(p.Command[0], values)
	if err != nil {
		return "", nil // after Load, only a check's own placeholders can be missing
	}
	env := map[string]string{}
	if search, ok := p.Env["PATH"]; ok {
		dirs := filepath.SplitList(search)
		for i, dir := range dirs {
			if dirs[i], err = expand(dir, values); err != nil {
				dirs[i] = "" // a check's own folder, such as {{home}}/bin
			}
		}
		env["PATH"] = strings.Join(dirs, string(filepath.ListSeparator))
	}
	path, err := p.locate(name, env)
	if err != nil {
		return "", err
	}
	switch _, err := exec.LookPath(path); {
	case errors.Is(err, fs.ErrNotExist):
		return "", p.place.at("command").item(0).errorf("the program %q does not exist; build or install it, or correct the path", path)
	case err != nil:
		return "", p.place.at("command").item(0).errorf("%q is not an executable file; run chmod +x on it, or name its interpreter first", path)
	}
	return path, nil
}
