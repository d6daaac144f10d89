package dashboard

import (
	"math"

	"secrev/app/board"
	"secrev/app/store"
	"secrev/decide"
)

func overview(r request) (any, error) { return r.view.Overview(r.Context()) }

func repos(r request) (any, error) {
	q := r.query()
	f, paging := board.RepoFilter{
		Text: q.text(), Reach: oneOf(q, "reach", board.Reaches...), Verdict: oneOf(q, "verdict", verdicts...),
		Scanner: oneOf(q, "scanner", r.view.Scanners...), Reading: oneOf(q, "reading", board.Readings...),
	}, q.paging()
	if (f.Scanner == "") != (f.Reading == "") {
		q.refuse("scanner and reading go together")
	}
	if q.err != nil {
		return nil, q.err
	}
	return r.view.Repos(f, paging), nil
}

var verdicts = []decide.Verdict{decide.Block, decide.Incomplete, decide.Pass, decide.Empty}

// few is the page of a list that stands within another page.
var few = board.Paging{Number: 1, Size: 10}

func repo(r request) (any, error) {
	repo, err := r.view.Repo(r.id("repo"))
	if err != nil {
		return nil, err
	}
	audits, err := r.view.Audits(r.Context(), repo.ID, few)
	return struct {
		*board.Repo
		Findings board.Findings          `json:"findings"`
		Audits   board.Page[board.Audit] `json:"audits"`
	}{repo, r.view.Findings(board.Filter{Repo: repo.ID}, few), audits}, err
}

func findings(r request) (any, error) {
	q := r.query()
	f, paging := q.filter(r.view), q.paging()
	if q.err != nil {
		return nil, q.err
	}
	repo, _ := r.view.Repo(f.Repo) // Nil without one.
	return struct {
		board.Findings
		Filter board.Filter `json:"-"`
		Repo   *board.Repo  `json:"-"`
	}{r.view.Findings(f, paging), f, repo}, nil
}

func finding(r request) (any, error) {
	return r.view.Case(r.Context(), r.id("repo"), r.PathValue("id"))
}

func audits(r request) (any, error) {
	q := r.query()
	paging, repo := q.paging(), q.number("repo", 0, math.MinInt64, math.MaxInt64)
	if q.err != nil {
		return nil, q.err
	}
	return r.view.Audits(r.Context(), repo, paging)
}

func hearing(r request) (any, error) { return r.view.Hearing(r.Context(), r.id("audit")) }

func records(r request) (any, error) {
	q := r.query()
	before, size, period := q.number("before", 0, 1, math.MaxInt64), q.paging().Size, q.period(r.view.Now)
	if q.err != nil {
		return nil, q.err
	}
	events, err := r.view.Latest(r.Context(), before, size+1)
	page := struct {
		Events []board.Event `json:"items"`
		// Next is the value of before for the next page, if there is one.
		Next   int64        `json:"next,omitempty"`
		Period store.Period `json:"-"`
	}{Events: events, Period: period}
	if len(events) > size {
		page.Events, page.Next = events[:size], events[size-1].Seq
	}
	return page, err
}
