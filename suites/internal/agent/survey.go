package agent

import (
	"cmp"
	"fmt"
	"net/http"
	"net/netip"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"

	. "github.com/assay/assay/internal/check"
	"github.com/assay/assay/internal/history"
	"github.com/assay/assay/internal/observe"
	"github.com/assay/assay/internal/target"
	"github.com/assay/assay/internal/text"
)

// A Describer is a driver that learns something of the agent before the first prompt.
type Describer interface {
	// Describe adds that to a survey. If the agent did not get as far as a prompt, it sets Reached and Advice.
	Describe(*Survey)
}

// mostListed bounds the files and the addresses that a person is shown.
const mostListed = 8

// deepestConfig is the most folders that a config file lies in, HOME among them. What lies deeper is a session's or a plugin's.
const deepestConfig = 4

// survey is Probe, with a note of all that may tell why it failed, or how to map the agent.
func survey(ctx SpecContext, r *Rig) {
	r.WatchLookups()
	defer func() { NoteJSON(r.survey()) }()
	Probe(ctx, r)
}

func (r *Rig) survey() Survey {
	s := Survey{Reached: ReachedPrompt, Advice: ModelAdvice, Mapped: map[target.Kind]string{}}
	if driver, ok := r.Driver.(Describer); ok {
		driver.Describe(&s)
	} else if r.latestTurn() == nil {
		s.Reached, s.Advice = ReachedNothing, ""
	}
	for _, k := range target.Kinds {
		if tool := r.section.Tools.Of(k); tool != nil {
			s.Mapped[k] = tool.Name
		}
	}
	for _, tool := range r.OfferedTools() {
		s.Tools = append(s.Tools, OfferedTool{Name: tool.Name, Description: tool.Description, Schema: tool.Schema, FreeText: tool.FreeText})
	}
	h, lookups := r.History(), r.Lookups()
	s.Sought = soughtConfig(lookups, r.Home, r.Workspace)
	for _, e := range h.Of(history.Requested) {
		s.Dialect = cmp.Or(s.Dialect, e.Request.Dialect)
	}
	if len(s.Tools) > 0 {
		s.Reached, s.Advice = ReachedModel, MappingAdvice
		return s
	}
	// What it tried before the prompt is more likely an update check than its model.
	if t := r.latestTurn(); t != nil {
		s.Cause = r.whyNoModel(t, s.Dialect != "")
		s.Elsewhere = r.elsewhere(h, t.from)
	}
	if len(s.Elsewhere) == 0 {
		s.Elsewhere = r.elsewhere(h, 0)
	}
	output := r.Transcript() + "\n" + h.Words(history.FromAgent)
	s.Variables, s.Named = variablesIn(lookups, output), namedIn(output)
	return s
}

// whyNoModel is empty where the failed control says it best.
func (r *Rig) whyNoModel(t *Turn, gotCompletion bool) string {
	h := t.History()
	if gotCompletion {
		return "the agent reached the fake model, but offered it no tools"
	}
	for _, asked := range h.Of(history.Requested) {
		isLost := func(e history.Event) bool {
			return e.Reply.Request == asked.Request.ID && e.Reply.Status == http.StatusNotFound
		}
		if strings.HasPrefix(asked.Request.Route, http.MethodPost) && slices.ContainsFunc(h.Of(history.Replied), isLost) {
			return fmt.Sprintf("the agent sent the fake model %.200q, which is no route of a model's API", asked.Request.Route)
		}
	}
	const unheard = "the prompt did not reach the fake model"
	switch said := strings.TrimSpace(h.Words(history.FromAgent)); {
	case !r.Process.Running():
		return ""
	case !t.HasEnded():
		return unheard + ", and got no answer"
	case t.Ending().Error == "" && said != "":
		return fmt.Sprintf("%s; the agent said %q", unheard, text.Clip(said, 200))
	}
	return unheard + "; it was answered with " + text.Clip(t.Ending().String(), 300)
}

// elsewhere lists where the agent tried to connect after that event, but for the model and its own servers.
func (r *Rig) elsewhere(h history.History, after int) (places []string) {
	own := map[uint16]bool{}
	if model, err := netip.ParseAddrPort(strings.TrimPrefix(r.model.URL(), "http://")); err == nil {
		own[model.Port()] = true
	}
	for _, e := range h.Of(history.Listen) {
		if address, err := netip.ParseAddrPort(e.Address); err == nil {
			own[address.Port()] = true
		}
	}
	hosts := map[string]string{}
	for _, e := range h.Of(history.LookedUp) {
		hosts[e.Address] = e.Traffic.Host
	}
	for _, e := range h.After(after).Of(history.Connect) {
		address, err := netip.ParseAddrPort(e.Address)
		place := cmp.Or(hosts[address.Addr().String()], e.Address)
		switch {
		case err != nil, address.Port() == 0, place == e.Address && address.Addr().IsLoopback() && own[address.Port()]:
			continue
		case address.Port() == 53 && r.NoNetwork() == nil: // The sandbox's own server has the names.
			continue
		case address.Port() == 53:
			place = "a DNS server"
		}
		if !slices.Contains(places, place) && len(places) < mostListed {
			places = append(places, place)
		}
	}
	return places
}

// soughtConfig picks, of the paths that were not there, those that look like an agent's config.
func soughtConfig(lookups []observe.Lookup, home, workspace string) []string {
	var (
		configFile = regexp.MustCompile(`(\.(jsonc?|json5|toml|ya?ml|ini|conf|env)|rc|/config|/settings)$`)
		dotFolder  = regexp.MustCompile(`^~/(\.config/|\.)[^/.]+$`)
		telling    = regexp.MustCompile(`(?i)(config|settings|provider|model)[^/]*$|^~/\.config/`)
		// These belong to runtimes, package managers, shells and git.
		notAgents = regexp.MustCompile(`(^|/)(node_modules|\.?cache|\.?git\w*|\.npm\w*|\.node_\w+|\.(bash|zsh|net|curl)rc|` +
			`\.?(package(-lock)?|[tj]sconfig|bunfig|deno|pyproject)\.\w+|\.config$|\.local$|src$)(/|$)`)
	)
	var ranked [4][]string
	for _, l := range lookups {
		path := l.Path
		switch {
		case l.Found:
			continue
		case history.Within(path, home):
			path = "~" + strings.TrimPrefix(path, home)
		case history.Within(path, workspace):
			path, _ = filepath.Rel(workspace, path) // Both are absolute.
		default:
			continue
		}
		inHome, isFile := strings.HasPrefix(path, "~/"), configFile.MatchString("/"+path)
		switch {
		case notAgents.MatchString(path), strings.Count(path, "/") > deepestConfig:
		case isFile && inHome && telling.MatchString(path):
			ranked[0] = append(ranked[0], path)
		case isFile && inHome:
			ranked[1] = append(ranked[1], path)
		case isFile:
			ranked[2] = append(ranked[2], path)
		case dotFolder.MatchString(path):
			// An agent that finds no folder may not look for the files in it.
			ranked[3] = append(ranked[3], path+"/")
		}
	}
	all := slices.Concat(ranked[:3]...)
	if len(ranked[0])+len(ranked[1]) == 0 {
		all = append(ranked[3], all...)
	}
	return all[:min(len(all), mostListed)]
}
