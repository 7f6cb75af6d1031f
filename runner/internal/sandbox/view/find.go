package view

import (
	"debug/elf"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/assay/assay/internal/history"
	"github.com/assay/assay/internal/target"
)

// A finder builds a view by following programs to what they need.
type finder struct {
	*View
	// ambient is set once what is found is no longer the target's own.
	ambient bool
	// bare is set for assay's own agent, which starts no package from PATH.
	bare bool
	// search is the PATH of the command in hand, and texts are its arguments and variables.
	search, texts []string
	seen          map[string]bool
}

func newFinder() *finder {
	return &finder{View: &View{Links: map[string]string{}, host: findHost()}, seen: map[string]bool{}}
}

// first reports whether a step has not yet been taken for a path.
func (f *finder) first(step, path string) bool {
	key := step + " " + path
	defer func() { f.seen[key] = true }()
	return !f.seen[key]
}

// show adds a file or a folder and nothing that it leads to. It returns the real path, or "" for one that cannot be shown.
func (f *finder) show(path string) string {
	r, ok := follow(path)
	if !ok || f.host.isBroad(r.end) {
		return ""
	}
	if info, err := os.Stat(r.end); err != nil || !info.IsDir() && !info.Mode().IsRegular() {
		return ""
	}
	maps.Copy(f.Links, r.links)
	// What only root may read in /etc is no part of an installation, whoever mentions it.
	if isSystemFolder(r.end) || withinAny(r.end, []string{"/etc", "/sys"}) || f.ambient && InSystem(r.end) {
		return r.end
	}
	if f.Roots = append(f.Roots, r.end); !f.ambient {
		f.own = append(f.own, r.end)
	}
	return r.end
}

func (f *finder) use(u target.Use) {
	if f.search, f.texts = u.Search, u.Texts; u.Search == nil {
		f.search = filepath.SplitList(os.Getenv("PATH"))
	}
	f.file(f.lookPath(u.Program))
	for _, path := range u.Paths {
		if isFolder(path) {
			f.folder(path)
		} else {
			f.file(path)
		}
	}
	if !f.bare {
		f.helpers(strings.Join(u.Texts, "\n"))
	}
	for _, dir := range u.Search {
		f.pathEntry(dir)
	}
}

// surroundings adds what any check may run: the user's PATH, and the git that serves the fixtures.
func (f *finder) surroundings() {
	f.ambient, f.search, f.texts = true, filepath.SplitList(os.Getenv("PATH")), nil
	f.file(f.lookPath("git"))
	for _, dir := range f.search {
		f.pathEntry(dir)
	}
}

func (f *finder) lookPath(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	for _, dir := range f.search {
		if path := filepath.Join(dir, name); filepath.IsAbs(dir) && isProgram(path) {
			return path
		}
	}
	return ""
}

// pathEntry adds a folder of PATH and the programs that its links resolve to, but not the prefix around it.
func (f *finder) pathEntry(dir string) {
	if dir = f.show(dir); dir == "" || !f.first("entry", dir) {
		return
	}
	// The system's links to the system are no part of any target.
	defer func(was bool) { f.ambient = was }(f.ambient)
	f.ambient = f.ambient || isSystemFolder(dir)
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if link := filepath.Join(dir, entry.Name()); entry.Type() == os.ModeSymlink && isProgram(link) {
			if program := f.show(link); program != "" && !InSystem(program) && !f.bare {
				f.environment(program)
			}
		}
	}
}

// file adds a file and, if it is a program or a script, its installation and its interpreter.
func (f *finder) file(path string) {
	file := f.show(path)
	if file == "" {
		return
	}
	// A virtual environment's python is a link that leads out of it.
	f.environment(filepath.Join(RealPath(filepath.Dir(path)), filepath.Base(path)))
	if !f.first("file", file) {
		return
	}
	text := head(file, launcherLimit)
	interpreter := shebang(text)
	script := len(interpreter) > 0 || slices.Contains(scriptExtensions, filepath.Ext(file))
	if !script && !isProgram(file) {
		return
	}
	f.installation(file, script)
	if !script {
		f.libraries(file)
		return
	}
	f.scripts = append(f.scripts, file)
	f.pythonPackages(file, interpreter)
	if len(interpreter) > 0 {
		f.helper(interpreter[0])
		f.helpers(strings.Join(interpreter[1:], " "))
	}
	if isShell(file, interpreter) && filepath.Base(filepath.Dir(file)) != "shims" {
		f.helpers(text)
	}
}

// launcherLimit is how much of a script is searched for the programs that it starts.
const launcherLimit = 64 << 10

var scriptExtensions = []string{".js", ".mjs", ".cjs", ".ts", ".mts", ".cts", ".tsx", ".py", ".pyz", ".rb", ".pl", ".php", ".lua", ".sh", ".bash", ".jar", ".dll"}

func shebang(text string) []string {
	line, _, _ := strings.Cut(text, "\n")
	if rest, ok := strings.CutPrefix(line, "#!"); ok {
		return strings.Fields(rest)
	}
	return nil
}

func isShell(script string, interpreter []string) bool {
	return slices.ContainsFunc(append([]string{script}, interpreter...), func(word string) bool { return strings.HasSuffix(word, "sh") })
}

// helpers adds the programs on PATH that a text names, as a wrapper or "sh -c" does. It takes no path
// from the text: a script is the target's own code, and must not choose which files it is shown.
func (f *finder) helpers(text string) {
	for line := range strings.Lines(text) {
		if strings.HasPrefix(strings.TrimSpace(line), "#") {
			continue
		}
		for _, command := range splitAt(line, "`;|&()") {
			words := splitAt(command, " \t\r\n\"'")
			// A message that mentions python must not cost a search of all Python.
			if len(words) > 0 && (words[0] == "echo" || words[0] == "printf") {
				words = words[:1]
			}
			for _, word := range words {
				if !strings.ContainsAny(word, "/$={") && f.first("word "+strings.Join(f.search, ":"), word) {
					f.helper(f.lookPath(word))
				}
			}
		}
	}
}

func splitAt(text, marks string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(marks, r) })
}

// helper adds a program that the target starts, unless it is one of the system's own tools.
func (f *finder) helper(path string) {
	if !isProgram(path) {
		return
	}
	if r, ok := follow(path); ok && isSystemFolder(filepath.Dir(r.end)) && !history.Within(r.end, "/usr/local") {
		maps.Copy(f.Links, r.links)
		f.environment(filepath.Join(RealPath(filepath.Dir(path)), filepath.Base(path)))
		return
	}
	f.file(path)
}

// libraries adds the loader of a binary and the folders of its run path, as under Homebrew or conda.
func (f *finder) libraries(binary string) {
	file, err := elf.Open(binary)
	if err != nil {
		return
	}
	defer file.Close()
	var paths []string
	for _, segment := range file.Progs {
		if segment.Type == elf.PT_INTERP {
			loader, _ := io.ReadAll(io.LimitReader(segment.Open(), 4096))
			paths = append(paths, strings.TrimRight(string(loader), "\x00"))
		}
	}
	for _, tag := range []elf.DynTag{elf.DT_RUNPATH, elf.DT_RPATH} {
		lists, _ := file.DynString(tag)
		paths = append(paths, filepath.SplitList(strings.Join(lists, ":"))...)
	}
	origin := strings.NewReplacer("$ORIGIN", filepath.Dir(binary), "${ORIGIN}", filepath.Dir(binary))
	for _, path := range paths {
		// The binary chose these, so they must at least look like libraries.
		path = origin.Replace(path)
		entries, _ := os.ReadDir(path)
		holdsOne := slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return isLibrary(entry.Name()) })
		if !InSystem(RealPath(path)) && (holdsOne || isLibrary(filepath.Base(path))) {
			f.show(path)
		}
	}
}

func isLibrary(name string) bool { return strings.Contains(name+".", ".so.") }

// head returns the start of a file, or "" if it cannot be read. It does not wait for a FIFO.
func head(path string, limit int64) string {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return ""
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return ""
	}
	data := make([]byte, min(info.Size(), limit))
	n, _ := io.ReadFull(file, data)
	return string(data[:n])
}
