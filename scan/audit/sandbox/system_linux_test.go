package sandbox_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"secrev/internal/gittest"
	"secrev/scan/audit/sandbox"
)

func TestOnlyTheCodeOfAToolchainIsShown(t *testing.T) {
	home := gittest.Folder(t)
	programs := []string{".cargo/bin/cargo", "bin/mypy", "project/.venv/bin/pytest", "node/bin/node"}
	home.Write(files{".cargo/credentials.toml": "x", "bin/deploy": "x", "lib/own": "x", "notes": "x", "node/lib/data/key.pem": "x", "node/include/node.h": "x"})
	var path []string
	for _, program := range programs {
		home.Write(files{program: "#!/bin/sh\necho " + program + "\n"})
		gittest.Check(t, os.Chmod(home.Path(program), 0o755))
		path = append(path, filepath.Dir(home.Path(program)))
	}
	gittest.Check(t, os.Symlink("/bin/sh", home.Path("project/.venv/bin/python")))
	t.Setenv("HOME", home.Dir)
	t.Setenv("PATH", strings.Join(append(path, os.Getenv("PATH")), ":"))
	o := folder(t, files{"a.txt": "a\n"})
	o.Private = []string{home.Path("project"), home.Path("node/lib/data"), ""}
	box := open(t, o)
	prints(t, box, "cargo; mypy; node", ".cargo/bin/cargo\nbin/mypy\nnode/bin/node\n")
	prints(t, box, "cd "+home.Dir+" && find . -type f | LC_ALL=C sort | xargs", "./.cargo/bin/cargo ./bin/mypy ./node/bin/node ./node/include/node.h\n")
	prints(t, box, "ls -A "+home.Dir+" | grep -c project; grep -c /project/ <<<$PATH", "0\n0\n")
	holds(t, run(t, box, "touch "+home.Path(".cargo/bin/new")).Output, "Read-only file system")
}

func TestWhatIsPrivateIsHiddenInTheSystemToo(t *testing.T) {
	t.Parallel()
	o := folder(t, files{"a.txt": "a\n"})
	const command = "ls -A /usr/share | head -c1 | wc -c; for f in /usr/bin/tac /bin/tac; do test -f $f && echo shown; done"
	prints(t, open(t, o), command, "1\nshown\nshown\n")
	o.Private = []string{"/usr/share", "/usr/share/doc", "/bin/tac"}
	prints(t, open(t, o), command, "0\n")
}

func TestAnInheritedDescriptorIsNotPassedOn(t *testing.T) {
	box, host := limited(t, sandbox.Limits{}), gittest.Folder(t)
	host.Write(files{"note": "of the host\n"})
	fd, err := unix.Open(host.Path("note"), unix.O_RDONLY, 0)
	gittest.Check(t, err)
	defer func() { _ = unix.Close(fd) }()
	high, err := unix.FcntlInt(uintptr(fd), unix.F_DUPFD, 100)
	gittest.Check(t, err)
	defer func() { _ = unix.Close(high) }()
	command := fmt.Sprint("cat <&", high)
	gittest.Same(t, "control", outside(t, command), "of the host\n")
	holds(t, run(t, box, command).Output, "Bad file descriptor")
}

func TestMemoryThatNoProcessHoldsIsRefused(t *testing.T) {
	t.Parallel()
	holds(t, run(t, limited(t, sandbox.Limits{}), "ipcmk -M 4096").Output, "Function not implemented")
}
