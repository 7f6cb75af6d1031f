//go:build !linux

package sandbox

// guardWorker has nothing to do where there are no subreapers.
func guardWorker() error { return nil }
