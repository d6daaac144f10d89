package hooks

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"secrev/mirror"
)

// husky sets each repository's core.hooksPath, which hides the global one. Its
// hooks source the user's init.sh, and through that the first one to run gives
// the repository an installation of its own, and starts again in front of it.
// If that is a commit's later hook, it makes up for the pre-commit that was missed.
const (
	huskyLine   = "[ ! -f @DIR@/husky.sh ] || . @DIR@/husky.sh " + huskyMark
	huskyMark   = "# added by secrev install"
	huskyScript = `# Written by secrev install. husky's hooks source it, through init.sh.
case $(git config core.hooksPath </dev/null) in
*/secrev/hooks/*/hooks) ;;
*)
	if [ -x @BINARY@ ]; then
		case ${0##*/} in *commit-msg) @BINARY@ hook pre-commit </dev/null || exit ;; esac
		secrev_hooks=$(@BINARY@ hook adopt </dev/null) && exec "$secrev_hooks/${0##*/}" "$@"
	else
		case ${0##*/} in pre-commit | pre-merge-commit | pre-push) exec @HOOKS@/"${0##*/}" "$@" ;; esac
	fi
	;;
esac
`
)

// tellHusky adds our line to husky's init.sh, or takes it out. The line goes
// first, where it needs no newline added to the user's own text.
func (in *Installation) tellHusky(wanted bool) error {
	config, err := userDir("XDG_CONFIG_HOME", ".config")
	if err != nil {
		return err
	}
	file := filepath.Join(config, "husky", "init.sh")
	before := string(contentOf(file))
	var after string
	for line := range strings.Lines(before) {
		if !strings.Contains(line, huskyMark) {
			after += line
		}
	}
	if wanted {
		after = in.fill(huskyLine, "") + "\n" + after
		in.willCreate(file)
		if err := errors.Join(in.mkdir(filepath.Dir(file)), WriteFile(filepath.Join(in.Dir, "husky.sh"), []byte(in.fill(huskyScript, "")), 0o600)); err != nil {
			return err
		}
	}
	if after == before {
		return nil
	}
	// It is written in place, since people keep such files behind links.
	return os.WriteFile(file, []byte(after), 0o600)
}

// Adopt installs in the repository that holds path, on behalf of the global
// installation, and returns the hooks folder that git now runs there.
func Adopt(ctx context.Context, path string) (string, error) {
	in, err := Install(ctx, Options{Path: path, Adopted: true})
	if err != nil {
		return "", err
	}
	if now, err := mirror.SettingsAt(path).Get(ctx, hooksPathKey); err != nil || !sameFile(now, in.hooksDir()) {
		return "", errors.Join(err, errors.New("another core.hooksPath still hides secrev's hooks, so this was not scanned; see secrev doctor"))
	}
	return filepath.ToSlash(in.hooksDir()), nil
}

// MakeRoom undoes a forced install of lefthook or Git LFS into the installation
// in dir. Our scripts get their names back, and lefthook's go where it would have
// put them, which is where ours forward to. Any other change is left for verify
// to report. It says whether pre-push was put back, and whether it is now ours.
func MakeRoom(ctx context.Context, dir string) (restored, intact bool, err error) {
	in, err := load(dir)
	if err != nil {
		return false, false, err
	}
	repo, err := mirror.SettingsAt(".").CommonDir(ctx)
	if err != nil {
		return false, false, err
	}
	push := filepath.Join(in.hooksDir(), "pre-push")
	before := isOurs(push)
	for _, name := range in.names() {
		file := filepath.Join(in.hooksDir(), name)
		switch theirs := contentOf(file); {
		case isLefthook(theirs) && isOurs(file+".old"):
			// A forced install into the global folder may be noticed in any repository.
			if exists(filepath.Join(repo, "info", "lefthook.checksum")) {
				home := filepath.Join(repo, "hooks", name)
				if exists(home) && !isLefthook(contentOf(home)) {
					err = errors.Join(err, os.Rename(home, home+".old"))
				}
				err = errors.Join(err, os.MkdirAll(filepath.Dir(home), 0o700), WriteFile(home, theirs, 0o700))
			}
			err = errors.Join(err, os.Rename(file+".old", file))
		case isLFS(theirs, name):
			err = errors.Join(err, WriteFile(file, []byte(in.script(name)), 0o700))
		}
	}
	intact = isOurs(push)
	return intact && !before, intact, err
}

// isLFS reports whether a script is Git LFS's own three lines, whose work ours do.
func isLFS(script []byte, name string) bool {
	lines := strings.Split(strings.TrimSpace(string(script)), "\n")
	return len(lines) == 3 && strings.HasPrefix(lines[1], "command -v git-lfs ") && lines[2] == "git lfs "+name+` "$@"`
}

func isLefthook(script []byte) bool { return bytes.Contains(script, []byte("call_lefthook run")) }

// Beside returns the command that installs a hook manager's hooks where ours
// forward to. Its plain install command refuses while core.hooksPath is set.
func Beside(manager string) string {
	if manager == "lefthook" {
		return "lefthook install --force"
	}
	return "GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=core.hooksPath GIT_CONFIG_VALUE_0= " + manager + " install"
}
