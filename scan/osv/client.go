package osv

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"
)

// DefaultURL is the public API.
const DefaultURL = "https://api.osv.dev"

const (
	maxBatch = 1000
	// maxPages ends a server that pages for ever; a real package has a few.
	maxPages = 100
	// maxRefused is the number of refused queries that shows the server at fault.
	maxRefused = 25
)

// A Client asks the OSV API. It is safe for concurrent use.
type Client struct {
	// URL has no slash at its end.
	URL string
	// CacheDir, unless empty, keeps records.
	CacheDir string
	// Pause is the wait before the first retry. 0 means a quarter of a second.
	Pause time.Duration
}

// A Query asks for the advisories of one version.
type Query struct {
	Package Name   `json:"package"`
	Version string `json:"version"`
}

// A Ref names a record as it was at one time.
type Ref struct {
	ID       string    `json:"id"`
	Modified time.Time `json:"modified"`
}

// An Answer is the reply to one query.
type Answer struct {
	Refs []Ref
	// Refused is set if the server would not take this query, and took others.
	Refused error
}

// Query returns one answer for each query. An error means that there are none.
func (c Client) Query(ctx context.Context, queries []Query) ([]Answer, error) {
	s := search{client: c, answers: make([]Answer, len(queries))}
	open := make([]question, len(queries))
	for i, q := range queries {
		open[i] = question{Query: q, index: i}
	}
	for page := 0; len(open) > 0; page++ {
		if page == maxPages {
			return nil, fmt.Errorf("OSV's answer did not end after %d pages", maxPages)
		}
		for batch := range slices.Chunk(open, maxBatch) {
			if err := s.ask(ctx, batch); err != nil {
				return nil, err
			}
		}
		open, s.next = s.next, nil
	}
	return s.answers, nil
}

type question struct {
	Query
	PageToken string `json:"page_token,omitempty"`
	index     int
}

type search struct {
	client  Client
	answers []Answer
	next    []question
	refused int
}

// ask halves a batch that is refused, because one bad query fails all of it.
func (s *search) ask(ctx context.Context, batch []question) error {
	var reply struct {
		Results []*struct {
			Vulns []Ref
			Next  string `json:"next_page_token"`
		}
	}
	err := s.client.call(ctx, "/v1/querybatch", map[string]any{"queries": batch}, &reply)
	switch bad := hasStatus(err, http.StatusBadRequest); {
	case bad && len(batch) > 1:
		if err := s.ask(ctx, batch[:len(batch)/2]); err != nil {
			return err
		}
		return s.ask(ctx, batch[len(batch)/2:])
	case bad && s.refused < maxRefused:
		s.refused++
		s.answers[batch[0].index].Refused = fmt.Errorf("%s %s: %w", batch[0].Package.Name, batch[0].Version, err)
		return nil
	case err != nil:
		return err
	case len(reply.Results) != len(batch):
		return fmt.Errorf("OSV answered %d of %d queries", len(reply.Results), len(batch))
	}
	for i, result := range reply.Results {
		if result == nil || slices.ContainsFunc(result.Vulns, func(r Ref) bool { return r.ID == "" }) {
			return errors.New("OSV's answer has an empty entry")
		}
		q := batch[i]
		s.answers[q.index].Refs = append(s.answers[q.index].Refs, result.Vulns...)
		if q.PageToken = result.Next; q.PageToken != "" {
			s.next = append(s.next, q)
		}
	}
	return nil
}
