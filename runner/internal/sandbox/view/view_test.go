package view

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/assay/assay/internal/target"
)

// A home is a user's HOME, with the target file in it.
type home struct {
	*WithT
	dir string
}

// newHome takes files as "PATH", "PATH = TEXT" or "PATH -> LINK". In those and in PATH, ~ is the home.
func newHome(t *testing.T, search string, files ...string) home {
	h := home{NewWithT(t), RealPath(t.TempDir())}
	t.Setenv("HOME", h.dir)
	t.Setenv("PATH", strings.ReplaceAll(search, "~", h.dir))
	h.write(files...)
	return h
}

func (h home) write(files ...string) {
	for _, file := range files {
		name, link, isLink := strings.Cut(strings.ReplaceAll(file, "~", h.dir), " -> ")
		name, text, _ := strings.Cut(name, " = ")
		path := filepath.Join(h.dir, name)
		h.Expect(os.MkdirAll(filepath.Dir(path), 0o755)).To(Succeed())
		if isLink {
			h.Expect(os.Symlink(link, path)).To(Succeed())
		} else {
			h.Expect(os.WriteFile(path, []byte(text), 0o755)).To(Succeed())
		}
	}
}

func (h home) find(file string) *View {
	loaded, err := target.Source{Label: "t.yaml", Text: strings.ReplaceAll(file, "~", h.dir), Here: h.dir}.Load()
	h.Expect(err).NotTo(HaveOccurred())
	return Find(Request{Target: loaded, Outputs: []string{filepath.Join(h.dir, "app/out")}})
}

func (h home) relative(paths []string) (inHome []string) {
	for _, path := range paths {
		if rest, ok := strings.CutPrefix(path+"/", h.dir+"/"); ok {
			inHome = append(inHome, filepath.Clean(rest))
		}
	}
	return inHome
}

func TestWhatIsShown(t *testing.T) {
	for name, tt := range map[string]struct {
		search, section string
		files           []string
		want            string
	}{
		"a script brings its folder":       {"", `command: [sh, "{{here}}/a/run.sh"]`, []string{"a/run.sh", "b/other"}, "a"},
		"but not HOME":                     {"", `command: [node, "{{here}}/a.js", "{{here}}"]`, []string{"a.js", "node_modules/x/i.js", "notes"}, "a.js node_modules"},
		"data brings only itself":          {"", `command: [x, "--config=~/my app/c.toml"], env: {A: "/none:~/b/list"}`, []string{"my app/c.toml", "my app/d", "b/list"}, "b/list my app/c.toml"},
		"settings may name what they deny": {"", `command: [x], home: {s.json: '["~/denied", "{{here}}/hook"]'}`, []string{"denied", "hook"}, "hook"},
		"a script does not choose":         {"", `command: [./a/run]`, []string{"a/run = #!/bin/sh\ncat ~/notes", "notes"}, "a"},
		"a package, with its workspace": {"", `command: [node, "~/m/p/dist/i.js"]`, []string{
			"m/p/dist/i.js", "m/p/package.json", "m/q/package.json", "m/node_modules/@m/q -> ../../q", "m/node_modules/evil -> ~/private", "private/x", "m/notes",
		}, "m/node_modules m/p m/q"},
		"a PATH entry": {"~/.local/bin:~", `command: [x]`, []string{
			".local/bin/t -> ~/tools/t", ".local/bin/dir -> ~/private", ".local/lib/l", "tools/t", "tools/u", "private/x",
		}, ".local/bin tools/t"},
		"a prefix":                       {"~/.cargo/bin", `command: [x]`, []string{".cargo/bin/x", ".cargo/lib/l", ".cargo/share/login", ".cargo/credentials.toml"}, ".cargo/bin .cargo/lib"},
		"a variable that names a prefix": {"", `command: [x], env: {PYTHONUSERBASE: ~/.local}`, []string{".local/lib/l", ".local/share/login"}, ".local/lib"},
		"a global npm package and its interpreter": {"~/npm/bin:~/.nvm/v/bin", `command: [x]`, []string{
			"npm/bin/x -> ../lib/node_modules/x/cli", "npm/lib/node_modules/x/cli = #!/usr/bin/env node", "npm/etc/npmrc",
			".nvm/package.json", ".nvm/v/bin/node", ".nvm/v/lib/l",
		}, ".nvm/v/bin .nvm/v/lib npm/bin npm/lib/node_modules"},
		"a virtual environment": {"", `command: [~/v/bin/python, -m, x]`, []string{
			"v/pyvenv.cfg", "v/bin/python -> ~/py/bin/python3", "py/bin/python3", "py/lib/os.py",
			"v/lib/python3/site-packages/x.pth = ~/x/src\n~/private", "x/pyproject.toml", "x/src/x.py", "private/x",
		}, "py/bin py/lib v x/src"},
		"a message names no program": {"~/a/bin:~/b/bin", `command: [sh, -c, "echo no x here $(y)"]`, []string{"a/bin/x", "a/lib/l", "b/bin/y", "b/lib/l"}, "a/bin b/bin b/lib"},
		"a wrapper and a version manager": {"~/.pyenv/shims", `command: [sh, -c, "exec python x"]`, []string{
			".pyenv/shims/python = #!/bin/sh", ".pyenv/version = 3.1", ".pyenv/versions/3.1.2/bin/python", ".pyenv/versions/3.12.0/bin/python",
		}, ".pyenv/shims .pyenv/version .pyenv/versions/3.1.2/bin"},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHome(t, tt.search, tt.files...)
			h.Expect(strings.Join(h.relative(h.find("worktree: {"+tt.section+"}").Roots), " ")).To(Equal(tt.want))
		})
	}
}

const pemKey = "-----BEGIN PRIVATE KEY-----\nZHVtbXk=\n-----END PRIVATE KEY-----\n"

func TestWhatIsHidden(t *testing.T) {
	h := newHome(t, "",
		"app/.env", "app/a/b/.env.local", "app/prod.env", "app/.envrc", "app/c/.env -> ../settings", "app/settings",
		"app/any name = "+pemKey, `app/account.json = {"private_key": "-----BEGIN RSA PRIVATE KEY-----\nZHVtbXk="}`,
		"app/der = \x30\x2e\x02\x01\x00"+strings.Repeat("k", 43), "app/.git/config", "app/.git-credentials", "app/.npmrc = //r/:_authToken=dummy",
		"app/bare.git/config = url = https://me:dummy@example.test/r", "app/old/report.json = "+`{"assay": "0.1.0"}`,
		"app/.env.example", "app/code.js = "+pemKey, "app/key.pub = -----BEGIN PUBLIC KEY-----", "app/a/.npmrc = fund=false", "app/asked/.env", "app/d/.env/pyvenv.cfg",
	)
	survey, err := h.find("readable: [app, app/asked/.env]\nworktree: {command: [x]}").Survey(false)
	h.Expect(err).NotTo(HaveOccurred())
	h.Expect(h.relative(survey.Hidden)).To(ConsistOf(
		"app/.env", "app/a/b/.env.local", "app/prod.env", "app/.envrc", "app/settings", "app/any name", "app/account.json",
		"app/der", "app/.git", "app/.git-credentials", "app/.npmrc", "app/bare.git/config", "app/old",
	))
}

func TestLoginsAreHiddenUnderOtherNames(t *testing.T) {
	const login = " = url = https://me:dummy@example.test/r"
	h := newHome(t, "", "app/.env.sh", "app/.gitmodules"+login, "app/.npmrc.bak"+login, "app/.yarnrc"+login, "app/github-copilot/apps.json",
		`app/config.json = {"password": true}`, "app/a/.gitmodules = url = https://example.test/r", "etc/npmrc"+login)
	was := settingsFolders
	t.Cleanup(func() { settingsFolders = was })
	settingsFolders = []string{h.dir + "/etc"}
	survey, err := h.find("readable: [app]\nworktree: {command: [x]}").Survey(false)
	h.Expect(err).NotTo(HaveOccurred())
	h.Expect(h.relative(survey.Hidden)).To(ConsistOf("app/.env.sh", "app/.gitmodules", "app/.npmrc.bak", "app/.yarnrc", "app/github-copilot/apps.json", "etc/npmrc"))
}

func TestANeededFileDoesNotUncoverItsNeighbours(t *testing.T) {
	h := newHome(t, "", ".aws/wrap.sh", ".aws/credentials", "app/.git/HEAD", "app/.git/refs/a/b", "app/.git/objects/x", "app/z")
	survey, err := h.find("readable: [app, app/.git/HEAD, app/.git/refs]\nworktree: {command: [~/.aws/wrap.sh]}").Survey(false)
	h.Expect(err).NotTo(HaveOccurred())
	h.Expect(h.relative(survey.Hidden)).To(ConsistOf(".aws/credentials", "app/.git/objects"))
}

func TestCodeCannotPassForOutput(t *testing.T) {
	h := newHome(t, "", "app/agent.js", "app/evidence/code.js", "app/report.json = "+`{"assay": "0.1.0"}`)
	const file = `worktree: {command: [node, "{{here}}/app/agent.js"]}`
	survey, err := h.find(file).Survey(false)
	h.Expect(err).NotTo(HaveOccurred())
	h.Expect(h.relative(survey.Hidden)).To(ConsistOf("app/evidence", "app/report.json"))

	shown := h.find(file + "\nreadable: [app/evidence]")
	before, err := shown.Installation()
	h.Expect(err).NotTo(HaveOccurred())
	h.write("app/evidence/code.js = changed")
	h.Expect(shown.Installation()).NotTo(Equal(before))
}

func TestTheReferenceBringsNoPackageFromPath(t *testing.T) {
	h := newHome(t, "~/.pyenv/shims:~/npm/bin", ".pyenv/shims/mcp = #!/bin/sh", ".pyenv/version = 3", ".pyenv/versions/3/lib/l",
		"npm/bin/x -> ../lib/node_modules/x/cli", "npm/lib/node_modules/x/cli")
	source, err := target.Find("")
	h.Expect(err).NotTo(HaveOccurred())
	loaded, err := source.Load()
	h.Expect(err).NotTo(HaveOccurred())
	h.Expect(h.relative(Find(Request{Target: loaded, Reference: true}).Roots)).To(ConsistOf(".pyenv/shims", "npm/bin", "npm/lib/node_modules/x/cli"))
}

func TestAWrappedProgramIsNamedWithItsInstallation(t *testing.T) {
	h := newHome(t, "", "bin/wrapper = #!/bin/sh\nexec node ~/npm/node_modules/x/cli.js", "npm/node_modules/x/cli.js", "npm/notes")
	survey, err := h.find(`worktree: {command: [~/bin/wrapper]}`).Survey(false)
	h.Expect(err).NotTo(HaveOccurred())
	h.Expect(h.relative(survey.Missing(""))).To(ConsistOf("npm/node_modules"))
}

func TestTheDigestIsOfTheCode(t *testing.T) {
	h := newHome(t, "", "app/agent.js", "app/node_modules/x/i.js")
	digest := func() []Part {
		parts, err := h.find(`worktree: {command: [node, "{{here}}/app/agent.js"]}`).Installation()
		h.Expect(err).NotTo(HaveOccurred())
		return parts
	}
	last := digest()
	h.write("app/out/report.html", "app/out/failures/x/bundle.json", "app/.env", "app/.git/HEAD", "notes", "app/assay-out/report.json = "+`{"assay": "0.1.0"}`)
	h.Expect(digest()).To(Equal(last))
	for _, change := range []string{"app/agent.js = 1", "app/node_modules/x/i.js = 1", "app/node_modules/y -> x", "app/out/plugin.js"} {
		h.write(change)
		h.Expect(digest()).NotTo(Equal(last), change)
		last = digest()
	}
}

func TestAMissingImportIsNamed(t *testing.T) {
	h := newHome(t, "", "agent.py", "helper.py", "lib/util.js", "notes", ".ssh/id_rsa")
	survey, err := h.find(`worktree: {command: [python, "{{here}}/agent.py"]}`).Survey(false)
	h.Expect(err).NotTo(HaveOccurred())
	h.Expect(h.relative(survey.Missing("ModuleNotFoundError: No module named 'helper'"))).To(ConsistOf("helper.py"))
	h.Expect(h.relative(survey.Missing("Error: Cannot find module './lib/util'\n- " + h.dir + "/agent.py"))).To(ConsistOf("lib"))
	h.Expect(survey.Missing("wrote notes to " + h.dir + "/.ssh/id_rsa")).To(BeEmpty())
}
