// Package board is what the dashboard and its API show and do. A View is one
// person's part of it: nothing leaves a View that concerns a repository which they
// cannot read. Every verdict is that of watch.Status, as in secrevd status.
package board

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"secrev/app/access"
	"secrev/app/store"
	"secrev/app/watch"
	"secrev/decide"
	"secrev/scan"
	"secrev/scan/deep"
)

// ErrNotFound stands for what is not there, and equally for what is hidden.
var ErrNotFound = errors.New("there is no such thing, or it is in a repository that you cannot read")

// ErrForbidden refuses an action of someone who may only look.
var ErrForbidden = errors.New("only those named in SECREV_ADMINS, and the admin token, may change anything")

// A Refusal says what is wrong with a request. It is for whoever sent it.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// A Board is safe for concurrent use. Set its fields before the first View.
type Board struct {
	Store *store.Store
	// Watcher only records requests here. Any process may carry them out.
	Watcher  *watch.Watcher
	Scanners []scan.Scanner
	// Serving says whether a process is doing the work.
	Serving func(*store.Tx) bool

	mu   sync.Mutex
	last *snapshot
}

// A snapshot is every repository at one time. It never changes.
type snapshot struct {
	began  time.Time
	status watch.Status
	repos  []*Repo
}

// snapshot returns one that was begun after the call, so that no page is older than
// its request. Those who wait for the same one share it.
func (b *Board) snapshot(ctx context.Context) (*snapshot, error) {
	asked := time.Now()
	b.mu.Lock()
	defer b.mu.Unlock()
	next := &snapshot{began: time.Now()}
	if b.last != nil && b.last.began.After(asked) {
		return b.last, nil
	} else if b.last != nil {
		next.status = b.last.status
	}
	// The first is the slow one, and is not given up for a reader who has gone.
	err := b.Store.Read(context.WithoutCancel(ctx), func(tx *store.Tx) { next.status = next.status.Reread(tx, b.Scanners, b.Serving(tx)) })
	if err != nil {
		return nil, err
	}
	next.repos = make([]*Repo, len(next.status.Repos))
	for i := range next.repos {
		next.repos[i] = newRepo(&next.status.Repos[i])
	}
	b.last = next
	return next, nil
}

// A View is what one person may see and do, at one time.
type View struct {
	Viewer access.Viewer
	Now    time.Time
	// Verdict is that of their repositories together. It is never better than INCOMPLETE while there are Problems.
	Verdict decide.Verdict
	// Problems are those of the App as a whole.
	Problems []string
	// Scanners names those that are switched on, and Models the models, if tier 2 is.
	Scanners, Models []string
	// Whole says that they read every repository that is, or should be, scanned.
	Whole bool

	board  *Board
	status watch.Status
	repos  []*Repo
	// hidden has the names of the others, removed ones too, in lower case.
	hidden map[string]bool
}

// View reads where everything stands now.
func (b *Board) View(ctx context.Context, viewer access.Viewer) (*View, error) {
	s, err := b.snapshot(ctx)
	if err != nil {
		return nil, err
	}
	v := &View{
		Viewer: viewer, Now: time.Now(), Problems: []string{}, Scanners: scan.Names(b.Scanners), Models: s.status.Models,
		board: b, status: s.status, hidden: s.hiddenNames(viewer),
	}
	if len(v.Models) > 0 {
		v.Scanners = append(v.Scanners, deep.Scanner)
	}
	var verdicts []decide.Verdict
	for _, repo := range s.repos {
		if viewer.Reads(repo.ID) {
			v.repos, verdicts = append(v.repos, v.veiled(v.doubted(repo))), append(verdicts, repo.Verdict)
		}
	}
	v.Verdict, v.Whole = s.status.Over(verdicts), len(v.repos) == len(s.repos)
	for _, p := range s.status.Problems {
		// An error can name a repository that was removed, or that is not yet listed.
		text := p.Brief
		if viewer.All {
			text = p.Text
		}
		if !slices.Contains(v.Problems, text) {
			v.Problems = append(v.Problems, text)
		}
	}
	return v, nil
}

// doubted takes a PASS away while the App has a problem: a page or a program may look at this one repository alone.
func (v *View) doubted(repo *Repo) *Repo {
	if len(v.status.Problems) == 0 || repo.Verdict != decide.Pass {
		return repo
	}
	own := *repo
	own.Verdict = decide.Incomplete
	return &own
}

func (v *View) read(ctx context.Context, body func(*store.Tx)) error {
	return v.board.Store.Read(ctx, body)
}

// PageSize is how many rows a list has, unless it is asked for another number, which is at most MaxPageSize.
const (
	PageSize    = 50
	MaxPageSize = 1000
)

// Paging chooses a page of a list. Pages count from 1.
type Paging struct {
	Number int `json:"page"`
	Size   int `json:"per_page"`
}

// A Page is part of a list.
type Page[T any] struct {
	Paging
	Total int `json:"total"`
	Items []T `json:"items"`
}

// Last is the number of the list's last page.
func (p Page[T]) Last() int { return max(1, (p.Total+p.Size-1)/p.Size) }

// cut returns one page of a list, as show gives its rows. A page past the end is empty.
func cut[S, T any](list []S, p Paging, show func(S) T) Page[T] {
	page := Page[T]{Paging: p, Total: len(list), Items: []T{}}
	if p.Number <= page.Last() {
		for _, row := range list[(p.Number-1)*p.Size : min(p.Number*p.Size, len(list))] {
			page.Items = append(page.Items, show(row))
		}
	}
	return page
}

func itself[T any](value T) T { return value }
