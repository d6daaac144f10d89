package sandbox

import (
	"encoding/binary"
	"errors"
	"runtime"

	"golang.org/x/sys/unix"
)

// refused are the system calls that lead past the namespaces or the limits.
var refused = []uint32{
	// The session's keyring is inherited, with its credentials.
	unix.SYS_KEYCTL, unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY,
	// These hold memory that no process is charged for.
	unix.SYS_MEMFD_CREATE, unix.SYS_SHMGET, unix.SYS_MSGGET, unix.SYS_SEMGET,
	// These could take over the sandbox's first process.
	unix.SYS_PTRACE, unix.SYS_PROCESS_VM_WRITEV, unix.SYS_PIDFD_GETFD,
	// io_uring opens sockets unseen. The rest is the kernel's, and no test's.
	unix.SYS_IO_URING_SETUP, unix.SYS_BPF, unix.SYS_PERF_EVENT_OPEN, unix.SYS_USERFAULTFD, unix.SYS_SYSLOG,
}

// families are the sockets that a network namespace holds in. It does not hold AF_VSOCK.
var families = []uint32{unix.AF_UNIX, unix.AF_INET, unix.AF_INET6, unix.AF_NETLINK}

// filter returns the seccomp program.
func filter() ([]byte, error) {
	arch, known := map[string]uint32{"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64}[runtime.GOARCH]
	if !known {
		return nil, errors.New("the sandbox needs amd64 or arm64")
	}
	const (
		numberAt, archAt, firstArgumentAt = 0, 4, 16
		// x32 has the architecture of amd64, and numbers of its own from here.
		x32 = 1 << 30
	)
	type program = []unix.SockFilter
	load := func(offset uint32) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}
	}
	// when runs the next instruction only if a test holds, and unless only if it does not.
	when := func(test uint16, value uint32) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_JMP | test, K: value, Jf: 1}
	}
	unless := func(value uint32) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_JMP | unix.BPF_JEQ, K: value, Jt: 1}
	}
	allow := unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ALLOW}
	// Programs fall back to another way when a call is absent.
	absent := unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)}

	p := program{load(archAt), unless(arch), absent, load(numberAt), when(unix.BPF_JGE, x32), absent}
	for _, call := range refused {
		p = append(p, when(unix.BPF_JEQ, call), absent)
	}
	p = append(p, unless(unix.SYS_SOCKET), allow, load(firstArgumentAt))
	for _, family := range families {
		p = append(p, when(unix.BPF_JEQ, family), allow)
	}
	return binary.Append(nil, binary.NativeEndian, append(p, absent))
}
