package main

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/assay/assay/cmd/assay/internal/console"
	"github.com/assay/assay/internal/check"
	"github.com/assay/assay/runner"
	"github.com/assay/assay/suites"
	"github.com/assay/assay/vectors"
)

// A draftAgent runs single steps of one front, on each text that the target file has while init works on it.
type draftAgent struct {
	ctx   context.Context
	opts  runner.Options
	front string
	file  *os.File
	view  *console.Doctor

	surveys int
	// furthest is the first of the surveys in which the agent got furthest.
	furthest runner.Finding
}

func (a *draftAgent) write(text string) error {
	err := a.file.Truncate(0)
	if err == nil {
		_, err = a.file.WriteAt([]byte(text), 0)
	}
	if err != nil {
		return fmt.Errorf("writing the target file: %w", err)
	}
	return nil
}

func (a *draftAgent) Survey(text, trying string) (check.Survey, error) {
	finding, err := a.take(text, check.SurveyStep)
	if err != nil {
		return check.Survey{}, err
	}
	survey := check.ReadNote[check.Survey](finding.Note)
	if a.surveys++; a.surveys == 1 || survey.Reached > check.ReadNote[check.Survey](a.furthest.Note).Reached {
		a.furthest = finding
	}
	a.view.Tried(a.front, trying, survey.Reached)
	return survey, nil
}

func (a *draftAgent) Tryout(text string) (check.Tryout, error) {
	finding, err := a.take(text, check.TryoutStep)
	if err == nil && finding.Failed() {
		a.view.Finding(finding)
	}
	return check.ReadNote[check.Tryout](finding.Note), err
}

// take returns the last finding of the section: that of the step, or of what kept it from running.
func (a *draftAgent) take(text, step string) (last runner.Finding, err error) {
	if err := a.write(text); err != nil {
		return last, err
	}
	err = runner.Examine(a.ctx, onlyStep(a.front, step), a.opts, func(f runner.Finding) {
		switch {
		case f.Section == "" && a.surveys == 0:
			a.view.Finding(f)
		case f.Section == a.front && f.Step != runner.UntestedStep:
			last = f
		}
	})
	if err != nil {
		return last, fromRunner(err)
	}
	return last, nil
}

// onlyStep returns a catalog in which Examine finds nothing else to run.
func onlyStep(section, name string) runner.Catalog {
	return check.NewCatalog(func(pack *vectors.Pack) []check.Suite {
		all := check.Suites(suites.All, pack)
		for i, suite := range all {
			at := slices.IndexFunc(suite.Steps, func(step check.Step) bool { return step.Name == name })
			if suite.Section != section || at < 0 {
				// Its checks stay, since the file's require may name them. No target has a section without a name.
				all[i].Section = ""
				continue
			}
			all[i].Probe, all[i].Steps = nil, []check.Step{{Name: name, Run: suite.Steps[at].Run}}
		}
		return all
	})
}
