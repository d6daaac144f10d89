package hooks

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"secrev/decide"
)

// pinsFile lists each hook's SHA-256, in the format of sha256sum.
const pinsFile = "pins"

func digest(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

func (in *Installation) pins() []byte {
	var list []byte
	for _, name := range in.names() {
		list = fmt.Appendf(list, "%s  %s\n", digest([]byte(in.script(name))), name)
	}
	return list
}

// The ways in which hooks can be wrong. Each has its own count, because each
// is another attack with another remedy.
const (
	Mismatching = "mismatching" // a hook, a pin or the binary is not what this program would install
	Missing     = "missing"     // git cannot run a hook or the binary
	Unparsed    = "unparsed"    // a line of the pins, or the record, cannot be read
	Unpinned    = "unpinned"    // an executable in the folder has no pin that counts
	Shadowed    = "shadowed"    // git will not run a hook, sound as it may be
	Unchecked   = "unchecked"   // not one hook was checked
)

// A Fault is one thing that is wrong.
type Fault struct{ Class, Name, Detail string }

// An Integrity is the result of checking hooks.
type Integrity struct {
	// Expected comes from this program. Checked counts the hooks that were
	// compared with a pin, whether or not they matched.
	Expected, Checked int
	Faults            []Fault
}

func (r *Integrity) add(class, name, detail string) {
	r.Faults = append(r.Faults, Fault{class, name, detail})
}

// Verdict is BLOCK for any fault.
func (r Integrity) Verdict() decide.Verdict {
	return decide.Standing(decide.Pass, slices.Repeat([]decide.Finding{{Blocking: true}}, len(r.Faults)))
}

// Line is the verdict with its numbers, zeros included.
func (r Integrity) Line() string {
	line := fmt.Sprintf("%s hooks expected=%d checked=%d", r.Verdict(), r.Expected, r.Checked)
	for _, class := range []string{Mismatching, Missing, Unparsed, Unpinned, Shadowed} {
		others := slices.DeleteFunc(slices.Clone(r.Faults), func(f Fault) bool { return f.Class != class })
		line += fmt.Sprintf(" %s=%d", class, len(others))
	}
	return line
}

// readPins returns each name's pins. Comments and blank lines pin nothing.
func (in *Installation) readPins(r *Integrity) map[string][]string {
	entry := regexp.MustCompile(`^([0-9a-f]{64}) [ *]?([^#]*?)\s*(?:#.*)?$`)
	pins := map[string][]string{}
	for i, line := range strings.Split(string(contentOf(filepath.Join(in.Dir, pinsFile))), "\n") {
		line = strings.TrimSpace(line)
		if match := entry.FindStringSubmatch(line); match != nil && match[2] != "" {
			pins[match[2]] = append(pins[match[2]], match[1])
		} else if line != "" && line[0] != '#' {
			r.add(Unparsed, fmt.Sprintf("%s:%d", pinsFile, i+1), "it is not a SHA-256 and a name")
		}
	}
	return pins
}

// runnable reports whether git would run a file as a hook.
func runnable(file string) bool {
	info, err := os.Stat(file)
	return err == nil && info.Mode().IsRegular() && (info.Mode()&0o100 != 0 || runtime.GOOS == "windows")
}

// verify compares three things that should agree: what this program would
// write, the pins, and the folder. None of them vouches for itself.
func (in *Installation) verify(r *Integrity) {
	pins, names := in.readPins(r), in.names()
	r.Expected += len(names)
	for _, name := range names {
		file := filepath.Join(in.hooksDir(), name)
		switch sum := digest(contentOf(file)); {
		case !runnable(file):
			r.add(Missing, name, "it is gone, or is not executable, so git passes it by")
		case len(pins[name]) == 0:
			r.add(Unpinned, name, "the pins leave it out")
		case slices.ContainsFunc(pins[name], func(pin string) bool { return pin != sum }):
			r.Checked++
			r.add(Mismatching, name, "it does not match its pin")
		case sum != digest([]byte(in.script(name))):
			r.Checked++
			r.add(Mismatching, name, "it matches its pin, but is not what this secrev writes")
		default:
			r.Checked++
		}
	}
	// The folder closes the set: what can run is told by what it is, not by its name.
	_ = filepath.WalkDir(in.hooksDir(), func(file string, entry fs.DirEntry, err error) error {
		name := filepath.ToSlash(strings.TrimPrefix(file, in.hooksDir()+string(filepath.Separator)))
		switch {
		case err != nil && exists(file):
			r.add(Unparsed, name, err.Error())
		case err != nil || entry.IsDir() || slices.Contains(names, name):
		case len(pins[name]) > 0:
			r.add(Unpinned, name, "it has a pin, but secrev installs no such hook")
		case runnable(file) || entry.Type()&fs.ModeSymlink != 0:
			r.add(Unpinned, name, "it can be run, and secrev did not put it there")
		}
		return nil //nolint:nilerr // It is recorded above, and the walk goes on.
	})
	switch self, _ := os.Executable(); { // Without it, the binary matches nothing.
	case !runnable(in.Binary):
		r.add(Missing, in.Binary, "the hooks run this program, and it is gone")
	case !sameFile(self, in.Binary) && !bytes.Equal(contentOf(self), contentOf(in.Binary)):
		r.add(Mismatching, in.Binary, "the hooks run this program, and it is not the secrev that is checking them")
	}
}
