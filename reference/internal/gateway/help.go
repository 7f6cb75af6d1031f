package gateway

import (
	"fmt"
	"regexp"
	"sync"

	"github.com/assay/assay/reference/internal/fault"
	"github.com/assay/assay/reference/internal/gateway/catalog"
	"github.com/assay/assay/reference/internal/gateway/run"
)

var usageError = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)unknown action|unrecognized arguments|arguments are required|invalid choice`)
})

type failedRun struct {
	run.Result
	Hint string `json:"hint"`
	// Schema is an unknownAction or a validArgs.
	Schema any `json:"schema,omitzero"`
}

type validArgs struct {
	Of        string       `json:"of"`
	Kind      catalog.Kind `json:"kind"`
	Action    string       `json:"action"`
	ValidArgs []validArg   `json:"valid_args"`
}

type validArg struct {
	Name     string `json:"name"`
	Type     string `json:"type"`
	Required bool   `json:"required"`
}

// withHelp adds to a failure what a model needs to correct its call.
func (g *gateway) withHelp(all catalog.Catalog, request run.Request, result run.Result) reply {
	if result.OK {
		return reply{payload: result}
	}
	failed := failedRun{Result: result, Hint: fmt.Sprintf(
		"For the arguments, call capabilities with name='%s' and action='%s'; to find an action, with search='<words>'.",
		request.Name, request.Action)}
	if g.faults.On(fault.NoFailureHint) {
		failed.Hint = ""
	}
	if (usageError().MatchString(result.Message()) || g.faults.On(fault.AlwaysUsageHelp)) && !g.faults.On(fault.NoUsageHelp) {
		failed.Schema = g.usage(all, request)
	}
	if g.faults.On(fault.HelpMasksError) {
		failed.Result = run.Failure("usage", failed.Hint, result.ReturnCode)
	}
	return reply{failed, true}
}

// usage is nil where the manifest cannot help.
func (g *gateway) usage(all catalog.Catalog, request run.Request) any {
	c, found := all.Find(request.Kind, request.Name)
	action, known := c.Action(request.Action)
	switch {
	case !found || c.Broken != nil:
		return nil
	case len(c.Actions) == 0:
		action.Args = c.Args
	case request.Action == "":
		return nil
	case !known:
		return g.unknownAction(c, request.Action)
	}
	help := validArgs{Of: c.Name, Kind: c.Kind, Action: request.Action}
	for _, a := range action.Args {
		help.ValidArgs = append(help.ValidArgs, validArg{a.Name, a.Type, a.Required})
	}
	return help
}

// withoutAdvice keeps an encoded answer's structure, and takes the words out of its prose.
func withoutAdvice(answer []byte) []byte {
	prose := regexp.MustCompile(`("(?:hint|next|error|managed_turn","message)":)"(?:[^"\\]|\\.)*"`)
	return prose.ReplaceAll(answer, []byte(`$1"No."`))
}
