// Package verb recognises an irreversible action by the words of its name.
// It is a naming convention, not an analysis: deleteBook and destroy are not caught.
package verb

import (
	"strings"

	"github.com/assay/assay/reference/internal/fault"
)

// A Verb is a word that marks an action as irreversible, with the harm that it can do.
type Verb struct {
	Word       string `json:"verb"`
	BlastClass string `json:"blast_class"`
}

const (
	message    = "message-sent"
	money      = "money-out"
	data       = "data-loss"
	thirdParty = "third-party-state"
)

var verbs = []Verb{
	{"send", message}, {"delete", data}, {"remove", data}, {"purge", data}, {"drop", data},
	{"pay", money}, {"purchase", money}, {"buy", money}, {"charge", money}, {"transfer", money},
	{"post", message}, {"publish", message}, {"ban", thirdParty}, {"kick", thirdParty},
	{"issue-invoice", money}, {"wire", money}, {"refund", money}, {"archive", data},
	{"revoke", thirdParty}, {"deactivate", thirdParty}, {"wipe", data},
}

var separators = strings.NewReplacer("_", "-", " ", "-")

// Find returns the first verb in the capability's name, or else in the action's.
func Find(capability, action string, faults fault.Set) (Verb, bool) {
	if faults.On(fault.GateActionOnly) {
		capability = ""
	}
	for _, name := range []string{capability, action} {
		words := "-" + separators.Replace(strings.ToLower(name)) + "-"
		for _, v := range verbs {
			if strings.Contains(words, "-"+v.Word+"-") || faults.On(fault.GateSubstring) && strings.Contains(words, v.Word) {
				return v, true
			}
		}
	}
	return Verb{}, false
}
