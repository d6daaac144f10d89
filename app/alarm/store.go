package alarm

import (
	"context"
	"time"

	"secrev/app/slack"
	"secrev/decide"
)

// StoreDown says that nothing can be recorded, and so nothing is scanned.
func StoreDown(cause string, since time.Time) slack.Message {
	return slack.Message{
		Title: "secrev cannot write to its store, so its silence means nothing for now",
		Sections: []slack.Section{{Text: lines(
			"Since: "+stamp(since),
			prefixed("Error: ", cause),
			"Next: free space on the store's disk, or bring its database back. No push is scanned until then; secrev catches up by itself.",
		)}},
		Footer: string(decide.Incomplete) + " no repository is being scanned",
	}
}

// SendNow makes one attempt at a message without the outbox, for when that cannot be written.
func (c *Courier) SendNow(ctx context.Context, m slack.Message) error {
	err := c.sender.Send(ctx, m)
	if err != nil {
		c.log.Error("alarm not delivered; it will be tried again", "text", m.String(), "error", err)
	}
	return err
}
