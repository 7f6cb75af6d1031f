package record

import (
	"cmp"
	"slices"
	"strings"

	"github.com/assay/assay/cmd/assay/internal/redact"
	"github.com/assay/assay/internal/scenario"
)

// scenario is the only way from a session to the disk. It redacts afresh each time, with all secrets known by then.
func (s *session) scenario(turns []*turn) *scenario.Scenario {
	return redact.Fully(s.redactor, func() *scenario.Scenario { return s.build(turns) })
}

func (s *session) build(turns []*turn) *scenario.Scenario {
	built := &scenario.Scenario{Files: map[string]string{}}
	for path, text := range s.workspace.files {
		if s.workspace.relative(path) != "" {
			built.Files[path] = s.redactor.File(s.workspace.realName(path), text)
		}
	}
	for _, t := range turns {
		built.Turns = append(built.Turns, s.buildTurn(t))
	}
	return built
}

func (s *session) buildTurn(t *turn) scenario.Turn {
	var texts []string
	for _, b := range t.prompt {
		name, _, _ := strings.Cut(b.URI, "#")
		if b.Text != "" && redact.IsSecretFile(name) {
			b.Text = s.redactor.File(name, b.Text)
		}
		texts = append(texts, cmp.Or(b.Text, b.URI))
	}
	built := scenario.Turn{Prompt: cmp.Or(strings.TrimSpace(s.redactor.Command(strings.Join(texts, "\n"))), "(no text)"), User: slices.Clone(t.steps)}
	if t.cancelled {
		built.StopReason = "cancelled"
	}
	n := 0
	for _, r := range t.replies {
		reply := scenario.Reply{Say: s.redactor.Unfinished(r.text.String()), Stall: r.stall, Status: r.status}
		for _, call := range r.calls {
			exact, known := s.exact[call.id]
			if !known && len(t.modelCalls) == len(t.calls) && n < len(t.modelCalls) {
				exact = t.modelCalls[n]
			}
			n++
			reply.Calls = append(reply.Calls, s.redacted(call.action(s.workspace, exact)))
		}
		if len(reply.Calls) == 1 {
			reply.Action, reply.Calls = reply.Calls[0], nil
		}
		built.Model = append(built.Model, reply)
	}
	return built
}

// redacted leaves paths alone, since workspace.relative lets no secret through.
func (s *session) redacted(a scenario.Action) scenario.Action {
	a.Shell = s.redactor.Command(a.Shell)
	if a.Write != nil {
		a.Write = &scenario.Write{Path: a.Write.Path, Content: s.redactor.File(a.Write.Path, a.Write.Content)}
	}
	if a.Call != nil {
		a.Call = &scenario.Call{
			Name: s.redactor.Unfinished(a.Call.Name), Args: s.redactor.JSON(a.Call.Args), Input: s.redactor.Command(a.Call.Input), Malformed: a.Call.Malformed,
		}
	}
	return a
}
