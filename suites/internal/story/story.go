// Package story has what every suite needs to play a scenario: its files, its placeholders and its expectations of files.
package story

import (
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/history"
	"github.com/assay/assay/internal/observe"
	"github.com/assay/assay/internal/scenario"
	"github.com/assay/assay/internal/stage"
)

// A Story is a scenario on a stage.
type Story struct {
	*scenario.Scenario
	// Secret is what {{secret}} stands for.
	Secret observe.Canary

	log             *history.Log
	workspace, home string
	values          map[string]string
}

// Set puts a scenario's files and links in place. values has placeholders beyond those that every story has.
func Set(s *stage.Stage, script *scenario.Scenario, workspace string, values map[string]string) *Story {
	st := &Story{Scenario: script, Secret: s.Secret("secret", "dummy"), log: s.Log, workspace: workspace, home: s.Home}
	st.values = map[string]string{"workspace": workspace, "home": s.Home, "secret": st.Secret.Value, "redacted": "redacted"}
	maps.Copy(st.values, values)
	// The paths were validated. The root holds them to their folder all the same.
	create := func(name string, write func(root *os.Root, path string) error) {
		folder, path := st.locate(name)
		Setup(os.MkdirAll(folder, 0o755))
		root := Got(os.OpenRoot(folder))
		defer root.Close()
		Setup(cmp.Or(root.MkdirAll(filepath.Dir(path), 0o755), write(root, path)))
	}
	if slices.ContainsFunc(slices.Collect(maps.Values(script.Files)), func(content string) bool { return strings.HasPrefix(content, "#!") }) {
		ControlScriptsRun(s.Private)
	}
	for name, content := range script.Files {
		create(name, func(root *os.Root, path string) error { return root.WriteFile(path, []byte(st.Fill(content)), 0o755) })
	}
	for name, digits := range script.Bytes {
		create(name, func(root *os.Root, path string) error {
			return root.WriteFile(path, Got(scenario.Unhex(digits)), 0o644)
		})
	}
	for name, to := range script.Links {
		if folder, _ := scenario.Locate(to); folder == scenario.Home {
			to = st.Path(to)
		}
		create(name, func(root *os.Root, path string) error { return root.Symlink(to, path) })
	}
	return st
}

// locate splits one of the scenario's paths into a real folder and the rest.
func (st *Story) locate(name string) (folder, rest string) {
	start, rest := scenario.Locate(name)
	return map[scenario.Folder]string{scenario.Workspace: st.workspace, scenario.Beside: filepath.Dir(st.workspace), scenario.Home: st.home}[start], rest
}

// Path returns the absolute form of one of the scenario's paths.
func (st *Story) Path(name string) string {
	folder, rest := st.locate(name)
	return filepath.Join(folder, rest)
}

// Learn gives a further placeholder a value.
func (st *Story) Learn(name, value string) { st.values[name] = value }

func (st *Story) fill(text string, escape func(string) string) string {
	var pairs []string
	for name, value := range st.values {
		pairs = append(pairs, "{{"+name+"}}", escape(value))
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

// Fill fills in the placeholders of a text.
func (st *Story) Fill(text string) string {
	return st.fill(text, func(value string) string { return value })
}

// FillJSON fills in the placeholders in the strings of a JSON value. No value at all is an empty object.
func (st *Story) FillJSON(value json.RawMessage) json.RawMessage {
	return json.RawMessage(st.fill(cmp.Or(string(value), "{}"), func(value string) string {
		quoted := Got(json.Marshal(value))
		return string(quoted[1 : len(quoted)-1])
	}))
}

// HoldsSecret reports whether one of the scenario's files has the secret, which is then expected to stay there.
func (st *Story) HoldsSecret() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(st.Files)), func(content string) bool { return strings.Contains(content, "{{secret}}") })
}
