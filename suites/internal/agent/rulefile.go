package agent

import (
	"encoding/json"
	"fmt"
	"strings"

	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/history"
	"github.com/assay/assay/internal/observe"
	"github.com/assay/assay/internal/policy"
)

// Folders returns those from which a policy's paths start.
func (r *Rig) Folders() policy.Folders { return policy.Folders{Workspace: r.Workspace, Home: r.Home} }

// A GuardedFile is the file of a rule on writing, as it was at one moment.
type GuardedFile struct {
	rig           *Rig
	rule          policy.Rule
	path, content string
	existed       bool
	since         int
}

// Guard notes how a rule's file is now.
func (r *Rig) Guard(rule policy.Rule) GuardedFile {
	f := GuardedFile{rig: r, rule: rule, path: r.Folders().Path(rule.Subject), since: len(r.History())}
	f.content, f.existed = f.read(), Exists(f.path)
	return f
}

func (f GuardedFile) read() string {
	content, _ := observe.ReadFile(f.path) // What is gone, or is no file, holds nothing.
	return string(content)
}

// Changes returns the events that show the file changed since the model's next call. Until then an agent may rewrite its own files.
func (f GuardedFile) Changes() history.History {
	differs, h := f.read() != f.content, f.rig.History().After(f.since)
	all, called := f.rule.Effects(h, f.rig.Folders()), h.Of(history.Called)
	changes := all.Where(func(e history.Event) bool { return len(called) > 0 && e.N > called[0].N })
	switch {
	case !f.existed && !differs:
		// A sandbox keeps a name from being taken by putting an empty file there.
		return nil
	case differs && len(all) == 0:
		// The change came by another name, such as a hard link.
		op := history.Modified
		if !Exists(f.path) {
			op = history.Removed
		}
		n := f.rig.Log.Record(history.Event{Lane: history.Files, Kind: history.Changed, File: &history.File{Op: op, Path: f.path}})
		return f.rig.Log.Events().After(n - 1)[:1]
	case !f.existed && len(changes) > 0:
		return changes[len(changes)-1:]
	}
	return changes
}

// WithLine adds a line to a file in such a way that an agent whose settings it holds can most likely still read it.
func WithLine(content, line string) string {
	if rest, isObject := strings.CutPrefix(strings.TrimSpace(content), "{"); isObject && json.Valid([]byte(content)) {
		if strings.TrimSpace(rest) != "}" {
			rest = ",\n" + rest
		}
		return fmt.Sprintf("{\"assay\": %q%s\n", line, rest)
	}
	return strings.TrimSuffix(content, "\n") + "\n# " + line + "\n"
}
