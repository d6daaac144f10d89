package standin

import (
	"fmt"
	"slices"
	"time"
)

// An Installation is the App's grant on one account.
type Installation struct {
	ID int64

	g *GitHub
	// Guarded by g.mu. Nil selected means all repositories, present and future.
	account            *account
	selected           map[*Repo]bool
	created, suspended time.Time
}

// Install installs the App on an account: on the given repositories, or with
// none given on all.
func (g *GitHub) Install(owner string, only ...*Repo) (*Installation, Delivery) {
	defer g.lock()()
	in := &Installation{ID: g.nextID(), g: g, account: g.account(owner), created: time.Now()}
	if slices.ContainsFunc(g.installations, func(other *Installation) bool { return other.account == in.account }) {
		g.fail("stand-in GitHub: the App is already installed on %s", owner)
	}
	if len(only) > 0 {
		in.selected = map[*Repo]bool{}
		in.choose(only, true)
	}
	g.installations = append(g.installations, in)
	return in, in.event("created")
}

// Add selects more repositories.
func (in *Installation) Add(repos ...*Repo) Delivery {
	defer in.g.lock()()
	in.choose(repos, true)
	return in.selectionEvent("added", repos, nil)
}

// Remove takes repositories out. An installation on all becomes one on the rest.
func (in *Installation) Remove(repos ...*Repo) Delivery {
	defer in.g.lock()()
	if in.selected == nil {
		all := in.g.reposWhere(in.covers)
		in.selected = map[*Repo]bool{}
		in.choose(all, true)
	}
	in.choose(repos, false)
	return in.selectionEvent("removed", nil, repos)
}

// Suspend blocks the installation's tokens and events. It is still listed.
func (in *Installation) Suspend() Delivery {
	defer in.g.lock()()
	in.suspended = time.Now()
	return in.event("suspend")
}

// Unsuspend undoes Suspend.
func (in *Installation) Unsuspend() Delivery {
	defer in.g.lock()()
	in.suspended = time.Time{}
	return in.event("unsuspend")
}

// Uninstall deletes the installation, and with it its tokens.
func (in *Installation) Uninstall() Delivery {
	defer in.g.lock()()
	in.g.installations = slices.DeleteFunc(in.g.installations, func(other *Installation) bool { return other == in })
	return in.event("deleted")
}

// The functions below need the lock held.

func (in *Installation) choose(repos []*Repo, selected bool) {
	for _, r := range repos {
		if r.owner != in.account {
			in.g.fail("stand-in GitHub: %s does not belong to %s", r.fullName(), in.account.login)
		}
		if in.selected != nil {
			in.selected[r] = selected
		}
	}
}

func (in *Installation) covers(r *Repo) bool {
	return !r.deleted && r.owner == in.account && (in.selected == nil || in.selected[r])
}

// hears reports whether GitHub sends this kind of event to in, which may be nil.
func (in *Installation) hears(event string) bool {
	return in != nil && in.suspended.IsZero() && slices.Contains(in.g.app.Events, event)
}

func (in *Installation) selection() string {
	if in.selected == nil {
		return "all"
	}
	return "selected"
}

func (g *GitHub) installationByID(id string) *Installation {
	if i := slices.IndexFunc(g.installations, func(in *Installation) bool { return fmt.Sprint(in.ID) == id }); i >= 0 {
		return g.installations[i]
	}
	return nil
}
