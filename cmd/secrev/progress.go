package main

import (
	"fmt"
	"os"
	"sync"
	"time"

	"golang.org/x/term"
)

// progress keeps one line up to date on a terminal, once a scan has run long
// enough for a person to wonder.
type progress struct {
	out     *os.File
	mu      sync.Mutex
	timer   *time.Timer
	scanner string
	done    int
	total   int
	shown   bool
	stopped bool
}

const (
	progressDelay    = 500 * time.Millisecond
	progressInterval = 100 * time.Millisecond
	clearLine        = "\r\x1b[K"
)

func startProgress(out *os.File) *progress {
	p := &progress{out: out}
	if term.IsTerminal(int(out.Fd())) && os.Getenv("TERM") != "dumb" {
		p.start()
	}
	return p
}

func (p *progress) start() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.timer = time.AfterFunc(progressDelay, p.draw)
}

func (p *progress) update(scanner string, done, total int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.scanner, p.done, p.total = scanner, done, total
}

func (p *progress) draw() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.stopped {
		return
	}
	if p.total == 0 {
		fmt.Fprint(p.out, clearLine+"listing what there is to read")
	} else {
		fmt.Fprintf(p.out, "%s%s: %d of %d (%d%%)", clearLine, p.scanner, p.done, p.total, 100*p.done/p.total)
	}
	p.shown = true
	p.timer.Reset(progressInterval)
}

// stop takes the line away. It may be called more than once.
func (p *progress) stop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.shown && !p.stopped {
		fmt.Fprint(p.out, clearLine)
	}
	p.stopped = true
}
