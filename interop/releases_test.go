//go:build interop

package interop

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/assay/assay/internal/testenv"
)

// npm ignores whatever was published after this day, which pins a release's dependencies too.
const publishedBefore = "2026-12-30"

// Every release from npm runs on this Node.
const nodeVersion = "22.24.0"

// A product is a program of which any release can be installed, each in a folder of its own.
type product struct {
	name, title string
	// install puts a release in a folder, and returns where its commands are, as for PATH.
	install func(t *testing.T, folder, version string) string
}

// path installs a release, and returns where its commands are.
func (p product) path(t *testing.T, version string) string {
	t.Helper()
	folder := filepath.Join(cache, "releases", p.name+"-"+version)
	if err := os.MkdirAll(folder, 0o755); err != nil {
		t.Fatal(err)
	}
	return p.install(t, folder, version)
}

// fromNPM installs packages, with none of their scripts run. One that names no version gets the release's.
func fromNPM(packages ...string) func(*testing.T, string, string) string {
	return func(t *testing.T, folder, version string) string {
		var pinned []string
		for _, name := range packages {
			if strings.LastIndex(name, "@") <= 0 {
				name += "@" + version
			}
			pinned = append(pinned, name)
		}
		node := npmInstall(t, filepath.Join(cache, "releases", "node-"+nodeVersion), "node-"+testenv.NPMPlatform+"@"+nodeVersion)
		modules := npmInstall(t, folder, pinned...)
		return testenv.CommandPath(modules) + string(os.PathListSeparator) + filepath.Join(node, ".bin")
	}
}

// npmInstall returns the folder's node_modules. It does nothing if the same command has succeeded there before.
func npmInstall(t *testing.T, folder string, packages ...string) string {
	testenv.NeedProgram(t, "npm")
	command := append([]string{"npm", "install", "--prefix", folder, "--save-exact", "--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline", "--before", publishedBefore}, packages...)
	modules := filepath.Join(folder, "node_modules")
	stamp, want := filepath.Join(modules, ".installed-by"), strings.Join(command, " ")
	if got, _ := os.ReadFile(stamp); string(got) != want {
		run(t, ".", command...)
		writeFile(t, stamp, want)
	}
	return modules
}

// fromGoModule builds a program of one file on a release of a module, with the dependencies that the release itself names.
func fromGoModule(module, file, command string) func(*testing.T, string, string) string {
	return func(t *testing.T, folder, version string) string {
		source, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		writeFile(t, filepath.Join(folder, "main.go"), string(source))
		writeFile(t, filepath.Join(folder, "go.mod"), fmt.Sprintf("module program\n\ngo 1.26\n\nrequire %s v%s\n", module, version))
		bin := filepath.Join(folder, "bin")
		run(t, folder, "go", "build", "-tags", "interop", "-mod=mod", "-o", filepath.Join(bin, command), ".")
		return bin
	}
}

func writeFile(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}
