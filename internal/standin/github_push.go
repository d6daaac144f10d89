package standin

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	// Pusher is the login behind every commit, push and change of settings.
	Pusher      = "standin-user"
	pusherEmail = Pusher + "@example.com"

	noCommit = "0000000000000000000000000000000000000000"
	// Past these numbers of refs in one push, GitHub sends no event for them.
	maxTagEvents, maxBranchEvents = 3, 5000
	maxCommitsInEvent             = 2048
)

// Files maps slash-separated paths to their content.
type Files map[string]string

// git runs git, and gives its output without the last newline.
func (g *GitHub) git(dir string, args ...string) string {
	var stderr strings.Builder
	cmd := g.command(context.Background(), dir, args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		g.fail("stand-in GitHub: git %s: %v\n%s%s", strings.Join(args, " "), err, out, stderr.String())
	}
	return strings.TrimSuffix(string(out), "\n")
}

// Dir gives the work clone, which starts on main. Its remote origin is the
// server's copy, reached by path, so no request is logged.
func (r *Repo) Dir() string {
	r.cloned.Do(func() {
		r.g.git(r.g.dir, "init", "--quiet", "--template=", "--initial-branch=main", r.work)
		r.g.git(r.work, "remote", "add", "origin", r.bare)
	})
	return r.work
}

// Git runs any git command in the work clone, and gives its output.
func (r *Repo) Git(args ...string) string { return r.g.git(r.Dir(), args...) }

// Commit writes the files, commits all changes in the work clone, ignored
// files included, and gives the commit's id.
func (r *Repo) Commit(message string, files Files) string {
	for name, content := range files {
		path := filepath.Join(r.Dir(), filepath.FromSlash(name))
		r.g.must(os.MkdirAll(filepath.Dir(path), 0o700))
		r.g.must(os.WriteFile(path, []byte(content), 0o600))
	}
	r.Git("add", "--all", "--force")
	r.Git("commit", "--quiet", "--allow-empty", "--message", message)
	return r.Git("rev-parse", "HEAD")
}

// Push runs `git push origin ARGS`, by default of the current branch. It gives
// the deliveries that GitHub would send, in ref order, and sends none of them.
func (r *Repo) Push(args ...string) []Delivery {
	if len(args) == 0 {
		args = []string{"HEAD"}
	}
	if r.readOnly() {
		r.g.fail("stand-in GitHub: %s is archived or deleted, and takes no push", r.FullName())
	}
	before := r.refs()
	r.Git(append([]string{"push", "--quiet", "origin"}, args...)...)
	after := r.refs()
	if maps.Equal(before, after) {
		return nil
	}
	if !r.touch() {
		return nil
	}
	var deliveries []Delivery
	for _, ref := range announced(before, after) {
		deliveries = append(deliveries, r.pushEvent(ref, r.describePush(ref, before, after)))
	}
	return deliveries
}

// ForcePush force-pushes the refspecs, by default the current branch.
func (r *Repo) ForcePush(refspecs ...string) []Delivery {
	if len(refspecs) == 0 {
		refspecs = []string{"HEAD"}
	}
	return r.Push(append([]string{"--force"}, refspecs...)...)
}

// DeleteRef deletes a branch or tag on the server. The default branch is refused.
func (r *Repo) DeleteRef(name string) []Delivery { return r.Push("--delete", name) }

// Collect prunes the objects that no ref reaches. Until then, they can be
// fetched by their full id.
func (r *Repo) Collect() { r.g.git(r.bare, "gc", "--quiet", "--prune=now") }

func (r *Repo) readOnly() bool { defer r.g.lock()(); return r.archived || r.deleted }

// touch moves pushed_at to now, in whole seconds as on GitHub: two pushes in one
// second look alike. It reports whether an installation is listening.
func (r *Repo) touch() bool {
	defer r.g.lock()()
	r.pushed = time.Now().Truncate(time.Second)
	return r.installation().hears("push")
}

func (r *Repo) refs() map[string]string {
	refs := map[string]string{}
	for line := range strings.Lines(r.g.git(r.bare, "for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/tags")) {
		id, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		refs[name] = id
	}
	return refs
}

// announced gives the changed refs for which there is an event.
func announced(before, after map[string]string) []string {
	all := maps.Clone(before)
	maps.Copy(all, after)
	var branches, tags []string
	for _, ref := range slices.Sorted(maps.Keys(all)) {
		switch {
		case before[ref] == after[ref]:
		case strings.HasPrefix(ref, "refs/tags/"):
			tags = append(tags, ref)
		default:
			branches = append(branches, ref)
		}
	}
	if len(tags) > maxTagEvents {
		tags = nil
	}
	if len(branches) > maxBranchEvents {
		branches = nil
	}
	return append(branches, tags...)
}

// A refUpdate is what git knows about one ref of a push; "" is no commit.
type refUpdate struct {
	before, after string
	forced        bool
	commits       []object
	head          object
}

func (r *Repo) describePush(ref string, before, after map[string]string) refUpdate {
	u := refUpdate{before: before[ref], after: after[ref], commits: []object{}}
	if u.after == "" {
		return u
	}
	known := slices.Collect(maps.Values(before))
	if u.before != "" {
		known = []string{u.before}
		u.forced = r.g.git(r.bare, "rev-list", "--max-count=1", u.before, "--not", u.after) != ""
	}
	if strings.HasPrefix(ref, "refs/heads/") {
		u.commits = r.commits(maxCommitsInEvent, append([]string{u.after, "--not"}, known...)...)
	}
	if n := len(u.commits); n > 0 && u.commits[n-1]["id"] == u.after {
		u.head = u.commits[n-1]
	} else if head := r.commits(1, u.after); len(head) == 1 {
		u.head = head[0]
	}
	return u
}
