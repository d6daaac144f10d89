package alarm

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"secrev/app/queue"
	"secrev/app/slack"
	"secrev/app/store"
)

var deliver = store.Task{Kind: "deliver"}

// quiet is the moment at which Slack's Retry-After ends. It holds for every letter and process.
const quiet = "Slack is ready"

// A Courier empties the outbox. Each letter keeps its own time for the next
// attempt, so one that Slack refuses holds up no other, and none is given up.
type Courier struct {
	// PublicURL is the dashboard's address. Without one, no message links to it.
	PublicURL string

	store  *store.Store
	queue  *queue.Queue
	sender slack.Sender
	log    *slog.Logger
	pace   *rate.Limiter
}

// NewCourier returns a courier whose work q runs.
func NewCourier(s *store.Store, q *queue.Queue, sender slack.Sender, log *slog.Logger) *Courier {
	c := &Courier{store: s, queue: q, sender: sender, log: log, pace: rate.NewLimiter(1, 3)}
	q.Handle(deliver.Kind, c.run)
	return c
}

// Post has a message delivered if, and only if, tx commits.
func (c *Courier) Post(tx *store.Tx, m slack.Message) {
	m.Sections = slices.Clone(m.Sections)
	for i, s := range m.Sections {
		if m.Sections[i].Page = ""; s.Page != "" && c.PublicURL != "" {
			m.Sections[i].Page = strings.TrimRight(c.PublicURL, "/") + s.Page
		}
	}
	tx.Post(m)
	c.queue.Wake(tx, deliver, queue.Service)
}

func (c *Courier) run(ctx context.Context, _ int64) (queue.Next, error) {
	for {
		var letter store.Letter
		var found bool
		if err := c.store.Read(ctx, func(tx *store.Tx) {
			letter, found = tx.NextLetter()
			if ready := tx.Moment(quiet); letter.DueAt.Before(ready) {
				letter.DueAt = ready
			}
		}); err != nil || !found {
			return queue.Next{}, err
		}
		if time.Until(letter.DueAt) > 0 {
			return queue.Next{At: letter.DueAt, Lane: queue.Service}, nil
		}
		if err := c.pace.Wait(ctx); err != nil {
			return queue.Next{}, err
		}
		if err := c.attempt(ctx, letter); err != nil {
			return queue.Next{}, err
		}
	}
}

// attempt lets neither a shutdown nor an outage of the store come between Slack's
// answer and our record of it, since the letter would then be sent twice.
func (c *Courier) attempt(ctx context.Context, letter store.Letter) error {
	err := c.sender.Send(context.WithoutCancel(ctx), letter.Message)
	if refusal, ok := errors.AsType[*slack.Error](err); ok && refusal.Class == slack.Rejected {
		err = c.sender.Send(context.WithoutCancel(ctx), letter.Message.Plain())
	}
	if err == nil {
		c.log.Info("alarm delivered", "title", letter.Message.Title)
		return c.store.Insist(ctx, func(tx *store.Tx) { tx.Sent(letter.ID) })
	}
	wait, ready := queue.Backoff(letter.Attempts), time.Now()
	if refusal, ok := errors.AsType[*slack.Error](err); ok {
		ready = ready.Add(refusal.RetryAfter)
		if refusal.Class != slack.Retry {
			wait *= 10
		}
	}
	c.log.Error("alarm not delivered; it will be tried again", "in", wait, "error", err)
	if letter.Attempts == 0 {
		c.log.Error("the alarm that is waiting", "text", letter.Message.String())
	}
	return c.store.Insist(ctx, func(tx *store.Tx) {
		tx.Postpone(letter.ID, tx.Now.Add(wait), err.Error())
		tx.SetMomentAt(quiet, ready)
	})
}

// Log is where alarms go when no Slack is set.
type Log struct{ io.Writer }

// Send writes the message.
func (l Log) Send(_ context.Context, m slack.Message) error {
	_, err := fmt.Fprintf(l, "\nALARM %s\n\n", m)
	return err
}
