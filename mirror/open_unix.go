//go:build unix

package mirror

import "syscall"

// openFlags refuse a link, and do not wait on a pipe, that took a file's place
// after it was listed.
const openFlags = syscall.O_NOFOLLOW | syscall.O_NONBLOCK
