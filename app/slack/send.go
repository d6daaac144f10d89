package slack

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/slack-go/slack"
)

const (
	sendTimeout = 15 * time.Second
	maxAnswer   = 1 << 20
)

// A Sender makes one attempt to post a message. Its error is always an *Error.
// Slack has no idempotency key, so a retry after a time-out may post twice.
type Sender interface {
	Send(ctx context.Context, m Message) error
}

type webhook struct{ url string }

// NewWebhook returns a Sender for an incoming webhook.
func NewWebhook(url string) Sender { return webhook{url} }

func (w webhook) Send(ctx context.Context, m Message) error {
	a, err := attempt(w.url, func(client *http.Client) error {
		return slack.PostWebhookCustomHTTPContext(ctx, w.url, client, &slack.WebhookMessage{
			Text: m.notification(), Blocks: &slack.Blocks{BlockSet: m.blocks()},
			UnfurlLinks: new(false), UnfurlMedia: new(false),
		})
	})
	if err != nil {
		return err
	}
	word := string(bytes.TrimSpace(a.body))
	if a.status == http.StatusOK && word == "ok" {
		return nil
	}
	return a.refusal(word, w.url)
}

type bot struct{ apiURL, token, channel string }

// NewBot returns a Sender that calls chat.postMessage. An empty apiURL means
// Slack's own.
func NewBot(apiURL, token, channel string) Sender {
	return bot{strings.TrimRight(cmp.Or(apiURL, slack.APIURL), "/") + "/", token, channel}
}

func (b bot) Send(ctx context.Context, m Message) error {
	a, err := attempt(b.apiURL, func(client *http.Client) error {
		_, _, err := slack.New(b.token, slack.OptionAPIURL(b.apiURL), slack.OptionHTTPClient(client)).PostMessageContext(ctx, b.channel,
			slack.MsgOptionText(m.notification(), false), slack.MsgOptionBlocks(m.blocks()...),
			slack.MsgOptionDisableMarkdown(), slack.MsgOptionDisableLinkUnfurl(), slack.MsgOptionDisableMediaUnfurl())
		return err
	})
	if err != nil {
		return err
	}
	var reply struct {
		OK    bool   `json:"ok"`
		Error string `json:"error"`
	}
	if json.Unmarshal(a.body, &reply) == nil && reply.OK && a.status == http.StatusOK {
		return nil
	}
	return a.refusal(reply.Error, b.token)
}

// An answer is Slack's reply as it came. slack-go discards a webhook's body and
// takes any 200 without an error word for success, so its verdict is not used.
type answer struct {
	status     int
	retryAfter string
	body       []byte
}

// RoundTrip records the reply to req.
func (a *answer) RoundTrip(req *http.Request) (*http.Response, error) {
	resp, err := http.DefaultTransport.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxAnswer))
	_ = resp.Body.Close()
	if err != nil {
		return nil, err
	}
	*a = answer{resp.StatusCode, resp.Header.Get("Retry-After"), body}
	resp.Body = io.NopCloser(bytes.NewReader(body))
	return resp, nil
}

// attempt runs post with a client that follows no redirect. It fails only if
// there was no answer.
func attempt(address string, post func(*http.Client) error) (*answer, error) {
	if u, err := url.Parse(address); err != nil || u.Host == "" || (u.Scheme != "https" && u.Scheme != "http") {
		return nil, &Error{Class: Dead, Reason: "the address is not an http(s) URL"}
	}
	a := new(answer)
	err := post(&http.Client{
		Transport: a, Timeout: sendTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	})
	if a.status == 0 {
		return nil, unanswered(err)
	}
	return a, nil
}
