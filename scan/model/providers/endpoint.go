package providers

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync/atomic"

	"secrev/mirror"
	"secrev/scan/model"
)

// An endpoint is where an API is, and the key to it.
type endpoint struct {
	// prefix starts the names of its two settings.
	prefix   string
	url, key string
	own      bool
}

// readEndpoint requires a key, except for a server of the operator's own.
func readEndpoint(prefix, usual string, setting func(string) string) (endpoint, error) {
	e := endpoint{prefix: prefix, key: strings.TrimSpace(setting(prefix + "_API_KEY"))}
	var err error
	if e.url, err = baseURL(prefix, usual, setting); err != nil {
		return e, err
	}
	e.own = e.url != usual
	switch {
	case e.key == "" && !e.own:
		return e, fmt.Errorf("%s_API_KEY is not set; set it, or set %[1]s_BASE_URL to a server of your own", prefix)
	case strings.ContainsFunc(e.key, func(c rune) bool { return c <= ' ' || c > '~' }):
		return e, fmt.Errorf("%s_API_KEY holds a space or a character that no key has; copy it again", prefix)
	}
	return e, nil
}

func baseURL(prefix, usual string, setting func(string) string) (string, error) {
	address := strings.TrimRight(cmp.Or(strings.TrimSpace(setting(prefix+"_BASE_URL")), usual), "/")
	u, err := url.Parse(address)
	switch {
	case err != nil || u.Hostname() == "" || u.Scheme != "https" && u.Scheme != "http" || strings.ContainsAny(address, "?#"):
		return "", fmt.Errorf("%s_BASE_URL is not the root of an API; it looks like %s", prefix, usual)
	case u.User != nil:
		return "", fmt.Errorf("%s_BASE_URL holds a credential; put it in %[1]s_API_KEY", prefix)
	case mirror.InTheClear(u):
		return "", fmt.Errorf("%s_BASE_URL: plain http is only for loopback, since your code would travel in the clear and a forged answer would look clean; use https, or a tunnel to 127.0.0.1", prefix)
	}
	return address, nil
}

// client follows no redirect, which would take the code and the key elsewhere.
var client = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

// An exchange is an SDK's HTTP client for one attempt. It keeps what came back,
// so that failures are classed in one way whatever the SDK makes of them.
type exchange struct {
	endpoint
	connected atomic.Bool
	status    int
	header    http.Header
	body      []byte
}

func (x *exchange) Do(r *http.Request) (*http.Response, error) {
	trace := &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { x.connected.Store(true) }}
	response, err := client.Do(r.WithContext(httptrace.WithClientTrace(r.Context(), trace)))
	if err != nil {
		return nil, err
	}
	x.status, x.header = response.StatusCode, response.Header
	x.body, err = io.ReadAll(io.LimitReader(response.Body, maxReply+1))
	_ = response.Body.Close()
	switch {
	case err != nil:
		return nil, fmt.Errorf("the answer was cut off: %w", err)
	case len(x.body) > maxReply:
		return nil, fmt.Errorf("the answer is longer than %d MiB", maxReply>>20)
	case x.status != http.StatusOK:
		return nil, errors.New(response.Status)
	}
	response.Body = io.NopCloser(bytes.NewReader(x.body))
	return response, nil
}

// failure explains the SDK's error.
func (x *exchange) failure(err error) *model.Error {
	if x.status != 0 && x.status != http.StatusOK {
		return x.refusal()
	}
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err // A gateway's path may hold a token.
	}
	return &model.Error{Fault: model.Passing, Text: quotable("no usable answer: "+err.Error(), x.key), Unbilled: !x.connected.Load()}
}
