package standin

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// A Delivery is a webhook that GitHub would send. Sending one twice is a
// redelivery. The zero Delivery stands for an event that no installation hears.
type Delivery struct {
	// ID and Event are X-GitHub-Delivery and X-GitHub-Event.
	ID, Event string
	Body      []byte
}

// hookClient gives up when GitHub does, and like it follows no redirect.
var hookClient = &http.Client{
	Timeout:       10 * time.Second,
	Transport:     &http.Transport{DisableKeepAlives: true},
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// SetHook sets where Deliver posts. It must be on loopback.
func (g *GitHub) SetHook(hookURL string) {
	if u, err := url.Parse(hookURL); err != nil || !loopback(u.Hostname()) {
		g.fail("stand-in GitHub: the hook %q is not a URL on loopback", hookURL)
	}
	defer g.lock()()
	g.hook = hookURL
}

// SetWebhookSecret changes the secret that signs deliveries from now on.
func (g *GitHub) SetWebhookSecret(secret string) { defer g.lock()(); g.app.WebhookSecret = secret }

// Ping gives the delivery with which GitHub tries a new hook.
func (g *GitHub) Ping() Delivery {
	defer g.lock()()
	id := g.nextID()
	return g.delivery("ping", object{"zen": "Anything added dilutes everything else.", "hook_id": id, "hook": object{
		"type": "App", "id": id, "name": "web", "active": true, "app_id": g.app.ID, "events": g.app.Events,
		"config": object{"content_type": "json", "url": g.hook, "insecure_ssl": "0"},
	}})
}

// Sign gives the X-Hub-Signature-256 of a body.
func (g *GitHub) Sign(body []byte) string {
	mac := hmac.New(sha256.New, []byte(g.App().WebhookSecret))
	mac.Write(body)
	return "sha256=" + hex.EncodeToString(mac.Sum(nil))
}

// Deliver signs and posts the deliveries in order, once each. It gives the
// first status that is not 2xx, or else the last; 0 means no answer in 10
// seconds, or that there was nothing to send.
func (g *GitHub) Deliver(deliveries ...Delivery) int {
	status, failed := 0, false
	for _, d := range deliveries {
		if d.Event == "" {
			continue
		}
		got := g.post(d)
		if g.attempted(d, got); !failed {
			status, failed = got, got/100 != 2
		}
	}
	return status
}

func (g *GitHub) post(d Delivery) int {
	g.mu.Lock()
	hook, appID := g.hook, g.app.ID
	g.mu.Unlock()
	if hook == "" {
		g.fail("stand-in GitHub: nowhere to deliver to; call SetHook first")
	}
	req, err := http.NewRequest(http.MethodPost, hook, bytes.NewReader(d.Body))
	g.must(err)
	for name, value := range map[string]string{
		"Content-Type": "application/json", "User-Agent": "GitHub-Hookshot/standin",
		"X-GitHub-Event": d.Event, "X-GitHub-Delivery": d.ID, "X-Hub-Signature-256": g.Sign(d.Body),
		"X-GitHub-Hook-Installation-Target-Type": "integration", "X-GitHub-Hook-Installation-Target-ID": fmt.Sprint(appID),
	} {
		req.Header.Set(name, value)
	}
	resp, err := hookClient.Do(req)
	if err != nil {
		return 0
	}
	_ = resp.Body.Close()
	return resp.StatusCode
}

func (g *GitHub) delivery(event string, payload object) Delivery {
	if payload["sender"] == nil {
		payload["sender"] = sender.json(g)
	}
	body, err := json.Marshal(payload)
	g.must(err)
	id := strings.Join([]string{randomHex(4), randomHex(2), randomHex(2), randomHex(2), randomHex(6)}, "-")
	return Delivery{ID: id, Event: event, Body: body}
}

func loopback(host string) bool {
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}
