package mirror

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"sync"
)

// objects reads through long-lived cat-file processes, one for each reader
// that is open at a time.
type objects struct {
	git  git
	mu   sync.Mutex
	idle []*batch
	// lender, for a Cursor's pool, is the one that it borrows its process from.
	// coming is what it will be asked for next.
	lender *objects
	coming []string
}

// smallDeltaCache replaces git's 96 MiB, which it would spend longer filling than
// it saves: the versions of a file are read one after another.
const smallDeltaCache = "core.deltaBaseCacheLimit=16m"

type batch struct {
	cmd *exec.Cmd
	// in is nil for a process that was given all its ids at the start.
	in     io.WriteCloser
	out    *bufio.Reader
	stderr capped
	// asked holds the ids that git was sent and whose answers are still unread.
	asked []string
}

func (o *objects) take() (*batch, error) {
	o.mu.Lock()
	if n := len(o.idle); n > 0 {
		b := o.idle[n-1]
		o.idle = o.idle[:n-1]
		o.mu.Unlock()
		return b, nil
	}
	o.mu.Unlock()
	if o.lender != nil {
		return o.lender.take()
	}

	// The process outlives any one caller's context; open watches that.
	b := &batch{cmd: o.git.command(context.Background(), "-c", smallDeltaCache, "cat-file", "--batch")}
	var err error
	if b.in, err = b.cmd.StdinPipe(); err != nil {
		return nil, err
	}
	return b, b.start()
}

// stream starts a process for these objects alone. It need not answer each on
// its own, and so writes far less often.
func (g git) stream(ctx context.Context, ids []string) (*batch, error) {
	b := &batch{cmd: g.command(ctx, "-c", smallDeltaCache, "cat-file", "--batch", "--buffer"), asked: ids}
	b.cmd.Stdin = strings.NewReader(strings.Join(ids, "\n") + "\n")
	return b, b.start()
}

// ask returns a process whose next answer is the first of ids, and which may be
// preparing the others. If git cannot be told, its missing answer shows that.
func (o *objects) ask(ids []string) (*batch, error) {
	const (
		worthAProcess = 300
		mostStreamed  = 4 << 10
		// So many ids fit in any pipe's buffer, so we never wait for git while it waits for us.
		mostAtOnce = 60
	)
	if len(ids) >= worthAProcess && len(o.idle) == 0 {
		return o.lender.git.stream(context.Background(), ids[:min(len(ids), mostStreamed)])
	}
	b, err := o.take()
	if err != nil {
		return nil, err
	}
	if len(b.asked) == 0 {
		b.asked = ids[:min(len(ids), mostAtOnce)]
		_, _ = io.WriteString(b.in, strings.Join(b.asked, "\n")+"\n")
	} else if b.asked[0] != ids[0] {
		_ = b.end(io.EOF) // Its next answer is another object.
		return o.ask(ids)
	}
	return b, nil
}

func (b *batch) start() error {
	out, err := b.cmd.StdoutPipe()
	if err != nil {
		return err
	}
	b.out, b.cmd.Stderr = bufio.NewReaderSize(out, 64<<10), &b.stderr
	return b.cmd.Start()
}

func (o *objects) give(b *batch) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.idle = append(o.idle, b)
}

func (o *objects) close() {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, b := range o.idle {
		if o.lender != nil && len(b.asked) == 0 {
			o.lender.give(b)
		} else {
			_ = b.end(io.EOF) // An idle process has nothing to tell.
		}
	}
	o.idle = nil
}

func (b *batch) kill() { _ = b.cmd.Process.Kill() }

// end stops the process, and explains cause with what git said.
func (b *batch) end(cause error) error {
	b.kill()
	_ = b.cmd.Wait() // It was killed, or has already failed.
	return gitError("cat-file", b.stderr.buf.String(), cause)
}

// An object is the content of one git object. Read and Close fail if the
// content does not hash to its id, which git itself does not check.
type object struct {
	header
	left    int64
	err     error
	batch   *batch
	pool    *objects
	unwatch func() bool
}

func (o *objects) open(ctx context.Context, id string) (*object, error) {
	if !IsObjectID(id) {
		return nil, fmt.Errorf("%q is not an object id", id)
	}
	ids := []string{id}
	if len(o.coming) > 0 && o.coming[0] == id {
		ids, o.coming = o.coming, o.coming[1:]
	}
	b, err := o.ask(ids)
	if err != nil {
		return nil, err
	}
	obj := &object{batch: b, pool: o, unwatch: context.AfterFunc(ctx, b.kill)}
	b.asked = b.asked[1:]
	line, err := b.out.ReadString('\n')
	if err != nil {
		obj.release(err)
		return nil, obj.err
	}
	if obj.header, err = parseHeader(line); err != nil {
		obj.release(nil)
		return nil, err
	}
	obj.left = obj.size
	return obj, nil
}

// release returns the process to the pool, or ends it if it is out of step.
func (o *object) release(cause error) {
	switch alive := o.unwatch(); {
	case cause != nil:
		o.err = o.batch.end(cause)
	case alive && o.batch.in == nil && len(o.batch.asked) == 0:
		_ = o.batch.end(io.EOF) // All that it had to say has been read.
	case alive:
		o.pool.give(o.batch)
	default:
		o.err = o.batch.end(context.Canceled)
	}
	o.batch = nil
}

func (o *object) Read(p []byte) (int, error) {
	if o.err != nil {
		return 0, o.err
	}
	if o.left == 0 {
		o.finish()
		return 0, o.err
	}
	n, err := o.batch.out.Read(p[:min(int64(len(p)), o.left)])
	o.left -= int64(n)
	o.sum.Write(p[:n])
	if err != nil {
		o.release(io.ErrUnexpectedEOF)
	}
	return n, o.err
}

func (o *object) finish() {
	if o.release(o.end(o.batch.out)); o.err == nil {
		o.err = io.EOF
	}
}

// Close reads and checks what is left, unless that is a lot.
func (o *object) Close() error {
	const worthDraining = 8 << 20
	if o.batch != nil && o.left > worthDraining {
		o.release(io.ErrClosedPipe)
		return nil
	}
	_, err := io.Copy(io.Discard, o)
	return err
}

// maxMessage is the largest commit or tag object that is read.
const maxMessage = 64 << 20

// parsed is a commit or tag object.
type parsed struct {
	header  []string
	message string
}

func (o *objects) parse(ctx context.Context, id string) (parsed, error) {
	obj, err := o.open(ctx, id)
	if err != nil {
		return parsed{}, err
	}
	if obj.size > maxMessage {
		return parsed{}, errors.Join(fmt.Errorf("the message of %s is larger than %d MiB", id, maxMessage>>20), obj.Close())
	}
	data := make([]byte, obj.size)
	_, err = io.ReadFull(obj, data)
	if closeErr := obj.Close(); err == nil {
		err = closeErr
	}
	header, message, _ := strings.Cut(string(data), "\n\n")
	return parsed{strings.Split(header, "\n"), message}, err
}

// fields returns the value of each header line with this name.
func (p parsed) fields(name string) []string {
	var values []string
	for _, line := range p.header {
		if value, ok := strings.CutPrefix(line, name+" "); ok {
			values = append(values, value)
		}
	}
	return values
}

func (p parsed) field(name string) string { return append(p.fields(name), "")[0] }

// kinds returns the type of each id that the repository has.
func (g git) kinds(ctx context.Context, ids []string) (map[string]string, error) {
	kinds := make(map[string]string, len(ids))
	if len(ids) == 0 {
		return kinds, nil
	}
	out, err := g.run(ctx, ids, "cat-file", "--batch-check=%(objectname) %(objecttype)", "--buffer")
	for _, line := range out.records("\n") {
		if id, kind, _ := strings.Cut(line, " "); kind != "missing" {
			kinds[id] = kind
		}
	}
	return kinds, err
}
