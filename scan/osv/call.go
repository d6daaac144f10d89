package osv

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"
)

const (
	attempts = 3
	timeout  = 45 * time.Second
	// maxWait is the longest Retry-After that we sit through.
	maxWait = 20 * time.Second
	// maxReply is the API's own limit.
	maxReply = 32 << 20
)

// A statusError is a reply other than 200.
type statusError struct {
	status  int
	message string
	wait    time.Duration
}

func (e *statusError) Error() string {
	return fmt.Sprintf("OSV answered %d: %.200s", e.status, cmp.Or(e.message, http.StatusText(e.status)))
}

func hasStatus(err error, status int) bool {
	e, is := errors.AsType[*statusError](err)
	return is && e.status == status
}

// call posts a request, or gets if that is nil, and tries again after a failure that may pass.
func (c Client) call(ctx context.Context, path string, request, reply any) error {
	pause := cmp.Or(c.Pause, time.Second/4)
	for attempt := 1; ; attempt++ {
		err := c.callOnce(ctx, path, request, reply)
		if e, is := errors.AsType[*statusError](err); is {
			if e.status < 500 && e.status != http.StatusTooManyRequests && e.status != http.StatusRequestTimeout || e.wait > maxWait {
				return err
			}
			pause = max(pause, e.wait)
		}
		if err == nil || attempt == attempts {
			return err
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(pause):
			pause = min(3*pause, maxWait)
		}
	}
}

func (c Client) callOnce(ctx context.Context, path string, request, reply any) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	method, body := http.MethodGet, []byte(nil)
	if request != nil {
		method = http.MethodPost
		body, _ = json.Marshal(request) // Strings always marshal.
	}
	r, err := http.NewRequestWithContext(ctx, method, c.URL+path, bytes.NewReader(body))
	if err != nil {
		return errors.New("OSV's address is not a URL")
	}
	r.Header.Set("Content-Type", "application/json")
	r.Header.Set("User-Agent", "secrev")
	response, err := http.DefaultClient.Do(r)
	if err != nil {
		return fmt.Errorf("OSV cannot be reached: %w", err)
	}
	defer func() { _ = response.Body.Close() }()
	data, err := io.ReadAll(io.LimitReader(response.Body, maxReply))
	if response.StatusCode != http.StatusOK {
		var said struct{ Message string }
		_ = json.Unmarshal(data, &said) // A proxy's page has no message.
		seconds, _ := strconv.Atoi(response.Header.Get("Retry-After"))
		return &statusError{response.StatusCode, said.Message, time.Duration(seconds) * time.Second}
	}
	if err = cmp.Or(err, json.Unmarshal(data, reply)); err != nil {
		return fmt.Errorf("OSV's answer cannot be read: %w", err)
	}
	return nil
}
