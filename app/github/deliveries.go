package github

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	gh "github.com/google/go-github/v62/github"
)

// A Delivery is one attempt to send a webhook. Its GUID is the same on a redelivery.
type Delivery struct {
	ID          int64
	GUID, Event string
}

func (c *appClient) Failed(ctx context.Context, since time.Time) ([]Delivery, error) {
	var found []Delivery
	// They come newest first.
	err := pages(ctx, c.api, request{path: "app/hook/deliveries", signer: c.signer}, "", func(page []*gh.HookDelivery) bool {
		for _, d := range page {
			if d.GetDeliveredAt().Before(since) {
				return false
			}
			if d.GetStatusCode()/100 != 2 {
				found = append(found, Delivery{d.GetID(), d.GetGUID(), d.GetEvent()})
			}
		}
		return true
	})
	if err != nil && !failed(err, http.StatusNotFound, "") { // An App need not have a webhook.
		return nil, fmt.Errorf("listing deliveries: %w", err)
	}
	slices.Reverse(found)
	return found, nil
}

func (c *appClient) Payload(ctx context.Context, id int64) ([]byte, error) {
	var d gh.HookDelivery
	_, err := c.api.do(ctx, request{method: http.MethodGet, path: fmt.Sprint("app/hook/deliveries/", id), signer: c.signer}, &d)
	switch {
	case err != nil && !failed(err, http.StatusNotFound, ""):
		return nil, fmt.Errorf("reading a delivery: %w", err)
	case d.Request == nil || d.Request.RawPayload == nil:
		return nil, nil
	}
	return *d.Request.RawPayload, nil
}

func (*personalClient) Failed(context.Context, time.Time) ([]Delivery, error) { return nil, nil }

func (*personalClient) Payload(context.Context, int64) ([]byte, error) { return nil, nil }
