//go:build !linux

package confine

// Sandboxed reports whether a program's reading of files is restricted.
func Sandboxed() bool { return false }

// Describe says in one line what restricts a program's files and network.
func Describe() string {
	return "only Linux has Landlock: a tool can read what this user can, and its network is open"
}
