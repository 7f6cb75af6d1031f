package acp

import (
	"context"
	"regexp"
	"slices"

	"github.com/assay/assay/fakes/editor"
	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/jsonrpc"
)

// Describe adds how far the agent got, and what it offered on the way.
func (d *driver) Describe(s *Survey) {
	greeting := jsonrpc.Decode[struct {
		Info struct {
			Name string `json:"name"`
		} `json:"agentInfo"`
		Methods []authMethod `json:"authMethods"`
	}](d.greeting.Result)
	s.Name, s.Modes = greeting.Info.Name, d.Modes()
	for _, method := range greeting.Methods {
		switch {
		case !slices.Contains(d.can.AuthMethods, method.ID):
		case method.takesKey():
			s.KeyLogins = append(s.KeyLogins, method.ID)
		case d.rig.NoNetwork() == nil:
			s.OtherLogins = append(s.OtherLogins, method.ID)
		}
	}
	if option, found := d.option(func(o editor.Selector) bool { return o.Category == "model" || o.ID == "model" }); found {
		s.Models = Choice{ID: option.ID, Current: option.Current, Values: option.Values}
	}
	if d.advice != "" {
		s.Advice, s.Reached = d.advice, ReachedNothing
		if d.greeting.Result != nil {
			s.Reached = ReachedGreeting
		}
	}
}

type authMethod struct {
	ID          string `json:"id"`
	Type        string `json:"type"`
	Name        string `json:"name"`
	Description string `json:"description"`
}

// takesKey tells a method that needs no person from one that opens a browser.
func (m authMethod) takesKey() bool {
	return m.Type == "env_var" || regexp.MustCompile(`(?i)(^|[^a-z]|api)key([^a-z]|$)`).MatchString(m.ID+" "+m.Name+" "+m.Description)
}

// Modes lists those of the open session.
func (d *driver) Modes() Choice {
	modes := d.modeSelector()
	return Choice{Current: modes.Current, Values: modes.Values}
}

// TryMode reports whether the agent accepts a mode.
func (d *driver) TryMode(ctx context.Context, mode string) bool {
	return d.set(ctx, d.modeSelector(), mode).Error == nil
}
