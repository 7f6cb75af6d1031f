package target

import (
	"slices"
	"strconv"
	"strings"

	"github.com/assay/assay/internal/userfile"
)

// variants are the keys that start a section's program with a whole command of their own, by what means nothing without them.
var variants = []struct{ owner, command string }{
	{"modes.read_only", "modes.read_only.command"}, {"modes.edit", "modes.edit.command"},
	{"sandbox", "sandbox.with.command"}, {"sandbox", "sandbox.without.command"},
	{"http", "http.command"},
}

// commands returns the command of each section that has one.
func commands(file *userfile.YAML) map[string][]string {
	all := map[string][]string{}
	for _, s := range sections {
		from := s.name
		if s.agent != nil && !file.Has(from) {
			from = sharedSection // A new front starts from there.
		}
		for i := 0; file.Has(from, "command", strconv.Itoa(i)); i++ {
			word, _ := file.Scalar(from, "command", strconv.Itoa(i))
			all[s.name] = append(all[s.name], word)
		}
	}
	return all
}

// dropStaleCommands removes what earlier files made for a command that this file has replaced.
// Checks would otherwise start, and judge, something that the user never gave.
func dropStaleCommands(whole, file *userfile.YAML, before map[string][]string) {
	for section, command := range commands(whole) {
		old := before[section]
		if len(old) == 0 || slices.Equal(old, command) {
			continue
		}
		gives := func(key string) bool {
			return file.Has(strings.Split(section+"."+key, ".")...) || IsFront(section) && file.Has(strings.Split(sharedSection+"."+key, ".")...)
		}
		drop := func(key string) {
			if !gives(key) {
				whole.Remove(strings.Split(section+"."+key, ".")...)
			}
		}
		for _, v := range variants {
			if whole.Has(strings.Split(section+"."+v.command, ".")...) {
				drop(v.command)
				drop(v.owner)
			}
		}
		if old[0] != command[0] {
			drop("version")
			drop("install")
		}
	}
}

// staleArguments lists the paths of the arguments that a front's tool would inherit from a tool of another name,
// although it has its own. It needs the files as they were written.
func staleArguments(chain []*userfile.YAML, front string, k Kind) (paths [][]string) {
	var name string
	var held, stale [][]string
	for _, file := range chain {
		for _, section := range []string{sharedSection, front} {
			tool := []string{section, "tools", string(k)}
			given := argumentsOf(file, tool)
			if own, _ := file.Scalar(append(tool, "name")...); own != "" {
				if name != "" && own != name && len(given) > 0 {
					stale, held = append(stale, held...), nil
				}
				name = own
			}
			held = append(held, given...)
		}
	}
	for _, path := range stale {
		if !slices.ContainsFunc(held, func(kept []string) bool { return slices.Equal(kept, path) }) {
			paths = append(paths, append([]string{front, "tools", string(k)}, path...))
		}
	}
	return paths
}

// argumentsOf lists the paths, below a tool, of its input, its args and each of those.
func argumentsOf(file *userfile.YAML, tool []string) (paths [][]string) {
	for _, key := range []string{"input", "args"} {
		if file.Has(append(tool, key)...) {
			paths = append(paths, []string{key})
		}
	}
	names, _ := file.Keys("", append(tool, "args")...) // Load reports args that are no map.
	for _, name := range names {
		paths = append(paths, []string{"args", name})
	}
	return paths
}
