//go:build !linux && !darwin && !freebsd

package disk

// space is not known here, so only the limit holds.
func space(string) (free, total int64) { return 0, 0 }
