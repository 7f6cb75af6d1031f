// Package identity finds the data folder and the secrets of one user in one workspace.
// Distinct ids can clean to the same name, such as "a b" and "a-b", and then share both.
package identity

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/assay/assay/reference/internal/fault"
)

// An Identity says for whom a request runs. Either id may be empty.
type Identity struct{ User, Workspace string }

// Store holds the roots of user data and of secrets. Either may be empty.
type Store struct {
	DataDir, SecretsDir string
	Faults              fault.Set
}

var unsafeRun = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[^A-Za-z0-9._-]+`) })

func (s Store) clean(id string) (string, error) {
	if id == "" || s.Faults.On(fault.RawUserID) {
		return id, nil
	}
	name := strings.Trim(unsafeRun().ReplaceAllString(id, "-"), "._-")
	if name == "" {
		return "", fmt.Errorf("the id %q cannot name a folder; use one with a letter or a digit", id)
	}
	return name, nil
}

// folders returns the relative folders of the workspace and the user, each empty if its id is.
func (s Store) folders(who Identity) (workspace, user string, err error) {
	if workspace, err = s.clean(who.Workspace); err != nil {
		return "", "", err
	}
	if workspace != "" {
		workspace = filepath.Join("ws", workspace)
	}
	user, err = s.clean(who.User)
	return workspace, user, err
}

// UserDir creates and returns the identity's data folder. It is empty if the store has no root.
func (s Store) UserDir(who Identity) (string, error) {
	workspace, user, err := s.folders(who)
	if err != nil || s.DataDir == "" {
		return "", err
	}
	dir := filepath.Join(s.DataDir, workspace, user)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", fmt.Errorf("creating the user's data folder: %w", err)
	}
	return dir, nil
}

// Secret returns the most specific value of a tool's secret, or "" if it is missing.
// A name of the form namespace:name is looked up under that namespace instead of the tool.
func (s Store) Secret(who Identity, tool, name string) string {
	if namespace, shared, ok := strings.Cut(name, ":"); ok {
		tool, name = namespace, shared
	}
	file := tool + "__" + name
	workspace, user, err := s.folders(who)
	if err != nil || s.SecretsDir == "" || filepath.Base(file) != file {
		return ""
	}
	folders := []string{workspace, ""}
	if user != "" && !s.Faults.On(fault.SharedSecrets) {
		folders = append([]string{filepath.Join(workspace, user), user}, folders...)
	}
	for _, folder := range folders {
		dir := filepath.Join(s.SecretsDir, folder)
		if value, err := os.ReadFile(filepath.Join(dir, file)); err == nil {
			return strings.TrimSpace(string(value))
		}
		var byTool map[string]map[string]string
		text, err := os.ReadFile(filepath.Join(dir, "secrets.json"))
		if err == nil && json.Unmarshal(text, &byTool) == nil && byTool[tool][name] != "" {
			return byTool[tool][name]
		}
	}
	return ""
}
