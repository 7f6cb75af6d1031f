//go:build !linux

package proctree

func adoptOrphans() error { return nil }

func descendants(func(child int) bool, func(child int)) []int { return nil }
