// Package dist_test installs secrev in each way that docs/install.md gives, and uses it.
// Nothing outside its temporary folders changes.
package dist_test

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"secrev/internal/gittest"
)

// deployTools returns the folder of docker-compose, which only make test-install gives.
func deployTools(t *testing.T) string {
	t.Helper()
	dir := os.Getenv("SECREV_DEPLOY_TOOLS")
	if dir == "" {
		t.Skip("the packages are not checked; run: make test-install")
	}
	return dir
}

// A shell runs commands in one folder and environment.
type shell struct {
	t   *testing.T
	dir string
	env []string
}

// in has none of this machine's environment but PATH.
func in(t *testing.T, dir string, env ...string) shell {
	return shell{t, dir, append(gittest.Env(t.TempDir()), env...)}
}

// building has the environment, for Go's caches, without what an outer make or git put there.
func building(t *testing.T, dir string) shell {
	return shell{t, dir, slices.DeleteFunc(os.Environ(), func(v string) bool {
		return strings.HasPrefix(v, "MAKE") || strings.HasPrefix(v, "GIT_") || strings.HasPrefix(v, "VERSION=")
	})}
}

// exits runs a command, which must end with code, and returns all that it printed.
func (s shell) exits(code int, args ...string) string {
	s.t.Helper()
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir, cmd.Env = s.dir, s.env
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != code {
		s.t.Fatalf("%s: want exit code %d, got %v:\n%s", strings.Join(args, " "), code, err, out)
	}
	return string(out)
}

func (s shell) run(args ...string) string {
	s.t.Helper()
	return s.exits(0, args...)
}

func holds(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%.3000s", part, text)
		}
	}
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	gittest.Check(t, err)
	return string(data)
}

// files lists all below dir but its folders.
func files(t *testing.T, dir string) (names []string) {
	t.Helper()
	gittest.Check(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return err
	}))
	return names
}

// clone commits the work tree, as it is, to a new repository, and clones that.
func clone(t *testing.T) string {
	origin, dir := t.TempDir(), filepath.Join(t.TempDir(), "secrev")
	git := in(t, "../..")
	git.run("git", "init", "-q", "--bare", origin)
	git.run("git", "--git-dir", origin, "--work-tree", ".", "add", "-A")
	git.run("git", "--git-dir", origin, "--work-tree", ".", "-c", "maintenance.auto=false", "commit", "-q", "-m", "All")
	git.run("git", "clone", "-q", "file://"+origin, dir)
	return dir
}

func TestInstall(t *testing.T) {
	deployTools(t)
	source, prefix, staged, dist := clone(t), filepath.Join(t.TempDir(), "my prefix"), t.TempDir(), filepath.Join(t.TempDir(), "dist")
	system, build := "linux-"+runtime.GOARCH, building(t, source)
	untagged := strings.TrimSpace(in(t, source).run("git", "describe", "--always"))
	build.run("make", "install", "PREFIX="+prefix)
	holds(t, build.exits(2, "make", "uninstall", "PREFIX=~/.local"), "it must be a full path")

	build.run("make", "install", "DESTDIR="+staged, "PREFIX=/usr")
	gittest.Same(t, "below DESTDIR", files(t, staged+"/usr"), files(t, prefix))
	gittest.Check(t, os.WriteFile(staged+"/usr/share/secrev/hooks", nil, 0o600))
	build.run("make", "uninstall", "DESTDIR="+staged, "PREFIX=/usr")
	gittest.Same(t, "after uninstall", files(t, staged), []string{"usr/share/secrev/hooks"})

	build.run("make", "dist", "SYSTEMS="+system)
	build.run("mv", "dist", dist)
	t.Run("image", func(t *testing.T) { imageHasItsSources(t, source) })
	gittest.Check(t, os.RemoveAll(source))

	debs, _ := filepath.Glob(dist + "/secrev_0~*." + untagged + "_" + runtime.GOARCH + ".deb")
	if len(debs) != 1 {
		t.Fatalf("no package among %v", files(t, dist))
	}
	name := "secrev-" + untagged + "-" + system
	holds(t, in(t, dist).run("sha256sum", "--check", "SHA256SUMS"), name+".tar.gz: OK", filepath.Base(debs[0])+": OK")
	unpacked := t.TempDir()
	in(t, unpacked).run("tar", "-xf", filepath.Join(dist, name+".tar.gz"))
	in(t, unpacked).run("dpkg-deb", "--extract", debs[0], "deb")

	for way, dir := range map[string]string{"clone": prefix, "archive": filepath.Join(unpacked, name), "deb": unpacked + "/deb/usr"} {
		t.Run(way, func(t *testing.T) {
			for _, program := range []string{"secrev", "secrevd"} {
				holds(t, in(t, dir).run(dir+"/bin/"+program, "--version"), untagged)
				if way != "clone" {
					noticesCoverTheBinary(t, dir, program)
				}
			}
			hookBlocks(t, dir+"/bin/secrev")
			sweepAlarms(t, dir, way == "deb")
		})
	}
	t.Run("units", func(t *testing.T) { unitsLoad(t, unpacked+"/deb") })
	t.Run("dpkg", func(t *testing.T) { dpkgInstallsAndRemoves(t, debs[0]) })
}

// noticesCoverTheBinary takes the list of modules from the program itself.
func noticesCoverTheBinary(t *testing.T, dir, program string) {
	notices := read(t, dir, "share/doc/secrev/notices", program+".txt")
	holds(t, notices, "The Go standard library go1.", "betterleaks/config/betterleaks.toml\n", "MIT License")
	modules := 0
	for line := range strings.Lines(building(t, dir).run("go", "version", "-m", "bin/"+program)) {
		if f := strings.Fields(line); f[0] == "dep" {
			modules++
			holds(t, notices, "=\n"+f[1]+" "+f[2]+"\n")
		}
	}
	gittest.Same(t, "works in the notices of "+program, strings.Count(notices, "\n\n"+strings.Repeat("=", 80)+"\n") > modules, true)
}

func dpkgInstallsAndRemoves(t *testing.T, deb string) {
	if os.Geteuid() != 0 {
		t.Skip("only root can give files to the service's user")
	}
	root := t.TempDir()
	sh := in(t, root, "PATH="+os.Getenv("PATH")+":/usr/sbin:/sbin")
	sh.run("mkdir", "-p", "var/lib/dpkg")
	dpkg := func(args ...string) string {
		return sh.run(append([]string{"dpkg", "--root", root, "--log", os.DevNull, "--force-script-chrootless", "--force-depends"}, args...)...)
	}
	const settings = "etc/secrev/secrev.env"
	dpkg("--install", deb)
	holds(t, dpkg("--status", "secrev"), "Status: install ok installed", "Depends: git,", "Conffiles:\n /"+settings)
	_, user, _ := strings.Cut(read(t, root, "etc/passwd"), "secrev:x:")
	holds(t, user, ":/etc/secrev:", "nologin")
	uid, _, _ := strings.Cut(user, ":")
	modes := func() string { return sh.run("stat", "-c", "%a %u", "etc/secrev", settings, "var/lib/secrev") }
	private := "755 0\n600 " + uid + "\n700 " + uid + "\n"
	gittest.Same(t, "modes and owners", modes(), private)
	gittest.Same(t, "enabled units", sh.run("find", ".", "-name", "*.wants"), "")

	gittest.Check(t, os.WriteFile(filepath.Join(root, settings), []byte("SECREV_ORG=acme\n"), 0))
	gittest.Check(t, os.WriteFile(root+"/var/lib/secrev/secrev.db", nil, 0o600))
	dpkg("--install", deb)
	gittest.Same(t, "settings after an upgrade", read(t, root, settings), "SECREV_ORG=acme\n")
	gittest.Same(t, "modes and owners after an upgrade", modes(), private)

	dpkg("--remove", "secrev")
	gittest.Same(t, "after removal", sh.run("find", ".", "-type", "f", "-path", "*secrev*", "!", "-path", "*dpkg*", "!", "-path", "./var/*"), "./"+settings+"\n")
	holds(t, dpkg("--purge", "secrev"), "/var/lib/secrev is kept")
	gittest.Same(t, "after a purge", sh.run("find", ".", "-type", "f", "-path", "*secrev*"), "./var/lib/secrev/secrev.db\n")
}
