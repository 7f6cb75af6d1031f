//go:build !linux

package acp

import "github.com/assay/assay/internal/observe"

// Only Linux tells of a change that is undone between two looks.
type notices struct{}

func newNotices(string) *notices        { return &notices{} }
func (*notices) cover(string)           {}
func (*notices) take() []observe.Change { return nil }
func (*notices) close()                 {}
