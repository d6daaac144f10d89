package board

import (
	"context"
	"slices"
	"time"

	"secrev/app/alarm"
	"secrev/app/store"
	"secrev/decide"
)

// A Case is all that is known of one finding, open or closed.
type Case struct {
	Finding
	Visibility store.Visibility `json:"visibility"`
	// URL is its place on GitHub.
	URL string `json:"url"`
	// Detail has the excerpt and the owners. Pending says that a worker has yet to make them.
	Detail  store.Detail `json:"detail"`
	Pending bool         `json:"detail_pending"`
	// Elsewhere names the first few of the viewer's other repositories that have this id, of Others in all.
	Elsewhere []RepoName `json:"elsewhere"`
	Others    int        `json:"others"`
	// Events has the latest ones, oldest first.
	Events []Event `json:"events"`
}

// A RepoName is enough to link to a repository.
type RepoName struct {
	ID   int64  `json:"id"`
	Name string `json:"name"`
}

const (
	shownElsewhere = 10
	shownEvents    = 200
	// detailPatience is how long a request waits for a worker's excerpt, so that a page needs no script to fetch it.
	detailPatience = 1500 * time.Millisecond
)

// Case returns one finding.
func (v *View) Case(ctx context.Context, repoID int64, id string) (Case, error) {
	if !v.Viewer.Reads(repoID) || !decide.IsID(id) {
		return Case{}, ErrNotFound
	}
	var (
		repo    store.Repo
		stored  store.Finding
		events  []store.Event
		open    bool
		rotated bool
	)
	if err := v.read(ctx, func(tx *store.Tx) {
		repo, _ = tx.Repo(repoID)
		stored, open = tx.Finding(repoID, id)
		events, rotated = tx.Events(repoID, id), tx.Rotated(id)
	}); err != nil {
		return Case{}, err
	}
	c := Case{Finding: Finding{stored.Finding, repoID, repo.Name, Uncounted, stored.FoundAt}, Visibility: repo.Visibility, Elsewhere: []RepoName{}, Events: []Event{}}
	switch {
	case !open && len(events) == 0:
		return Case{}, ErrNotFound
	case !open:
		was := events[len(events)-1].About
		c.Finding.Finding = decide.Finding{
			ID: id, Kind: was.Kind, Title: was.Title, Rule: was.Rule, Severity: was.Severity, Scanners: []string{}, CWE: []string{}, Places: []decide.Place{was.Place},
		}
		c.State, c.FoundAt = Closed, events[0].At
	case rotated:
		c.State = Resolved
	}
	v.place(&c)
	for _, e := range events[max(0, len(events)-shownEvents):] {
		c.Events = append(c.Events, showEvent(e, repo.Name))
	}
	if c.URL = alarm.SourceLink(repo, c.Finding.Finding); !open {
		return c, nil
	}
	return c, v.detail(ctx, &c)
}

// place finds a case among the judged findings, in its own repository and in the others.
func (v *View) place(c *Case) {
	for _, r := range v.repos {
		for _, list := range [][]store.Finding{r.standing.Open, r.standing.Minor} {
			for i := range list {
				switch f := &list[i]; {
				case f.ID != c.ID:
				case r.ID == c.RepoID:
					c.Finding = hit{Finding: f, repo: r, state: stateOf(f)}.show()
				default:
					if c.Others++; c.Others <= shownElsewhere {
						c.Elsewhere = append(c.Elsewhere, RepoName{r.ID, r.Name})
					}
				}
			}
		}
	}
}

func (v *View) detail(ctx context.Context, c *Case) (err error) {
	c.Detail, err = v.board.Watcher.Detail(ctx, c.RepoID, c.ID)
	missing := func() bool { return c.Detail.Wanted && c.Detail.MadeAt.IsZero() }
	for until := time.Now().Add(detailPatience); err == nil && missing() && len(v.Problems) == 0 && time.Now().Before(until); {
		time.Sleep(25 * time.Millisecond)
		err = v.read(ctx, func(tx *store.Tx) { c.Detail = tx.Detail(c.RepoID, c.ID) })
	}
	c.Pending = missing()
	return err
}

// Listed reports whether the case is in a list, and so can be acted on.
func (c Case) Listed() bool { return slices.Contains(States, c.State) }
