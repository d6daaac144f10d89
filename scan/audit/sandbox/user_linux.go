package sandbox

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"
)

// nobody is the user and group that root's commands run as. As root itself they
// would have no limit on processes, and could read all that they can see.
const nobody = 65534

// unprivileged calls start on a thread of its own, whose end kills what it
// started. start is given where to find each of paths, and who to run as.
func unprivileged(paths []string, start func(sources []string, user *syscall.Credential) error) error {
	done := make(chan error)
	go func() {
		// The thread is not unlocked, so it ends with this goroutine, and its mounts with it.
		runtime.LockOSThread()
		switch {
		case unix.Gettid() == os.Getpid():
			// The main thread cannot end. While we hold it, the next try gets another.
			defer runtime.UnlockOSThread()
			done <- unprivileged(paths, start)
		case os.Geteuid() != 0:
			done <- start(paths, nil)
		default:
			sources, err := expose(paths)
			if err != nil {
				done <- fmt.Errorf("root could not hand over to nobody (%w); run secrevd as an ordinary user", err)
				return
			}
			done <- start(sources, &syscall.Credential{Uid: nobody, Gid: nobody})
		}
	}()
	return <-done
}

// expose mounts paths where any user can reach them, even those below /root.
// Only this thread and its children see the mounts.
func expose(paths []string) (sources []string, err error) {
	if err := unix.Unshare(unix.CLONE_NEWNS); err != nil {
		return nil, err
	}
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_SLAVE, ""); err != nil {
		return nil, err
	}
	unix.Umask(0o022) // It is now this thread's own.
	// They are opened first, since some may lie below what is mounted next.
	var opened []*os.File
	defer func() { closeAll(opened...) }()
	for _, path := range paths {
		f, err := os.OpenFile(path, unix.O_PATH, 0)
		if err != nil {
			return nil, err
		}
		opened = append(opened, f)
	}
	if err := unix.Mount("tmpfs", "/tmp", "tmpfs", unix.MS_NOSUID|unix.MS_NODEV, "mode=755"); err != nil {
		return nil, err
	}
	for i, f := range opened {
		source := fmt.Sprint("/tmp/", i)
		if info, statErr := f.Stat(); statErr == nil && info.IsDir() {
			err = os.Mkdir(source, 0o755)
		} else {
			err = errors.Join(statErr, os.WriteFile(source, nil, 0o644))
		}
		if err = errors.Join(err, unix.Mount(fmt.Sprint("/proc/thread-self/fd/", f.Fd()), source, "", unix.MS_BIND|unix.MS_REC, "")); err != nil {
			return nil, err
		}
		sources = append(sources, source)
	}
	return sources, nil
}
