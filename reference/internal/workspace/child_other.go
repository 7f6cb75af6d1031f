//go:build !linux

package workspace

import "syscall"

// childAttributes gives git a process group, so that a cancel reaches its
// helpers. There is no parent-death signal here: if we are killed, git ends
// when it loses the relay or its pipes.
func childAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true}
}
