//go:build !linux

package observe

// Busy is always false here: only Linux shows the state of every thread cheaply.
func Busy() bool { return false }
