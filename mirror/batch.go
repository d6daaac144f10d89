package mirror

import (
	"bufio"
	"context"
	"encoding/hex"
	"fmt"
	"hash"
	"io"
	"os/exec"
	"strconv"
	"strings"
	"sync"

	"secrev/mirror/internal/stored"
)

// batches reads through long-lived cat-file processes, one for each answer
// that is open at a time.
type batches struct {
	git  git
	mu   sync.Mutex
	idle []*batch
}

// smallDeltaCache replaces git's 96 MiB, which it would spend longer filling than
// it saves: the versions of a file are read one after another.
const smallDeltaCache = "core.deltaBaseCacheLimit=16m"

type batch struct {
	cmd    *exec.Cmd
	in     io.Writer
	out    *bufio.Reader
	stderr capped
}

func (p *batches) take() (*batch, error) {
	p.mu.Lock()
	if n := len(p.idle); n > 0 {
		b := p.idle[n-1]
		p.idle = p.idle[:n-1]
		p.mu.Unlock()
		return b, nil
	}
	p.mu.Unlock()

	// The process outlives any one caller's context; ask watches that.
	b := &batch{cmd: p.git.command(context.Background(), "-c", smallDeltaCache, "cat-file", "--batch")}
	var err error
	if b.in, err = b.cmd.StdinPipe(); err != nil {
		return nil, err
	}
	out, err := b.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	b.out, b.cmd.Stderr = bufio.NewReaderSize(out, 64<<10), &b.stderr
	return b, b.cmd.Start()
}

func (p *batches) give(b *batch) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, b)
}

func (p *batches) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, b := range p.idle {
		_ = b.end(io.EOF) // An idle process has nothing to tell.
	}
	p.idle = nil
}

func (b *batch) kill() { _ = b.cmd.Process.Kill() }

// end stops the process, and explains cause with what git said.
func (b *batch) end(cause error) error {
	b.kill()
	_ = b.cmd.Wait() // It was killed, or has already failed.
	return gitError("cat-file", b.stderr.buf.String(), cause)
}

// An answer is the content of one object, as git streams it. Read and Close
// fail if the content does not hash to its id, which git itself does not check.
type answer struct {
	id, kind   string
	size, left int64
	sum        hash.Hash
	err        error
	batch      *batch
	pool       *batches
	unwatch    func() bool
}

func (p *batches) ask(ctx context.Context, id string) (*answer, error) {
	if !IsObjectID(id) {
		return nil, fmt.Errorf("%q is not an object id", id)
	}
	b, err := p.take()
	if err != nil {
		return nil, err
	}
	a := &answer{id: id, batch: b, pool: p, unwatch: context.AfterFunc(ctx, b.kill)}
	_, _ = io.WriteString(b.in, id+"\n") // If git cannot be told, its missing answer shows that.
	line, err := b.out.ReadString('\n')
	fields := strings.Fields(line)
	if err == nil && len(fields) < 3 {
		a.release(nil)
		return nil, fmt.Errorf("object %s is missing from the repository, or damaged", id)
	} else if err == nil {
		a.kind = fields[1]
		a.size, err = strconv.ParseInt(fields[2], 10, 64)
	}
	if err != nil {
		a.release(err)
		return nil, a.err
	}
	a.left, a.sum = a.size, stored.StartHash(nil, id, a.kind, a.size)
	return a, nil
}

// release returns the process to the pool, or ends it if it is out of step.
func (a *answer) release(cause error) {
	switch alive := a.unwatch(); {
	case cause != nil:
		a.err = a.batch.end(cause)
	case alive:
		a.pool.give(a.batch)
	default:
		a.err = a.batch.end(context.Canceled)
	}
	a.batch = nil
}

func (a *answer) Read(p []byte) (int, error) {
	if a.err != nil {
		return 0, a.err
	}
	if a.left == 0 {
		if a.release(a.check()); a.err == nil {
			a.err = io.EOF
		}
		return 0, a.err
	}
	n, err := a.batch.out.Read(p[:min(int64(len(p)), a.left)])
	a.left -= int64(n)
	a.sum.Write(p[:n])
	if err != nil {
		a.release(io.ErrUnexpectedEOF)
	}
	return n, a.err
}

// check reads the newline after the content, and compares the hash with the id.
func (a *answer) check() error {
	if _, err := a.batch.out.ReadByte(); err != nil {
		return io.ErrUnexpectedEOF
	}
	if hex.EncodeToString(a.sum.Sum(nil)) != a.id {
		return fmt.Errorf("object %s is damaged: its content does not match its id", a.id)
	}
	return nil
}

// Close reads and checks what is left, unless that is a lot.
func (a *answer) Close() error {
	const worthDraining = 8 << 20
	if a.batch != nil && a.left > worthDraining {
		a.release(io.ErrClosedPipe)
		return nil
	}
	_, err := io.Copy(io.Discard, a)
	return err
}
