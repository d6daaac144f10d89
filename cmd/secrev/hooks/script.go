package hooks

import (
	"path/filepath"
	"slices"
	"strings"
)

// Quote makes s one word for a POSIX shell.
func Quote(s string) string {
	if s != "" && strings.Trim(s, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-") == "" {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}

func unquote(s string) string {
	if inner, quoted := strings.CutPrefix(s, "'"); quoted {
		return strings.ReplaceAll(strings.TrimSuffix(inner, "'"), `'\''`, "'")
	}
	return s
}

func quotePath(path string) string { return Quote(filepath.ToSlash(path)) }

// The scripts are POSIX sh, need no PATH beyond git's own, and start no process
// that they can do without: git runs some hooks for every ref that it writes.
// Only the gated ones need the binary, so losing it breaks nothing else.
const (
	signature = `#!/bin/sh
# Written by secrev install, and checked by secrev verify. Do not edit it.
`
	header = signature + `name=@NAME@
secrev=@BINARY@
`
	check = `
check() {
	if [ ! -x "$secrev" ]; then
		printf '%s\n' "secrev: $name stops here, because $secrev is gone." \
			@MEND@ \
			@REMOVE@ >&2
		return 1
	fi
	"$secrev" hook "$name" "$@"
}
`
	locate = `
# Other programs' installers put their scripts in the place of ours.
set_by=
{ read -r _ && read -r set_by; } 2>/dev/null <@HOOKS@/pre-push
for old in @HOOKS@/*.old; do
	[ -f "$old" ] && set_by=
done
case $set_by in '# Written by secrev '*) ;; *) [ -x "$secrev" ] && "$secrev" hook make-room @DIR@ "$name" </dev/null ;; esac

# Find the hook that this one hides. One that hides this one may be its caller.
common=${GIT_DIR:-.git}
[ -d "$common/objects" ] || common=$(git rev-parse --git-common-dir 2>/dev/null </dev/null)
folder=
`
	ask = `while read -r path; do
	case $path in @HOOKS@) break ;; */secrev/hooks/*/hooks) ;; *) folder=$path ;; esac
done <<END
$(git config --path --get-all core.hooksPath </dev/null)
END
printf '%s\n' "$PPID:$PWD:$folder" 2>/dev/null 1<>@DIR@/last-asked
`
	// To ask git is most of a hook's time, and one git command reads its settings once. So a
	// hook that does not scan trusts an earlier one of the same command that found no other
	// folder. It asks after all if its caller is not git, which sets GIT_EXEC_PATH, has no
	// id (1, on Windows), or has begun since with a used id.
	askOnce = `asked=
[ -z "$GIT_EXEC_PATH" ] || [ "$PPID" -le 1 ] || [ "/proc/$PPID" -nt @DIR@/last-asked ] ||
	read -r asked 2>/dev/null <@DIR@/last-asked
if [ "$asked" != "$PPID:$PWD:" ]; then
` + ask + `fi
`
	forward = `next=${folder:-$common/hooks}/$name

forward() {
	if [ -f "$next" ] && [ -x "$next" ]; then
		exec "$next" "$@"
	fi
@OTHERWISE@}
`
	// Git LFS cannot add its hooks to a folder that has ours, and without
	// pre-push it would silently upload nothing.
	lfs = `	if [ -d "$common/lfs/objects" ] && git config filter.lfs.clean >/dev/null </dev/null; then
		exec git lfs "$name" "$@"
	fi
`
	// git leaves the update to this hook if it exists, so this is git's own default.
	updateInstead = `	cd "${GIT_WORK_TREE:-..}" && git update-index -q --ignore-submodules --refresh &&
		git diff-files --quiet --ignore-submodules -- &&
		git diff-index --quiet --cached --ignore-submodules \
			"$(git rev-parse -q --verify HEAD || git hash-object -t tree /dev/null)" -- &&
		git read-tree -u -m "$1"
`
	// These two answer a question, and success with no answer would be a wrong one.
	noAnswer = `	return 1
`
	// husky hides the global hooks from its first install on, so this is the last chance.
	beforeHusky = `
if [ -d .husky ] && [ -x "$secrev" ]; then
	"$secrev" hook adopt </dev/null >/dev/null
fi
`
	// secrev goes last, to see the index as formatters have left it.
	commitLast = `
(forward "$@") || exit
check "$@"
`
	// secrev goes first, before another hook uploads anything.
	pushFirst = `
refs=$(command -p cat; echo .)
printf %s "${refs%.}" | check "$@" || exit
printf %s "${refs%.}" | forward "$@"
`
)

// script returns what the hook of this name must hold.
func (in *Installation) script(name string) string {
	gated := slices.Contains(Gated, name)
	text := header
	if gated {
		text += check
	}
	if in.Config {
		text += "\ncheck \"$@\"\n"
	} else {
		text += locate + map[bool]string{true: ask, false: askOnce}[gated] + forward
		if in.Repo == "" && slices.Contains([]string{"post-checkout", "post-merge", "post-commit"}, name) {
			text += beforeHusky
		}
		switch {
		case name == "pre-push":
			text += pushFirst
		case gated:
			text += commitLast
		default:
			text += "\nforward \"$@\"\n"
		}
	}
	otherwise := map[string]string{
		"pre-push": lfs, "post-checkout": lfs, "post-commit": lfs, "post-merge": lfs,
		"push-to-checkout": updateInstead, "proc-receive": noAnswer, "fsmonitor-watchman": noAnswer,
	}[name]
	return in.fill(strings.Replace(text, "@OTHERWISE@", otherwise, 1), name)
}

func (in *Installation) fill(text, name string) string {
	return strings.NewReplacer(
		"@NAME@", name, "@BINARY@", quotePath(in.Binary), "@DIR@", quotePath(in.Dir), "@HOOKS@", quotePath(in.hooksDir()),
		"@MEND@", Quote("To mend it, put secrev back there, or run this with another copy: "+in.Command()),
		"@REMOVE@", Quote("To remove it: "+in.removal()),
	).Replace(text)
}

// removal returns the commands that take the hooks away without the binary.
func (in *Installation) removal() string {
	git := "git config "
	if in.Repo == "" {
		git += "--global "
	}
	var steps []string
	switch {
	case in.Config:
		for _, event := range Gated {
			steps = append(steps, git+"--remove-section hook."+configName(event))
		}
	case in.Repo != "":
		steps = []string{git + "--unset " + Quote(includeKey)}
	default:
		steps = []string{git + "--unset " + hooksPathKey + " /secrev/hooks/"}
	}
	return strings.Join(append(steps, "rm -r "+quotePath(in.Dir)), " && ")
}
