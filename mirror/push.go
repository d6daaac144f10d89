package mirror

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
)

// An Update is one ref that a push moves. New is empty for a deletion, and Old
// for a ref that the destination does not have.
type Update struct{ New, Old string }

// ParseUpdates reads what git gives a pre-push hook. The first field is the
// user's own spelling and may hold spaces, so lines are read from the right.
func ParseUpdates(input string) ([]Update, error) {
	var updates []Update
	for line := range strings.Lines(input) {
		fields := strings.Fields(line)
		n := len(fields)
		valid := func(id string) bool { return IsObjectID(id) || len(id) >= 40 && strings.Trim(id, "0") == "" }
		if n < 4 || !valid(fields[n-3]) || !valid(fields[n-1]) {
			return nil, fmt.Errorf("line %d of the input is not what git gives a pre-push hook", len(updates)+1)
		}
		var u Update
		if IsObjectID(fields[n-3]) {
			u.New = fields[n-3]
		}
		if IsObjectID(fields[n-1]) {
			u.Old = fields[n-1]
		}
		updates = append(updates, u)
	}
	return updates, nil
}

// Resolve returns the object that a revision names.
func (r *Repo) Resolve(ctx context.Context, revision string) (string, error) {
	out, err := r.git.run(ctx, nil, "rev-parse", "--verify", "--end-of-options", revision)
	return strings.TrimSpace(out.stdout), err
}

// Outgoing returns what a push would newly bring to url. It leaves out only
// what that URL itself says it has: remote-tracking refs may describe another
// server, since a remote's URL can change. If the URL cannot be asked, more is
// read, never less, and unasked says why.
func (r *Repo) Outgoing(ctx context.Context, url string, updates []Update) (s *Snapshot, unasked, err error) {
	var known, tips []string
	for _, u := range updates {
		if u.Old != "" {
			known = append(known, u.Old)
		}
		if u.New != "" {
			tips = append(tips, u.New)
		}
	}
	if len(tips) > 0 && !r.plainly(ctx, updates, known, tips) {
		var theirs []string
		theirs, unasked = r.askDestination(ctx, url)
		known = append(known, theirs...)
	}
	if s, err = r.Between(ctx, known, tips); err == nil {
		s.Scope = "the commits being pushed"
	}
	return s, unasked, err
}

// plainly reports whether the push only adds commits that no remote is thought
// to have to branches whose old tips we hold. That is the usual push, and it
// needs no second connection, which could mean a second passphrase.
func (r *Repo) plainly(ctx context.Context, updates []Update, known, tips []string) bool {
	if slices.ContainsFunc(updates, func(u Update) bool { return u.Old == "" && u.New != "" }) {
		return false
	}
	revisions := slices.Clone(tips)
	for _, id := range known {
		revisions = append(revisions, "^"+id)
	}
	all, err := r.git.run(ctx, revisions, "rev-list", "--count", "--stdin")
	if err != nil {
		return false
	}
	unpushed, err := r.git.run(ctx, revisions, "rev-list", "--count", "--stdin", "--not", "--remotes")
	return err == nil && all.stdout == unpushed.stdout
}

// askDestination returns objects that the repository at url has.
func (r *Repo) askDestination(ctx context.Context, url string) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	// The URL may hold a password, so it goes in the environment. git has rewritten
	// it already; mapping it to itself keeps a shorter insteadOf from doing so again.
	const name = "secrev-destination"
	count, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT")) // Unset is 0.
	g := git{r.git.dir, slices.DeleteFunc(slices.Clone(r.git.env), func(v string) bool { return v == noTransport })}.with(
		fmt.Sprintf("GIT_CONFIG_KEY_%d=remote.%s.url", count, name), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", count, url),
		fmt.Sprintf("GIT_CONFIG_KEY_%d=url.%s.insteadOf", count+1, url), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", count+1, url),
		fmt.Sprintf("GIT_CONFIG_COUNT=%d", count+2),
	)
	if out, err := g.run(ctx, nil, "ls-remote", "--get-url", name); err != nil || out.stdout != url+"\n" {
		return nil, cmp.Or(err, errors.New("an insteadOf setting sends every question about it to another URL"))
	}
	out, err := g.run(ctx, nil, "ls-remote", "--heads", "--tags", name)
	if err != nil {
		return nil, err
	}
	var ids []string
	for _, line := range out.records("\n") {
		if id, _, _ := strings.Cut(line, "\t"); IsObjectID(id) {
			ids = append(ids, id)
		}
	}
	kinds, err := r.git.kinds(ctx, ids)
	if err != nil || !slices.ContainsFunc(ids, func(id string) bool { return kinds[id] == "" }) {
		return ids, err
	}
	// It has moved on since our last fetch, so ask which of the commits that we
	// fetched it has. This fetches nothing.
	out, err = g.run(ctx, nil, "fetch", "--negotiate-only", "--no-recurse-submodules", "--negotiation-tip=refs/remotes/*", name)
	return append(ids, slices.DeleteFunc(out.records("\n"), func(id string) bool { return !IsObjectID(id) })...), err
}
