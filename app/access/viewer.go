// Package access knows who may see and do what: tokens, sessions, and what
// GitHub lets each person read. All of it is in the store, for any process to use.
package access

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"secrev/app/github"
)

// A Viewer is whoever sent a request. The zero Viewer reads nothing and may not act.
type Viewer struct {
	// Name is a GitHub login, or "ROLE token". It is what an event records.
	Name string
	// Admin says that they may act, on what they can read.
	Admin bool
	// All says that they read every repository, whatever the fields below say.
	// Only a token does: GitHub lists no removed repository for anyone.
	All bool
	// Targets says that they read the repositories of TARGETS, whose ids are
	// below 0. GitHub does not know those, so they are for admins.
	Targets bool
	// Repos are the ids of the repositories that GitHub lets them read, in rising order.
	Repos []int64
	// Metrics says that they read the metrics, which count every repository.
	Metrics bool
}

// Reads reports whether they may see a repository, and anything found in it.
func (v Viewer) Reads(repo int64) bool {
	_, listed := slices.BinarySearch(v.Repos, repo)
	return v.All || listed || v.Targets && repo < 0
}

// MayAct reports whether they may change something in a repository.
func (v Viewer) MayAct(repo int64) bool { return v.Admin && v.Reads(repo) }

// Admins are the GitHub accounts that may act, by login or by id.
type Admins struct {
	logins []string
	ids    []int64
}

// ParseAdmins reads entries such as "login" and "id:123", with commas or spaces between.
func ParseAdmins(text string) (Admins, error) {
	var a Admins
	for entry := range strings.FieldsSeq(strings.ToLower(strings.ReplaceAll(text, ",", " "))) {
		number, byID := strings.CutPrefix(entry, "id:")
		if id, err := strconv.ParseInt(number, 10, 64); byID && err == nil && id > 0 {
			a.ids = append(a.ids, id)
		} else if login := strings.TrimPrefix(entry, "@"); github.ValidAccount(login) {
			a.logins = append(a.logins, login)
		} else {
			return a, errors.New("an entry is neither a GitHub login nor id:NUMBER; name people, not teams or addresses, with commas between")
		}
	}
	return a, nil
}

// None reports whether nobody is named.
func (a Admins) None() bool { return len(a.logins)+len(a.ids) == 0 }

// include takes the account that first signed in under the login as well. GitHub
// gives a login that was let go to whoever asks, and the right to act must not go with it.
func (a Admins) include(login string, user, firstOwner int64) bool {
	return slices.Contains(a.ids, user) || user == firstOwner && slices.Contains(a.logins, strings.ToLower(login))
}
