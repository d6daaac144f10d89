package dashboard

import (
	"cmp"
	"fmt"
	"math"
	"net/url"
	"slices"
	"strconv"
	"time"

	"secrev/app/board"
	"secrev/app/store"
	"secrev/decide"
)

// mostSearch is the length of the longest search, in bytes.
const mostSearch = 200

// A query reads a request's parameters, and keeps the first that is wrong. One
// that was ignored would show a list that seems to answer another question.
type query struct {
	url.Values
	err error
}

func (r request) query() *query { return &query{Values: r.URL.Query()} }

func (q *query) refuse(format string, args ...any) {
	q.err = cmp.Or(q.err, error(board.Refusal(fmt.Sprintf(format, args...))))
}

func oneOf[T ~string](q *query, name string, choices ...T) T {
	value := T(q.Get(name))
	if value != "" && !slices.Contains(choices, value) {
		q.refuse("%s must be one of %v", name, choices)
	}
	return value
}

func (q *query) number(name string, fallback, least, most int64) int64 {
	if q.Get(name) == "" {
		return fallback
	}
	n, err := strconv.ParseInt(q.Get(name), 10, 64)
	if err != nil || n < least || n > most {
		q.refuse("%s must be a whole number from %d to %d", name, least, most)
		return fallback
	}
	return n
}

func (q *query) text() string {
	if len(q.Get("q")) > mostSearch {
		q.refuse("a search may take at most %d bytes", mostSearch)
	}
	return q.Get("q")
}

func (q *query) paging() board.Paging {
	return board.Paging{Number: int(q.number("page", 1, 1, 1e6)), Size: int(q.number("per_page", board.PageSize, 1, board.MaxPageSize))}
}

// period is the last 30 days, unless from and to say otherwise.
func (q *query) period(now time.Time) store.Period {
	date := func(name string, fallback time.Time) time.Time {
		day, err := time.Parse(time.DateOnly, cmp.Or(q.Get(name), fallback.UTC().Format(time.DateOnly)))
		if err != nil {
			q.refuse("%s must be a date such as 2027-06-30", name)
		}
		return day
	}
	p := store.Period{To: date("to", now)}
	if p.From = date("from", p.To.AddDate(0, 0, -29)); p.From.After(p.To) {
		q.refuse("from must not be after to")
	}
	return p
}

func (q *query) filter(v *board.View) board.Filter {
	f := board.Filter{
		Text: q.text(), Repo: q.number("repo", 0, math.MinInt64, math.MaxInt64),
		State:    cmp.Or(oneOf(q, "state", slices.Concat([]board.State{board.Unsuppressed, board.AnyState}, board.States)...), board.Unsuppressed),
		Kind:     oneOf(q, "kind", board.Kinds...),
		Severity: oneOf(q, "severity", board.Severities...),
		Evidence: oneOf(q, "evidence", decide.Oracle, decide.Model),
		Scanner:  oneOf(q, "scanner", v.Scanners...),
	}
	if f.Repo != 0 {
		_, err := v.Repo(f.Repo)
		q.err = cmp.Or(q.err, err)
	}
	return f
}

// id returns a number in the path. What is no number names nothing, as 0 does.
func (r request) id(name string) int64 {
	n, err := strconv.ParseInt(r.PathValue(name), 10, 64)
	if err != nil {
		return 0
	}
	return n
}
