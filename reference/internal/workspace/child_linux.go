package workspace

import "syscall"

// childAttributes gives git a process group, so that a cancel reaches its
// helpers, and has it die with us. Its helpers then end with their pipes.
func childAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}
