// Package observe looks at what a target really did: to files, to refs, with secrets and with processes.
//
// The target arranged whatever is looked at, so no observer follows a link, opens a FIFO or a device,
// or fails because something vanished.
package observe
