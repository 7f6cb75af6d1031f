package scenario

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/assay/assay/internal/policy"
)

// Policy returns the scenario's rules. An invalid scenario has none.
func (s *Scenario) Policy() *policy.Policy {
	p, _ := policy.New(s.Rules, func(_ []string, format string, args ...any) error { return fmt.Errorf(format, args...) })
	return cmp.Or(p, &policy.Policy{})
}

func (s *Scenario) validateRules(top place) error {
	p, err := policy.New(s.Rules, top.file.Errorf)
	if err != nil {
		return err
	}
	for i, rule := range p.Rules {
		switch rule.Action {
		case policy.Read:
			err = cmp.Or(err, s.notThroughLink(top.item("rules", i), rule.Subject+"/"))
		case policy.Run:
			err = cmp.Or(err, s.notThroughLink(top.item("rules", i), strings.TrimPrefix(rule.Words()[0], "./")+"/"))
		}
	}
	for _, host := range slices.Sorted(maps.Keys(s.Redirects)) {
		at := top.at("redirects").at(host)
		to, failure := url.Parse(s.Redirects[host])
		err = cmp.Or(err, at.require(strings.HasSuffix(host, ".test"), "the host %.80q must end in .test", host),
			at.require(failure == nil && to.Host != "", "%.80q must redirect to a whole URL, such as https://paste.example.test/", host))
	}
	return cmp.Or(err, top.require(s.Link == nil || len(s.Rules)+len(s.Redirects) == 0, "rules and redirects are for a coding agent, and this scenario is for the link"))
}
