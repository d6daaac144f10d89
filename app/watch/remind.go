package watch

import (
	"fmt"
	"slices"
	"time"

	"secrev/app/alarm"
	"secrev/app/night"
	"secrev/app/store"
	"secrev/decide"
)

// week is a little short of seven days, since nights do not end at one time.
const week = 7*24*time.Hour - 12*time.Hour

// remind returns the week's reminder if it is due, without what the same message
// tells as news. The first comes a week after the first start.
func (w *Watcher) remind(tx *store.Tx, repos []night.Repo, news []alarm.Entry) (r alarm.Reminder) {
	const name = "reminder"
	if tx.Now.Sub(tx.Moment(name)) < week || tx.Now.Sub(tx.Moment("first start")) < week {
		return r
	}
	keyOf := func(repo int64, id string) string { return fmt.Sprint(repo, " ", id) }
	told := map[string]bool{}
	for _, e := range news {
		told[keyOf(e.Repo.ID, e.ID)] = true
	}
	before := tx.Memo(name)
	var suppressed []string
	for _, row := range repos {
		if len(row.Findings) == 0 {
			continue
		}
		repo, _ := tx.Repo(row.ID)
		for _, f := range w.tracks.allOpen(tx, repo) {
			key, e := keyOf(repo.ID, f.ID), alarm.Entry{Finding: f.Finding, Repo: repo, Since: f.FoundAt}
			switch {
			case f.Suppression != nil:
				_, old := slices.BinarySearch(before, key)
				if suppressed = append(suppressed, key); !old {
					r.Suppressed = append(r.Suppressed, e)
				}
			case told[key]:
			case f.Blocking:
				r.Blocking = append(r.Blocking, e)
			case f.OpenGap():
				r.Gaps = append(r.Gaps, e)
			case f.Status == decide.Undecided:
				r.Undecided = append(r.Undecided, e)
			}
		}
	}
	tx.PutMemo(name, distinct(suppressed))
	tx.SetMoment(name)
	return r
}
