package audit

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"secrev/decide"
)

const (
	// tried is the number of entries that go to court.
	tried = 3
	// mostRated is the most entries that triage is asked about. The rest keep their lanes' ratings.
	mostRated = 100
)

// A register has every report of the three lanes, in entries.
type register struct {
	Entries []Entry `json:"entries"`
	// Court has the ids of those that go on, and Rated counts those that triage rated.
	Court []string `json:"court"`
	Rated int      `json:"rated"`
	work
}

// A triageAnswer has only numbers, so triage cannot add, drop, join or reword an entry.
type triageAnswer struct {
	Ratings []struct {
		ID string
		Rating
	}
}

func (a triageAnswer) of(id string) (Rating, bool) {
	for _, r := range a.Ratings {
		if r.ID == id && r.valid() {
			return r.Rating, true
		}
	}
	return Rating{}, false
}

func (j *job) triage(ctx context.Context) (r register, err error) {
	d := j.desk(Triage, j.Detector)
	r = register{Entries: merge(slices.Concat(j.scanned(), j.findings.Reports, j.secrec.Reports)), Court: []string{}}
	asked := highest(r.Entries, mostRated)
	var answer triageAnswer
	if len(asked) > 0 {
		briefs := make([]Entry, len(asked))
		for i, e := range asked {
			briefs[i] = e.brief(toolRoom / 2 / len(asked))
		}
		if answer, err = ask(ctx, d, "ratings", "The register:\n"+fenced("entries", briefs...), func(a triageAnswer) error {
			for _, e := range asked {
				if _, rated := a.of(e.ID); !rated {
					return lapse{fmt.Errorf("%s has no reachability and impact from 1 to 5", e.ID)}
				}
			}
			return nil
		}); err != nil {
			return r, err
		}
	}
	for i, e := range r.Entries {
		if rating, rated := answer.of(e.ID); rated && !e.Appendix {
			r.Entries[i].Rating = rating
			r.Rated++
		}
	}
	slices.SortStableFunc(r.Entries, rank)
	for _, e := range highest(r.Entries, tried) {
		r.Court = append(r.Court, e.ID)
	}
	r.work = d.work()
	return r, nil
}

// rank puts every oracle above every opinion, whatever their ratings.
func rank(a, b Entry) int {
	return cmp.Or(
		decide.TrueFirst(a.Evidence == decide.Oracle, b.Evidence == decide.Oracle),
		decide.TrueFirst(!a.Appendix, !b.Appendix),
		b.Score()-a.Score(),
		slices.Index(severities, b.Lead().Severity)-slices.Index(severities, a.Lead().Severity),
	)
}

// highest returns up to n entries by score, none from the appendix. Equals keep their order.
func highest(entries []Entry, n int) []Entry {
	top := slices.DeleteFunc(slices.Clone(entries), func(e Entry) bool { return e.Appendix })
	slices.SortStableFunc(top, func(a, b Entry) int { return b.Score() - a.Score() })
	return top[:min(len(top), n)]
}

// merge joins the reports that have one id, or one CWE at one line.
func merge(reports []Report) []Entry {
	slices.SortStableFunc(reports, func(a, b Report) int {
		return cmp.Or(decide.TrueFirst(a.Evidence == decide.Oracle, b.Evidence == decide.Oracle), decide.TrueFirst(!a.doubtful(), !b.doubtful()))
	})
	entries, index := []Entry{}, map[string]int{}
	for _, r := range reports {
		line := fmt.Sprint(r.CWE, " ", r.Place())
		i, known := index[r.ID]
		// Two of a scanner's ids are two findings, such as two advisories on one package.
		if !known && r.Lane != Scanners && r.Flaw == "" {
			i, known = index[line]
		}
		if !known {
			i, entries = len(entries), append(entries, Entry{ID: r.ID, Evidence: r.Evidence, Rating: r.Rating, Appendix: r.doubtful()})
			index[line] = i
		}
		e := &entries[i]
		if index[r.ID], e.Reports = i, append(e.Reports, r); !slices.Contains(e.Lanes, r.Lane) {
			e.Lanes = append(e.Lanes, r.Lane)
		}
	}
	return entries
}

// brief returns an entry for a model to read. If it takes over room bytes, only its first report is given, in short.
func (e Entry) brief(room int) Entry {
	const mostPlaces = 5
	e.Reports = slices.Clone(e.Reports)
	for i, r := range e.Reports {
		e.Reports[i].Places = r.Places[:min(len(r.Places), mostPlaces)]
	}
	if len(fenced("", e)) > room {
		lead := e.Lead()
		lead.Detail, lead.Fix, lead.Reproduction, lead.Places = fmt.Sprintf("%.*s", room/2, lead.Detail), "", nil, []decide.Place{lead.Place()}
		e.Reports = []Report{lead}
	}
	return e
}
