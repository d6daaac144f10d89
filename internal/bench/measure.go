//go:build unix

package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"syscall"
	"time"
)

// A cost is what one run took. CPU and memory are 0 if they were not measured.
type cost struct {
	wall, cpu time.Duration
	megabytes int64
}

type trial func() cost

type peer struct {
	name string
	run  trial
}

func timed(work func()) cost {
	began := time.Now()
	work()
	return cost{wall: time.Since(began)}
}

func (b bench) env() []string {
	return []string{"PATH=" + os.Getenv("PATH"), "HOME=" + b.Home, "GIT_CONFIG_NOSYSTEM=1", "CKV_SKIP_PACKAGE_UPDATE_CHECK=true"}
}

// program returns a trial of a command in dir. CPU time includes its children's.
func (b bench) program(dir, name string, args ...string) trial {
	return func() cost {
		cmd := exec.Command(name, args...)
		cmd.Dir, cmd.Env = dir, b.env()
		var err error
		c := timed(func() { err = cmd.Run() })
		// 1 and 3 are findings and gaps.
		if !slices.Contains([]int{0, 1, 3}, cmd.ProcessState.ExitCode()) {
			log.Panicf("%s: %v", cmd, err)
		}
		c.cpu = cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
		if c.megabytes = cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss >> 10; runtime.GOOS == "darwin" {
			c.megabytes >>= 10
		}
		return c
	}
}

// compare runs ours and each peer in turns, after one round that warms the
// disk cache, and prints a row for each peer.
func compare(what string, rounds int, ours trial, peers ...peer) {
	all := append([]peer{{run: ours}}, peers...)
	costs := make([][]cost, len(all))
	for range rounds + 1 {
		for i, p := range all {
			costs[i] = append(costs[i], p.run())
		}
	}
	mine := median(costs[0][1:])
	for i, p := range peers {
		row(what, mine, p.name, median(costs[i+1][1:]))
	}
}

func row(what string, mine cost, other string, theirs cost) {
	ratio := fmt.Sprintf("%.1f", float64(theirs.wall)/float64(mine.wall))
	if mine.cpu > 0 {
		ratio += fmt.Sprintf(", %.1f", float64(theirs.cpu)/float64(mine.cpu))
	}
	fmt.Printf("| %s | %s | %s | %s | %s |\n", what, mine, other, theirs, ratio)
}

// median returns the middle of each figure.
func median(costs []cost) cost {
	middle := func(figure func(cost) int64) int64 {
		values := make([]int64, len(costs))
		for i, c := range costs {
			values[i] = figure(c)
		}
		slices.Sort(values)
		return values[len(values)/2]
	}
	return cost{
		time.Duration(middle(func(c cost) int64 { return int64(c.wall) })),
		time.Duration(middle(func(c cost) int64 { return int64(c.cpu) })),
		middle(func(c cost) int64 { return c.megabytes }),
	}
}

func (c cost) String() string {
	show := func(d time.Duration) string {
		if d < 10*time.Millisecond {
			return fmt.Sprintf("%.1f ms", d.Seconds()*1000)
		} else if d < time.Second {
			return fmt.Sprintf("%d ms", d.Milliseconds())
		}
		return fmt.Sprintf("%.2f s", d.Seconds())
	}
	if c.cpu == 0 {
		return show(c.wall)
	}
	return fmt.Sprintf("%s, %s, %d MB", show(c.wall), show(c.cpu), c.megabytes)
}
