package board

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"sync"
	"time"

	"secrev/app/store"
)

// An Event is one thing that happened to a finding.
type Event struct {
	Seq      int64      `json:"seq"`
	At       time.Time  `json:"at"`
	RepoID   int64      `json:"repo_id"`
	RepoName string     `json:"repo"`
	Finding  string     `json:"finding"`
	What     store.What `json:"what"`
	By       string     `json:"by"`
	Reason   string     `json:"reason,omitempty"`
	Expires  string     `json:"expires,omitempty"`
	Source   string     `json:"source,omitempty"`
	store.About
}

func showEvent(e store.Event, repo string) Event {
	return Event{e.Seq, e.At, e.Repo, repo, e.Finding, e.What, e.By, e.Reason, e.Expires, e.Source, e.About}
}

// names returns those of the viewer's repositories, removed ones too.
func (v *View) names(tx *store.Tx) map[int64]string {
	names := tx.RepoNames()
	maps.DeleteFunc(names, func(id int64, _ string) bool { return !v.Viewer.Reads(id) })
	return names
}

// Latest returns at most limit events from before a Seq, the newest first. With 0 it returns the newest of all.
func (v *View) Latest(ctx context.Context, before int64, limit int) ([]Event, error) {
	events := []Event{}
	err := v.read(ctx, func(tx *store.Tx) {
		names := v.names(tx)
		for _, e := range tx.LatestEvents(slices.Collect(maps.Keys(names)), cmp.Or(before, math.MaxInt64), limit) {
			events = append(events, showEvent(e, names[e.Repo]))
		}
	})
	return events, err
}

// Events calls yield for each event of a period, oldest first. It holds no transaction meanwhile.
func (v *View) Events(ctx context.Context, p store.Period, yield func(Event) error) error {
	var names map[int64]string
	for after := int64(0); ; {
		var page []store.Event
		if err := v.read(ctx, func(tx *store.Tx) {
			if page = tx.EventsIn(p, after, 5000); names == nil {
				names = v.names(tx)
			}
		}); err != nil || len(page) == 0 {
			return err
		}
		for _, e := range page {
			if after = e.Seq; !v.Viewer.Reads(e.Repo) {
				continue
			}
			if err := yield(showEvent(e, names[e.Repo])); err != nil {
				return err
			}
		}
	}
}

// Coverage calls yield for what each night of a period said of each repository, oldest first.
func (v *View) Coverage(ctx context.Context, p store.Period, yield func(day string, r store.RepoDay) error) error {
	var days []string
	if err := v.read(ctx, func(tx *store.Tx) { days = tx.Days(p) }); err != nil {
		return err
	}
	// To unpack a day takes longer than to send it, so the next two are begun ahead.
	var ahead []func() ([]store.RepoDay, error)
	for i, day := range days {
		for _, next := range days[i+len(ahead) : min(i+3, len(days))] {
			read := sync.OnceValues(func() (rows []store.RepoDay, err error) {
				err = v.read(ctx, func(tx *store.Tx) { rows = tx.Day(next) })
				return rows, err
			})
			go read() //nolint:errcheck // Its next caller gets the error.
			ahead = append(ahead, read)
		}
		rows, err := ahead[0]()
		if ahead = ahead[1:]; err != nil {
			return err
		}
		for _, row := range rows {
			if !v.Viewer.Reads(row.ID) {
				continue
			}
			row.Cause = v.veil(row.Cause)
			if err := yield(day, row); err != nil {
				return err
			}
		}
	}
	return nil
}
