package deps

import (
	"context"
	"maps"
	"sync"
	"time"

	"secrev/scan/osv"
)

// shelfLife is how long a scan may reuse the API's answer.
const shelfLife = 30 * time.Minute

// An api is the OSV API with its recent answers.
type api struct {
	client osv.Client

	mu     sync.Mutex
	recent map[osv.Query]dated
}

type dated struct {
	records []osv.Record
	asked   time.Time
}

func (a *api) lookup(ctx context.Context, queries []osv.Query, fresh bool) []answer {
	answers, now := make([]answer, len(queries)), time.Now().Round(0) // The wall clock runs on while a machine sleeps.
	var open []osv.Query
	var places []int
	a.mu.Lock()
	maps.DeleteFunc(a.recent, func(_ osv.Query, d dated) bool { return now.Sub(d.asked).Abs() > shelfLife })
	for i, q := range queries {
		if d, known := a.recent[q]; known && !fresh {
			answers[i].records = d.records
		} else {
			open, places = append(open, q), append(places, i)
		}
	}
	a.mu.Unlock()

	asked := a.ask(ctx, open)
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.recent == nil {
		a.recent = map[osv.Query]dated{}
	}
	for i, q := range open {
		if answers[places[i]] = asked[i]; asked[i].err == nil && !a.recent[q].asked.After(now) {
			a.recent[q] = dated{asked[i].records, now}
		}
	}
	return answers
}

func (a *api) ask(ctx context.Context, queries []osv.Query) []answer {
	replies, err := a.client.Query(ctx, queries)
	var records map[string]osv.Record
	if err == nil {
		var refs []osv.Ref
		for _, reply := range replies {
			refs = append(refs, reply.Refs...)
		}
		records, err = a.client.Records(ctx, refs)
	}
	answers := make([]answer, len(queries))
	for i := range answers {
		switch {
		case err != nil:
			answers[i].err = err
		case replies[i].Refused != nil:
			answers[i].err = refusal{replies[i].Refused}
		default:
			for _, ref := range replies[i].Refs {
				answers[i].records = append(answers[i].records, records[ref.ID])
			}
		}
	}
	return answers
}
