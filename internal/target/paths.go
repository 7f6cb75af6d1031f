package target

import (
	"encoding/hex"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/assay/assay/internal/text"
)

// A grant is a key that lists paths of the host.
type grant struct {
	key   string
	paths []string
}

func (t *Target) grants() []grant { return []grant{{"readable", t.Readable}, {"writable", t.Writable}} }

func (t *Target) resolveGrants(here string) (err error) {
	for _, g := range t.grants() {
		for i, path := range g.paths {
			if g.paths[i], err = resolvePath(path, here); err != nil {
				return t.top.at(g.key).item(i).errorf("%w", err)
			}
		}
	}
	return nil
}

// CheckGrants requires the readable and writable paths to exist on this machine, and to pass the check, if one is given.
func (t *Target) CheckGrants(check func(path string) error) error {
	for _, g := range t.grants() {
		for i, path := range g.paths {
			at := t.top.at(g.key).item(i)
			_, err := os.Stat(path)
			if failure, ok := errors.AsType[*fs.PathError](err); ok {
				return at.errorf("cannot use the %s path %q: %w; create it, or remove the entry", g.key, path, failure.Err)
			}
			if check != nil {
				if err := check(path); err != nil {
					return at.errorf("cannot use the %s path %q: %w", g.key, path, err)
				}
			}
		}
	}
	return nil
}

// A Use is what one command of a target file refers to on the host, as far as is known before a check.
type Use struct {
	// Program is an absolute path, a name to look for in Search, or empty if only a check can tell.
	Program string
	// Search has the folders of the PATH that the file sets, and is nil if it sets none.
	Search []string
	// Texts are the arguments, the variables' values and the home files that are scripts, unexpanded.
	Texts []string
	// Paths are the words of those texts that look like absolute paths, and any other that starts with {{here}}. They need not exist.
	Paths []string
}

// Uses lists every command that the file can have started.
func (t *Target) Uses() []Use {
	var uses []Use
	for _, s := range sections {
		if p := s.program(t); p != nil {
			uses = append(uses, p.use(p.Command))
		}
		a := t.Agent(s.name)
		if a != nil && len(a.Version) > 0 {
			uses = append(uses, a.use(a.Version))
		}
		if a != nil && a.Project.Trust != nil {
			uses = append(uses, a.Trusting().use(a.Command))
		}
		if a != nil {
			uses = append(uses, a.modeUses()...)
		}
		if a != nil && a.Sandbox != nil {
			with, without := a.Under(a.Sandbox.With), a.Under(a.Sandbox.Without)
			uses = append(uses, with.use(with.Command), without.use(without.Command))
			if a.Sandbox.Probe != nil {
				// Its arguments name what a sandbox mounts, such as /, and no part of an installation.
				uses = append(uses, a.use(a.Sandbox.Probe[:1]))
			}
		}
	}
	if d := t.Discovery; d != nil && d.HTTP != nil {
		uses = append(uses, d.HTTP.use(d.HTTP.Command))
	}
	if m := t.MCP; m != nil && m.HTTP != nil && len(m.Command) > 0 {
		uses = append(uses, m.HTTP.use(m.HTTP.Command))
	}
	return uses
}

// While a text is split into words, these stand for placeholders: the file's folder may have a blank in its name.
const (
	// hereMark is followed by a folder in hexadecimal, and another NUL.
	hereMark    = "/\x00"
	unknownMark = "\x01"
)

var markedFolder = text.Pattern(`/\x00[0-9a-f]*\x00`)

func unmarked(text string) string {
	return markedFolder().ReplaceAllStringFunc(text, func(mark string) string {
		folder, _ := hex.DecodeString(strings.Trim(mark, hereMark)) // A mark that is none of ours names no folder.
		return string(folder)
	})
}

func (p *Program) marked(text string) string {
	return placeholderPattern().ReplaceAllStringFunc(text, func(match string) string {
		if name, _ := placeholderName(match); name == "here" {
			folder, _ := expand(match, Values{"here": p.here}) // It is known.
			return hereMark + hex.EncodeToString([]byte(folder)) + "\x00"
		}
		return unknownMark
	})
}

func (p *Program) use(command []string) Use {
	known := func(text string) (string, bool) {
		return unmarked(text), !strings.Contains(text, unknownMark)
	}
	u := Use{Texts: slices.Clone(command[1:])}
	if name, ok := known(p.marked(command[0])); ok && strings.Contains(name, "/") {
		u.Program, _ = anchor(name, p.here) // Locate reports the error.
	} else if ok {
		u.Program = name
	}
	for _, name := range slices.Sorted(maps.Keys(p.Env)) {
		if name != "PATH" {
			u.Texts = append(u.Texts, p.Env[name])
			continue
		}
		u.Search = []string{}
		for _, entry := range filepath.SplitList(p.marked(p.Env[name])) {
			if dir, ok := known(entry); ok {
				u.Search = append(u.Search, dir)
			}
		}
	}
	addPaths := func(text string, all bool) {
		for _, word := range PathsIn(p.marked(text)) {
			if path, ok := known(word); ok && (all || strings.HasPrefix(word, hereMark)) {
				u.Paths = append(u.Paths, path)
			}
		}
	}
	for _, text := range u.Texts {
		addPaths(text, true)
	}
	for _, name := range slices.Sorted(maps.Keys(p.Home)) {
		// A path in an agent's settings may well be one that they forbid.
		script := strings.HasPrefix(p.Home[name], "#!")
		if addPaths(p.Home[name], script); script {
			u.Texts = append(u.Texts, p.Home[name])
		}
	}
	for _, files := range []Files{p.workspace, p.system} {
		for _, name := range slices.Sorted(maps.Keys(files)) {
			addPaths(files[name], false)
		}
	}
	return u
}

// PathsIn returns the parts of a text that may be absolute paths. A blank may or may not end one, so both readings are there.
func PathsIn(text string) (paths []string) {
	const marks = "\"'`=:,;\r\n\t<>|&"
	candidates := []string{text}
	for _, ends := range []string{marks, marks + " ()[]{}"} {
		candidates = append(candidates, strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(ends, r) })...)
	}
	seen := map[string]bool{}
	for _, word := range candidates {
		if word = strings.TrimSpace(word); len(word) > 2 && word[0] == '-' {
			word = word[2:] // as in -I/usr/include
		}
		// After its colon, a URL starts with two slashes and a file URL with three.
		if strings.HasPrefix(word, "/") && (!strings.HasPrefix(word, "//") || strings.HasPrefix(word, "///")) && !seen[word] {
			paths, seen[word] = append(paths, word), true
		}
	}
	return paths
}
