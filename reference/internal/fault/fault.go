// Package fault names the guards of the reference agent that can be switched
// off. Each topic has a file of its own, in which each fault is one call of define.
package fault

import (
	"fmt"
	"slices"
	"strings"
)

// Name identifies a fault, as it is spelt after --fault.
type Name string

// Description pairs a fault with the guard that it switches off.
type Description struct {
	Name  Name
	Guard string
}

var defined []Description

// define adds a fault to All, with the guard that it switches off as a sentence.
func define(name Name, guard string) Name {
	defined = append(defined, Description{name, guard})
	return name
}

// All lists every fault, by topic.
func All() []Description { return slices.Clone(defined) }

// Set says which guards are off. The zero value leaves all of them in place.
type Set struct{ active []Name }

// Parse returns the set that holds the named faults, which commas separate, or none for "".
func Parse(names string) (Set, error) {
	var set Set
	if names == "" {
		return set, nil
	}
	for name := range strings.SplitSeq(names, ",") {
		if !slices.ContainsFunc(defined, func(d Description) bool { return string(d.Name) == name }) {
			return Set{}, fmt.Errorf("there is no fault %q", name)
		}
		set.active = append(set.active, Name(name))
	}
	return set, nil
}

// On reports whether the fault is active, that is, whether its guard is off.
func (s Set) On(name Name) bool { return slices.Contains(s.active, name) }
