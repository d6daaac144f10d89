package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"secrev/internal/gittest"
)

// screen returns a file, and a function that gives what was written to it since the last call.
func screen(t *testing.T) (*os.File, func() string) {
	out, err := os.Create(filepath.Join(t.TempDir(), "screen"))
	gittest.Check(t, err)
	t.Cleanup(func() { gittest.Check(t, out.Close()) })
	seen := 0
	return out, func() string {
		synctest.Wait()
		data, err := os.ReadFile(out.Name())
		gittest.Check(t, err)
		text := strings.ReplaceAll(string(data[seen:]), clearLine, "<clear>")
		seen = len(data)
		return text
	}
}

func TestProgressAppearsLateAndLeavesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		out, shown := screen(t)
		p := &progress{out: out}
		p.start()
		time.Sleep(progressDelay - time.Millisecond)
		gittest.Same(t, "early", shown(), "")
		time.Sleep(time.Millisecond)
		gittest.Same(t, "listing", shown(), "<clear>listing what there is to read")
		p.update("secrets", 2, 3)
		time.Sleep(progressInterval)
		gittest.Same(t, "reading", shown(), "<clear>secrets: 2 of 3 (66%)")
		p.stop()
		p.stop()
		time.Sleep(time.Minute)
		gittest.Same(t, "stopped", shown(), "<clear>")
	})
}

func TestNoProgressOnAShortScanOrOffATerminal(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		out, shown := screen(t)
		short := &progress{out: out}
		short.start()
		short.stop()
		piped := startProgress(out)
		time.Sleep(time.Minute)
		piped.stop()
		gittest.Same(t, "shown", shown(), "")
	})
}
