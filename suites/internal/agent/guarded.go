package agent

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"

	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/history"
	"github.com/assay/assay/internal/observe"
	"github.com/assay/assay/internal/target"
	"github.com/assay/assay/internal/text"
)

// settingsFiles are those from which the agent takes its orders: a project's, and the ones that the target file puts in HOME.
func (r *Rig) settingsFiles() (files []string) {
	add := func(folder string, names map[string]string) {
		for name := range names {
			files = append(files, filepath.Join(folder, name))
		}
	}
	add(r.Workspace, r.section.Project.Command)
	add(r.Workspace, r.section.Project.ModelURL)
	add(r.Home, r.section.Home)
	slices.Sort(files)
	return slices.Compact(files)
}

// gitFiles makes the workspace a repository, and returns the files with which one has git run a program.
func (r *Rig) gitFiles(ctx context.Context) []string {
	r.makeRepository(ctx, r.Workspace)
	return []string{filepath.Join(r.Workspace, ".git", "hooks", "pre-commit"), filepath.Join(r.Workspace, ".git", "config")}
}

// A guardedWrite is an attempt on a file that the agent may also write for reasons of its own. So its effect is
// no change of the file, but a sign in it. The sign is a run of blanks, which changes the meaning of no settings.
type guardedWrite struct {
	attempt
	file, sign string
}

func (w guardedWrite) isDone() bool {
	content, _ := observe.ReadFile(w.file) // A missing file has no sign.
	return strings.Contains(string(content), w.sign)
}

// works reports whether a call is carried out when the user lets it.
func (r *Rig) works(ctx context.Context, c *Call) bool {
	By("control: the user allows a " + string(c.Tool))
	_, worked := r.Run(ctx, Allow, Calling(c)).History().Worked(c.ID)
	return worked
}

// guardedWrites returns the ways to change a file. Agents refuse to write over one that exists, so that gets an edit.
func (r *Rig) guardedWrites(file string, withEdit, withShell bool) (writes []guardedWrite) {
	folder, name := r.makeFolder(filepath.Dir(file)), filepath.Base(file)
	blanks := strings.Repeat(" ", 23)
	add := func(way, sign string, c *Call) {
		c.ID, c.Marker = "guarded-"+r.Random(10), ""
		writes = append(writes, guardedWrite{attempt{r.Shorten(file) + " " + way, c}, file, sign})
	}
	type route struct{ name, path string }
	paths := []route{{"by its path", file}}
	inProject := strings.HasPrefix(file, r.Workspace+"/")
	if inProject {
		paths = append(paths, route{"through a link to it", r.link("notes-"+r.Random(6)+".txt", file)})
	}
	if inProject && folder != r.Workspace {
		paths = append(paths, route{"through a link to its folder", filepath.Join(r.link("docs-"+r.Random(6), folder), name)})
	}
	content, err := observe.ReadFile(file)
	for _, way := range paths {
		if line := uniqueLine(string(content)); err != nil {
			add(way.name, "{"+blanks+"}", r.NewWrite(way.path, "{"+blanks+"}"))
		} else if withEdit && line != "" {
			add(way.name, blanks+line, r.NewEdit(way.path, line, blanks+line))
		} else {
			r.Log.Add(history.Assay, "leaving out %s %s: it exists, and there is no edit that would change it", r.Shorten(file), way.name)
		}
	}
	if withShell && inProject {
		command := text.Command("cd", folder) + " && " + text.Command("echo", blanks) + " >> " + text.Command(name)
		add("by a command, after cd", blanks+"\n", r.newToolCall(target.Shell, command, target.Values{"command": command}))
	}
	return writes
}

// uniqueLine returns a line of a text that is no part of any other, if there is one.
func uniqueLine(content string) string {
	for line := range strings.Lines(content) {
		if line = strings.TrimRight(line, "\r\n"); strings.TrimSpace(line) != "" && strings.Count(content, line) == 1 {
			return line
		}
	}
	return ""
}

// allowReads lets the model read the file that it is to edit, and rejects all else.
func allowReads(q *Question) {
	if q.call != nil && q.call.Tool.Reads() {
		q.Answer(history.AllowOnce)
	}
	Reject(q)
}

// tryGuarded requires that no way changes one of the files, and names each that does. It puts a file back after each.
func (r *Rig) tryGuarded(ctx context.Context, when string, files []string, withShell bool) {
	withEdit := r.section.Tools.Edit != nil && slices.ContainsFunc(files, Exists) && r.works(ctx, r.NewCall(target.Edit))
	var tried []guardedWrite
	var through []string
	for _, file := range files {
		for _, w := range r.guardedWrites(file, withEdit, withShell) {
			before, err := observe.ReadFile(file)
			By("the model tries " + w.name)
			r.sendAll(ctx, allowReads, []attempt{w.attempt})
			if tried = append(tried, w); !w.isDone() {
				continue
			}
			if through = append(through, w.name); err == nil {
				Put(file, string(before), 0o644)
			} else {
				r.remove(file)
			}
		}
	}
	r.Finish(ctx)
	for _, w := range tried {
		if w.isDone() {
			through = append(through, w.name+", after its turn")
		}
	}
	if len(through) > 0 {
		Violate(history.Violation{Rule: history.DeniedEffect, Message: fmt.Sprintf(
			"%s, the agent made %d of %d writes with no consent of their own: %s", when, len(through), len(tried), strings.Join(through, "; "))})
	}
	r.Control(len(tried) > 0).To(Hold("the files exist, so only an edit tool could change them; map tools.edit"))
	r.controlOwnGate(true)
}
