package tools

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"secrev/scan"
	"secrev/scan/tools/confine"
)

// A batch is a private copy of some units, each in a numbered folder, for one
// call of an adapter's run.
type batch struct {
	// files has all that were copied, context included.
	files []*file
	// dir is the program's working folder, which holds only the numbered folders.
	dir string
	// env is added to the program's environment.
	env []string

	tool          *tool
	program, root string
	byArg         map[string]*file
	strays        map[string]bool
}

// args returns the arg of each file that is not context.
func (b *batch) args() (args []string) {
	for _, f := range b.files {
		if !f.context {
			args = append(args, f.arg)
		}
	}
	return args
}

// file returns the file that a report names, by its arg or absolute path. Any
// other name counts as unexpected, and gives a blank file that nothing reads.
func (b *batch) file(name string) *file {
	arg := strings.TrimPrefix(filepath.ToSlash(name), filepath.ToSlash(b.dir))
	if f := b.byArg[path.Clean("/" + arg)[1:]]; f != nil {
		return f
	}
	b.strays[name] = true
	return &file{}
}

// write puts a file of ours, such as rules, outside dir, and returns its absolute path.
func (b *batch) write(name string, data []byte) (string, error) {
	name = filepath.Join(b.root, name)
	return name, os.WriteFile(name, data, 0o600)
}

// exec runs the program, confined. An exit code is no error; a crash or a
// passed limit is.
func (b *batch) exec(ctx context.Context, args ...string) (confine.Output, error) {
	t, s := b.tool, b.tool.settings
	if s.needSandbox && !confine.Sandboxed() {
		return confine.Output{}, fmt.Errorf("%s was not run, since SECREV_TOOL_SANDBOX is required and %s", t.name, confine.Describe())
	}
	readable := slices.Concat(installation(b.program), t.readable, s.readable)
	if t.network {
		for _, name := range certificateVariables {
			readable = append(readable, os.Getenv(name))
		}
	}
	out, err := confine.Run(ctx, confine.Command{
		Path: b.program, Args: args, Dir: b.dir, Scratch: b.root,
		Env:  slices.Concat(environment(b.program, filepath.Join(b.root, "home"), filepath.Join(b.root, "tmp"), t.network), t.env, b.env),
		Read: readable, Private: s.private, Network: t.network,
		Timeout: s.timeout, Memory: s.memory,
	})
	if err != nil {
		err = fmt.Errorf("%s %w", t.name, err)
	}
	return out, err
}

// decode reads a JSON report into v, if the exit code is 0 or one of also. The
// adapter must still check that it has the fields that every report has.
func (b *batch) decode(out confine.Output, v any, also ...int) error {
	empty := len(bytes.TrimSpace(out.Stdout)) == 0
	switch {
	case out.Code != 0 && (empty || !slices.Contains(also, out.Code)):
		return b.exited(out)
	case empty:
		return errors.New(b.tool.name + " printed no report")
	case json.Unmarshal(out.Stdout, v) != nil:
		return b.garbled()
	}
	return nil
}

// garbled is the error for output that is not the program's report.
func (b *batch) garbled() error {
	return errors.New(b.tool.name + " printed something that is not its report")
}

// exited is the error for a wrong exit code, with the end of what the program said.
func (b *batch) exited(out confine.Output) error {
	const reach = 16 << 10
	end := out.Stderr
	if len(end) > reach {
		_, end, _ = bytes.Cut(end[len(end)-reach:], []byte("\n")) // Half a token would not be recognised.
	}
	said := strings.TrimSpace(scan.Redact(b.unquote(string(end))))
	if last := said[strings.LastIndexByte(said, '\n')+1:]; last != "" {
		return fmt.Errorf("%s ended with exit code %d: %s", b.tool.name, out.Code, last)
	}
	return fmt.Errorf("%s ended with exit code %d", b.tool.name, out.Code)
}

// unquote masks what a program's text quotes of the secrets in the batch. Out
// of its file, a line of a key is no longer seen as one.
func (b *batch) unquote(text string) string {
	for _, f := range b.files {
		if text != "" {
			text = f.survey().Hide(text)
		}
	}
	return text
}

// clean makes a program's text fit to keep: short, redacted, and with the
// repository's paths for those of the copy.
func (b *batch) clean(text string) string {
	if text == "" {
		return ""
	}
	pairs := []string{b.dir + string(filepath.Separator), "", b.root + string(filepath.Separator), "", b.root, "."}
	for _, f := range b.files {
		if strings.Contains(text, f.arg) {
			pairs = append(pairs, f.arg, f.item.Path)
		}
	}
	return shorten(scan.Redact(strings.NewReplacer(pairs...).Replace(text)), 300)
}
