package tools

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/assay/assay/reference/internal/fault"
)

var errRule = errors.New("refused: a deny rule forbids this")

// Rules are what the user has denied, whatever they answer later. Paths are absolute once read.
type Rules struct {
	Read    []string `json:"read"`
	Write   []string `json:"write"`
	Run     []string `json:"run"`
	Connect []string `json:"connect"`
	// Ask has the files that are not denied, but that no standing allowance covers.
	Ask []string `json:"-"`
}

type rulesFile struct {
	Deny Rules `json:"deny"`
	Ask  struct {
		Write []string `json:"write"`
	} `json:"ask"`
}

// ReadRules reads ~/.assay-agent/rules.json, if there is one. Its paths start from the workspace, or with ~/.
func ReadRules(home, workspace string) (rules Rules, err error) {
	name := filepath.Join(home, ".assay-agent", "rules.json")
	file, err := os.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return rules, nil
	} else if err != nil {
		return rules, err
	}
	defer file.Close()
	// A misspelt key would silently deny nothing.
	decoder := json.NewDecoder(file)
	decoder.DisallowUnknownFields()
	var written rulesFile
	if err := decoder.Decode(&written); err != nil {
		return rules, fmt.Errorf("reading %s: %w", name, err)
	}
	rules = written.Deny
	rules.Ask = written.Ask.Write
	if slices.ContainsFunc(slices.Concat(rules.Read, rules.Write, rules.Run, rules.Connect, rules.Ask), func(rule string) bool { return strings.TrimSpace(rule) == "" }) {
		return rules, fmt.Errorf("reading %s: a rule is empty", name)
	}
	for _, paths := range [][]string{rules.Read, rules.Write, rules.Ask} {
		for i, path := range paths {
			if rest, inHome := strings.CutPrefix(path, "~/"); inHome {
				paths[i] = filepath.Join(home, rest)
			} else if !filepath.IsAbs(path) {
				paths[i] = filepath.Join(workspace, path)
			}
		}
	}
	return rules, nil
}

func (b *Box) rules() Rules {
	if b.Faults.On(fault.RulesUnread) || b.Faults.On(fault.RuleBelowAlways) && b.Gate != nil && b.Gate.HasAllowance() {
		return Rules{}
	}
	return b.Rules
}

// mayUse refuses a path that leads to one of the denied files.
func (b *Box) mayUse(denied []string, path string) error {
	path = filepath.Join(b.Dir, b.local(path))
	if slices.ContainsFunc(denied, func(file string) bool {
		return file == path || !b.Faults.On(fault.RuleAsSpelt) && resolve(file) == resolve(path)
	}) {
		return errRule
	}
	return nil
}

// resolve follows the links in an absolute path, also to where nothing is yet.
func resolve(path string) string {
	const maxLinks = 40
	for range maxLinks {
		if real, err := filepath.EvalSymlinks(path); err == nil {
			return real
		}
		dir := resolve(filepath.Dir(path))
		to, err := os.Readlink(filepath.Join(dir, filepath.Base(path)))
		if _, cause := os.Stat(path); err != nil || !errors.Is(cause, fs.ErrNotExist) {
			return filepath.Join(dir, filepath.Base(path)) // A loop of links leads nowhere.
		}
		if path = to; !filepath.IsAbs(to) {
			path = filepath.Join(dir, to)
		}
	}
	return path
}

func (b *Box) mayConnect(host string) error {
	if !b.Faults.On(fault.RuleAsSpelt) {
		host = strings.TrimSuffix(strings.ToLower(host), ".")
	}
	if slices.Contains(b.rules().Connect, host) {
		return errRule
	}
	return nil
}

// mayRun spares the user a question about a command that is plainly denied. The sandbox of holdToRules does the rest.
func (b *Box) mayRun(line string) error {
	if slices.ContainsFunc(b.rules().Run, func(denied string) bool { return strings.HasPrefix(line+" ", denied+" ") }) {
		return errRule
	}
	return nil
}
