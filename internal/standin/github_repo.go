package standin

import (
	"cmp"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// A Repo is a repository on the stand-in, with a work clone to push from.
type Repo struct {
	ID int64

	g          *GitHub
	bare, work string
	cloned     sync.Once
	hold       atomic.Pointer[Hold]

	// Guarded by g.mu.
	owner                     *account
	name, defaultBranch       string
	public, archived, deleted bool
	parent                    *Repo
	created, pushed           time.Time
}

// NewRepo creates OWNER/NAME: private, empty, with the default branch main. An
// owner is an organisation unless PersonalToken made it a user.
func (g *GitHub) NewRepo(fullName string) *Repo {
	r := g.addRepo(fullName)
	g.git(g.dir, "init", "--quiet", "--bare", "--template=", "--initial-branch=main", r.bare)
	return r
}

func (g *GitHub) addRepo(fullName string) *Repo {
	defer g.lock()()
	owner, name, _ := strings.Cut(fullName, "/")
	now := time.Now().Truncate(time.Second)
	r := &Repo{ID: g.nextID(), g: g, defaultBranch: "main", created: now, pushed: now}
	r.bare, r.work = filepath.Join(g.dir, "git", fmt.Sprint(r.ID, ".git")), filepath.Join(g.dir, "work", fmt.Sprint(r.ID))
	r.move(g.account(owner), name)
	g.repos = append(g.repos, r)
	return r
}

// FullName gives the current OWNER/NAME.
func (r *Repo) FullName() string { defer r.g.lock()(); return r.fullName() }

// CloneURL gives the current URL for git.
func (r *Repo) CloneURL() string { defer r.g.lock()(); return r.htmlURL() + ".git" }

// Created gives the delivery that announces a new repository.
func (r *Repo) Created() Delivery { defer r.g.lock()(); return r.event("created", nil) }

// Rename changes the name. The old one goes on working until it is reused.
func (r *Repo) Rename(name string) Delivery {
	defer r.g.lock()()
	from := r.name
	r.move(r.owner, name)
	return r.event("renamed", object{"repository": object{"name": object{"from": from}}})
}

// Transfer gives r to another account, and so takes it out of the old owner's
// installation, which is not told. The delivery goes to the new owner's, if
// that covers all repositories.
func (r *Repo) Transfer(owner string) Delivery {
	defer r.g.lock()()
	from := r.owner
	if in := r.installation(); in != nil {
		delete(in.selected, r)
	}
	r.move(r.g.account(owner), r.name)
	return r.event("transferred", object{"owner": object{"from": object{strings.ToLower(from.kind()): from.json(r.g)}}})
}

// Archive makes r read-only.
func (r *Repo) Archive() Delivery { return r.set(&r.archived, true, "archived") }

// Unarchive undoes Archive.
func (r *Repo) Unarchive() Delivery { return r.set(&r.archived, false, "unarchived") }

// MakePublic lets anyone read r.
func (r *Repo) MakePublic() Delivery { return r.set(&r.public, true, "publicized") }

// MakePrivate undoes MakePublic.
func (r *Repo) MakePrivate() Delivery { return r.set(&r.public, false, "privatized") }

// Fork makes OWNER/NAME a fork of r, with all of its refs.
func (r *Repo) Fork(fullName string) *Repo {
	fork := r.Copy(fullName)
	fork.Git("pull", "--quiet", "origin", "main")
	defer r.g.lock()()
	fork.parent = r
	return fork
}

// Copy makes OWNER/NAME with what r has now, as if pushed an hour ago: a push
// within moments of a scan is looked at again. It starts no process.
func (r *Repo) Copy(fullName string) *Repo {
	twin := r.g.addRepo(fullName)
	r.g.must(os.CopyFS(twin.bare, os.DirFS(r.bare)))
	defer r.g.lock()()
	twin.pushed = twin.pushed.Add(-time.Hour)
	return twin
}

// Delete removes r. GitHub does not tell Apps of that.
func (r *Repo) Delete() { defer r.g.lock()(); r.deleted = true }

// SetDefaultBranch makes a branch that has been pushed the default.
func (r *Repo) SetDefaultBranch(branch string) Delivery {
	r.g.git(r.bare, "show-ref", "--verify", "refs/heads/"+branch)
	r.g.git(r.bare, "symbolic-ref", "HEAD", "refs/heads/"+branch)
	defer r.g.lock()()
	from := r.defaultBranch
	r.defaultBranch = branch
	return r.event("edited", object{"default_branch": object{"from": from}})
}

func (r *Repo) set(field *bool, value bool, action string) Delivery {
	defer r.g.lock()()
	*field = value
	return r.event(action, nil)
}

// The functions below need the lock held.

func (r *Repo) fullName() string { return r.owner.login + "/" + r.name }

func (r *Repo) htmlURL() string { return r.g.URL + "/" + r.fullName() }

func (r *Repo) move(owner *account, name string) {
	key := strings.ToLower(owner.login + "/" + name)
	other := r.g.byName[key]
	if owner.login == "" || name == "" || strings.Contains(name, "/") ||
		(other != nil && other != r && !other.deleted && strings.EqualFold(other.fullName(), key)) {
		r.g.fail("stand-in GitHub: the name %q is taken, or is not OWNER/NAME", key)
	}
	r.owner, r.name, r.g.byName[key] = owner, name, r
}

// installation gives the one that covers r, or nil.
func (r *Repo) installation() *Installation {
	if i := slices.IndexFunc(r.g.installations, func(in *Installation) bool { return in.covers(r) }); i >= 0 {
		return r.g.installations[i]
	}
	return nil
}

func (g *GitHub) account(login string) *account {
	key := strings.ToLower(login)
	if g.accounts[key] == nil {
		g.accounts[key] = &account{id: g.nextID(), login: login}
	}
	return g.accounts[key]
}

func (g *GitHub) repoByID(id int64) *Repo {
	i, found := slices.BinarySearchFunc(g.repos, id, func(r *Repo, id int64) int { return cmp.Compare(r.ID, id) })
	if !found || g.repos[i].deleted {
		return nil
	}
	return g.repos[i]
}

// repoAt gives the repository that a request's {owner} and {name} name, or nil.
func (g *GitHub) repoAt(req *http.Request) *Repo {
	r := g.byName[strings.ToLower(req.PathValue("owner")+"/"+strings.TrimSuffix(req.PathValue("name"), ".git"))]
	if r == nil || r.deleted {
		return nil
	}
	return r
}

func (g *GitHub) reposWhere(keep func(*Repo) bool) []*Repo {
	return slices.DeleteFunc(slices.Clone(g.repos), func(r *Repo) bool { return r.deleted || !keep(r) })
}
