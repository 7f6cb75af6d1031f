//go:build linux && (amd64 || arm64)

package observe

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A notification is the kernel's struct seccomp_notif: a system call that waits for our answer.
type notification struct {
	id     uint64
	tid, _ uint32
	number int32
	arch   uint32
	pc     uint64
	args   [6]uint64
}

// The offsets in struct seccomp_data, which a filter reads in words of 32 bits.
const numberWord, archWord, pcWord = 0, 4, 8

func lowWord(arg int) uint32  { return uint32(16 + 8*arg) }
func highWord(arg int) uint32 { return lowWord(arg) + 4 }

// A test is true if the masked word has the value, or with negate any other.
type test struct {
	word, mask, value uint32
	negate            bool
}

func anyBit(word, mask uint32) test  { return test{word: word, mask: mask, negate: true} }
func equals(word, value uint32) test { return test{word: word, mask: math.MaxUint32, value: value} }

// foreignCalls are open, creat, link, unlink, execve, rename, mkdir, brk and openat, as i386 and 32-bit ARM
// number them. They are not decoded: the first one starts the polling.
var foreignCalls = []uint32{5, 8, 9, 10, 11, 38, 39, 45, 295, 322}

// x32Bit marks the calls of another ABI that has amd64's architecture number.
const x32Bit = 0x40000000

// filter returns the BPF program that sends us the calls in traps, and if asked those in lookupCalls,
// but for an execve by the instruction at ownPC.
//
// That is our own. Go forks with vfork, and the thread cannot be stopped until the child's exec. If that
// waited for an answer, a garbage collection in between would stop the goroutine that gives it, for ever.
func filter(ownPC uint64, withLookups bool) []unix.SockFilter {
	type program = []unix.SockFilter
	load := func(word uint32) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: word}
	}
	answer := func(action uint32) unix.SockFilter { return unix.SockFilter{Code: unix.BPF_RET, K: action} }
	onlyIf := func(op uint16, k uint32, negate bool, body ...unix.SockFilter) program {
		jump := unix.SockFilter{Code: unix.BPF_JMP | op, K: k, Jf: uint8(len(body))}
		if negate {
			jump.Jt, jump.Jf = jump.Jf, 0
		}
		return append(program{jump}, body...)
	}
	notify, allow := answer(unix.SECCOMP_RET_USER_NOTIF), answer(unix.SECCOMP_RET_ALLOW)

	foreign := program{load(numberWord)}
	for _, number := range foreignCalls {
		foreign = append(foreign, onlyIf(unix.BPF_JEQ, number, false, notify)...)
	}
	all := append(program{load(archWord)}, onlyIf(unix.BPF_JEQ, nativeArch, true, append(foreign, allow)...)...)
	all = append(all, load(numberWord))
	all = append(all, onlyIf(unix.BPF_JSET, x32Bit, false, notify)...)
	// A ring's operations pass no filter. Programs fall back to system calls, as they must in most containers.
	all = append(all, onlyIf(unix.BPF_JEQ, unix.SYS_IO_URING_SETUP, false, answer(unix.SECCOMP_RET_ERRNO|uint32(unix.ENOSYS)))...)
	ownExec := onlyIf(unix.BPF_JEQ, uint32(ownPC), false, append(program{load(pcWord + 4)}, onlyIf(unix.BPF_JEQ, uint32(ownPC>>32), false, allow)...)...)
	all = append(all, onlyIf(unix.BPF_JEQ, unix.SYS_EXECVE, false, slices.Concat(program{load(pcWord)}, ownExec, program{notify})...)...)
	if withLookups {
		for number := range lookupCalls {
			all = append(all, onlyIf(unix.BPF_JEQ, uint32(number), false, notify)...)
		}
	}
	for number, trap := range traps {
		body := program{notify}
		if len(trap.when) > 0 {
			body = nil
			for _, t := range trap.when {
				body = append(body, load(t.word), unix.SockFilter{Code: unix.BPF_ALU | unix.BPF_AND, K: t.mask})
				body = append(body, onlyIf(unix.BPF_JEQ, t.value, t.negate, notify)...)
			}
			body = append(body, allow)
		}
		all = append(all, onlyIf(unix.BPF_JEQ, uint32(number), false, body...)...)
	}
	return append(all, allow)
}

// A listener is the descriptor on which a filter's notifications arrive.
type listener int

// installFilter filters the calling thread, and so whatever it forks, for good.
func installFilter(program []unix.SockFilter) (listener, error) {
	header := unix.SockFprog{Len: uint16(len(program)), Filter: &program[0]}
	// With WAIT_KILLABLE_RECV, of Linux 5.19, a signal cannot interrupt a call that we have received.
	flags := uintptr(unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW | unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV)
	install := func() (listener, unix.Errno) {
		fd, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&header)))
		return listener(fd), errno
	}
	l, errno := install()
	if errno == unix.EINVAL {
		flags &^= unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV
		l, errno = install()
	}
	if errno == unix.EACCES && unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == nil {
		l, errno = install()
	}
	if errno != 0 {
		return -1, fmt.Errorf("installing a seccomp filter: %w", errno)
	}
	// A kernel that can let a call go on, as it can since 5.5, objects only to the id.
	if err := l.resume(0); !errors.Is(err, unix.ENOENT) {
		closeFD(int(l))
		return -1, fmt.Errorf("answering a seccomp notification: %w", err)
	}
	// Since 6.6 the caller and we can take turns on one processor, which is several times faster.
	_ = unix.IoctlSetInt(int(l), unix.SECCOMP_IOCTL_NOTIF_SET_FLAGS, unix.SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP)
	return l, nil
}

func ioctl[T any](fd int, request uintptr, arg *T) error {
	for {
		switch _, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(fd), request, uintptr(unsafe.Pointer(arg))); errno {
		case 0:
			return nil
		case unix.EINTR:
		default:
			return errno
		}
	}
}

func (l listener) receive() (n notification, err error) {
	err = ioctl(int(l), unix.SECCOMP_IOCTL_NOTIF_RECV, &n)
	return n, err
}

// resume lets a call go on as if there were no filter.
func (l listener) resume(id uint64) error {
	return ioctl(int(l), unix.SECCOMP_IOCTL_NOTIF_SEND, &response{id: id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE})
}

// fail ends a call with an error.
func (l listener) fail(id uint64, errno unix.Errno) error {
	return ioctl(int(l), unix.SECCOMP_IOCTL_NOTIF_SEND, &response{id: id, errno: -int32(errno)})
}

// A response is the kernel's struct seccomp_notif_resp.
type response struct {
	id, _ uint64
	errno int32
	flags uint32
}

// answerWith ends a call with a copy of one of our descriptors as its result.
func (l listener) answerWith(id uint64, fd int, flags uint32) error {
	return ioctl(int(l), unix.SECCOMP_IOCTL_NOTIF_ADDFD, &struct {
		id                         uint64
		flags, source, new, fdFlag uint32
	}{id: id, flags: unix.SECCOMP_ADDFD_FLAG_SEND, source: uint32(fd), fdFlag: flags})
}

// waiting reports whether a call's thread still waits for the answer.
func (l listener) waiting(id uint64) bool {
	return ioctl(int(l), unix.SECCOMP_IOCTL_NOTIF_ID_VALID, &id) == nil
}

// A forker is a thread that has the filter and forks every target, so that no shim has to run in between.
type forker struct {
	tid  int
	jobs chan func()
}

func newForker(program []unix.SockFilter) (f *forker, l listener, err error) {
	f = &forker{jobs: make(chan func())}
	go func() {
		runtime.LockOSThread() // Never unlocked, so the thread ends with the goroutine.
		for job := range f.jobs {
			job()
		}
	}()
	if f.run(func() { f.tid = unix.Gettid(); l, err = installFilter(program) }); err != nil {
		f.close()
	}
	return f, l, err
}

func (f *forker) run(job func()) {
	done := make(chan struct{})
	f.jobs <- func() { job(); close(done) }
	<-done
}

func (f *forker) close() { close(f.jobs) }

// systemCallPC finds the one instruction by which this program makes system calls, by trapping a harmless one.
var systemCallPC = sync.OnceValues(func() (uint64, error) {
	f, l, err := newForker(filter(0, false))
	if err != nil {
		return 0, err
	}
	defer f.close()
	defer closeFD(int(l)) // That ends the call.
	f.jobs <- func() { _, _, _ = unix.Syscall(unix.SYS_MSYNC, 0, 0, 0) }
	for {
		// A signal may take the call back, and then it is made again.
		if n, err := l.receive(); !errors.Is(err, unix.ENOENT) {
			return n.pc, err
		}
	}
})

func closeFD(fd int) { _ = unix.Close(fd) } // Nothing is written through the observer's descriptors.
