//go:build unix && !linux

package confine

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"
)

func executable() (string, error) { return os.Executable() }

func restrict(Command) error { return nil }

const memoryInterval = time.Second

// resident sums the resident bytes of a process group.
func resident(group int) (total int64) {
	table, _ := exec.Command("/bin/ps", "-A", "-o", "pgid=", "-o", "rss=").Output()
	for line := range strings.Lines(string(table)) {
		var id, kib int64
		if _, err := fmt.Sscan(line, &id, &kib); err == nil && id == int64(group) {
			total += kib << 10
		}
	}
	return total
}
