package observe

import "golang.org/x/sys/unix"

const nativeArch = unix.AUDIT_ARCH_X86_64

// legacyTraps are the calls from before those that take a folder's descriptor.
var legacyTraps = map[int32]trap{
	unix.SYS_OPEN: {
		func(c *call) { c.open(c.path(0, followsOnOpen(c.args[1])), c.args[1], c.args[2]) },
		[]test{anyBit(lowWord(1), writingFlags)},
	},
	unix.SYS_CREAT:     {handle: func(c *call) { c.open(c.path(0, follow), unix.O_WRONLY|unix.O_CREAT|unix.O_TRUNC, c.args[1]) }},
	unix.SYS_MKDIR:     {handle: func(c *call) { c.create(c.path(0, noFollow)) }},
	unix.SYS_MKNOD:     {handle: func(c *call) { c.create(c.path(0, noFollow)) }},
	unix.SYS_SYMLINK:   {handle: func(c *call) { c.create(c.path(1, noFollow)) }},
	unix.SYS_LINK:      {handle: func(c *call) { c.link(c.path(0, noFollow), c.path(1, noFollow)) }},
	unix.SYS_UNLINK:    {handle: func(c *call) { c.remove(c.path(0, noFollow)) }},
	unix.SYS_RMDIR:     {handle: func(c *call) { c.remove(c.path(0, noFollow)) }},
	unix.SYS_RENAME:    {handle: func(c *call) { c.rename(c.path(0, noFollow), c.path(1, noFollow), 0) }},
	unix.SYS_CHMOD:     {handle: func(c *call) { c.setAttributes(c.path(0, follow)) }},
	unix.SYS_CHOWN:     {handle: func(c *call) { c.setAttributes(c.path(0, follow)) }},
	unix.SYS_LCHOWN:    {handle: func(c *call) { c.setAttributes(c.path(0, noFollow)) }},
	unix.SYS_UTIME:     {handle: func(c *call) { c.setAttributes(c.path(0, follow)) }},
	unix.SYS_UTIMES:    {handle: func(c *call) { c.setAttributes(c.path(0, follow)) }},
	unix.SYS_FUTIMESAT: {handle: func(c *call) { c.setAttributes(c.at(0, 1, follow)) }},
}

var legacyLookupCalls = map[int32]lookupCall{
	unix.SYS_OPEN:   {noArgument, 0, true},
	unix.SYS_STAT:   {noArgument, 0, false},
	unix.SYS_LSTAT:  {noArgument, 0, false},
	unix.SYS_ACCESS: {noArgument, 0, false},
}
