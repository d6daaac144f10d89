//go:build linux || darwin || freebsd

package disk

import "syscall"

// space returns the bytes that this user may still write to the disk that holds
// dir, and its size. Both are 0 if that is not known.
func space(dir string) (free, total int64) {
	var s syscall.Statfs_t
	if syscall.Statfs(dir, &s) != nil {
		return 0, 0
	}
	block := int64(s.Bsize) //nolint:unconvert // Its type differs between systems.
	return int64(s.Bavail) * block, int64(s.Blocks) * block
}
