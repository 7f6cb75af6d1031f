package observe

import "golang.org/x/sys/unix"

const nativeArch = unix.AUDIT_ARCH_AARCH64

// legacyTraps is empty: arm64 has only the calls that take a folder's descriptor.
var legacyTraps map[int32]trap

// legacyLookupCalls is empty for the same reason.
var legacyLookupCalls map[int32]lookupCall
