package decide

import (
	"regexp"
	"sync"
)

// lazily compiles a pattern when it is first used. Every git hook pays for
// start-up, and a clean commit needs none of ours.
func lazily(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
