package standin

import (
	"encoding/json"
	"io"
	"mime"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// Slack is a stand-in Slack with one channel, which an incoming webhook and a
// bot can post to.
type Slack struct {
	WebhookURL             string
	APIURL, Token, Channel string

	server *httptest.Server

	mu         sync.Mutex
	limiter    *rate.Limiter
	told       order
	down, dead bool
	reject     func(SlackMessage) bool
	attempts   int
	messages   []SlackMessage
	violations []string
}

// A SlackMessage is a message as it was posted.
type SlackMessage struct {
	// Raw is the payload as JSON, without a token.
	Raw []byte
	// Text is all that the channel shows, a line or more for each block, with
	// links as "label (URL)". Notification is the top-level text, unescaped.
	Text, Notification string
}

// NewSlack starts a stand-in that takes a message a second, in bursts of five.
func NewSlack() *Slack {
	s := &Slack{Token: "xoxb-" + randomHex(24), Channel: "C" + strings.ToUpper(randomHex(5)), limiter: rate.NewLimiter(1, 5)}
	hook := "/services/" + strings.ToUpper("T"+randomHex(4)+"/B"+randomHex(4)) + "/" + randomHex(12)
	mux := http.NewServeMux()
	mux.HandleFunc("POST "+hook, s.serveWebhook)
	mux.HandleFunc("POST /services/", func(w http.ResponseWriter, _ *http.Request) { writeWord(w, http.StatusNotFound, "no_service") })
	mux.HandleFunc("POST /api/chat.postMessage", s.servePostMessage)
	s.server = httptest.NewServer(mux)
	s.WebhookURL, s.APIURL = s.server.URL+hook, s.server.URL+"/api/"
	return s
}

// Close stops the server.
func (s *Slack) Close() { s.server.Close() }

// Env gives secrevd's setting for the webhook, as NAME=value.
func (s *Slack) Env() []string { return []string{"SLACK_WEBHOOK_URL=" + s.WebhookURL} }

// Messages gives the accepted messages, oldest first.
func (s *Slack) Messages() []SlackMessage { defer s.lock()(); return slices.Clone(s.messages) }

// Attempts counts the posts to the channel, accepted or not.
func (s *Slack) Attempts() int { defer s.lock()(); return s.attempts }

// Violations lists what Slack accepts but should never get: mentions, unescaped
// control characters, auto-linking or unfurling left on, text that would be
// cut, and posts made while told to wait.
func (s *Slack) Violations() []string { defer s.lock()(); return slices.Clone(s.violations) }

// SetDown makes every post fail with a 5xx, or stop doing so.
func (s *Slack) SetDown(down bool) { defer s.lock()(); s.down = down }

// SetDead archives the channel, or brings it back.
func (s *Slack) SetDead(dead bool) { defer s.lock()(); s.dead = dead }

// Reject refuses as invalid the messages that match; nil matches none. match
// must not call s.
func (s *Slack) Reject(match func(SlackMessage) bool) { defer s.lock()(); s.reject = match }

// SetRate sets the rate limit, with a full burst to start from.
func (s *Slack) SetRate(perSecond float64, burst int) {
	defer s.lock()()
	s.limiter, s.told = rate.NewLimiter(rate.Limit(perSecond), burst), order{}
}

func (s *Slack) lock() (unlock func()) {
	s.mu.Lock()
	return s.mu.Unlock
}

// An outcome is a status and an error word for each of the two ways to post.
type outcome struct {
	hookStatus int
	hookWord   string
	botStatus  int
	botWord    string
}

var (
	accepted      = outcome{200, "ok", 200, ""}
	outage        = outcome{500, "rollup_error", 503, "service_unavailable"}
	archived      = outcome{410, "channel_is_archived", 200, "is_archived"}
	throttled     = outcome{429, "rate_limited", 429, "ratelimited"}
	malformed     = outcome{400, "invalid_payload", 200, "invalid_json"}
	invalidBlocks = outcome{400, "invalid_payload", 200, "invalid_blocks"}
	blocksTooLong = outcome{400, "invalid_payload", 200, "msg_blocks_too_long"}
	noText        = outcome{400, "no_text", 200, "no_text"}
	overAttached  = outcome{400, "too_many_attachments", 200, "too_many_attachments"}
)

func (s *Slack) receive(raw []byte, header http.Header) outcome {
	message, violations, result := readSlackMessage(raw)
	defer s.lock()()
	s.attempts++
	now := time.Now()
	if s.told.disobeyed(now) {
		s.violations = append(s.violations, "a post came before Retry-After had passed")
	}
	switch {
	case s.down:
		return outage
	case s.dead:
		return archived
	case s.told.holds(now) || !s.limiter.AllowN(now, 1):
		if !s.told.holds(now) {
			wait := (1 - s.limiter.TokensAt(now)) / float64(s.limiter.Limit())
			s.told = order{now, now.Add(time.Duration(min(wait, 3600) * float64(time.Second)))}
		}
		header.Set("Retry-After", strconv.Itoa(max(s.told.seconds(now), 1)))
		return throttled
	case result != accepted:
		return result
	case s.reject != nil && s.reject(message):
		return invalidBlocks
	}
	s.messages, s.violations = append(s.messages, message), append(s.violations, violations...)
	return accepted
}

func (s *Slack) serveWebhook(w http.ResponseWriter, r *http.Request) {
	raw, _ := io.ReadAll(r.Body)
	result := s.receive(raw, w.Header())
	writeWord(w, result.hookStatus, result.hookWord)
}

func writeWord(w http.ResponseWriter, status int, word string) {
	w.WriteHeader(status)
	_, _ = io.WriteString(w, word)
}

func (s *Slack) servePostMessage(w http.ResponseWriter, r *http.Request) {
	raw, _ := io.ReadAll(r.Body)
	token, _ := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
	if kind, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); kind != "application/json" {
		form, _ := url.ParseQuery(string(raw))
		if token == "" {
			token = form.Get("token")
		}
		raw = formAsJSON(form)
	}
	var to struct{ Channel string }
	status, word := http.StatusOK, ""
	switch {
	case token == "":
		word = "not_authed"
	case token != s.Token:
		word = "invalid_auth"
	case json.Unmarshal(raw, &to) != nil:
		word = malformed.botWord
	case to.Channel != s.Channel:
		word = "channel_not_found"
	default:
		result := s.receive(raw, w.Header())
		status, word = result.botStatus, result.botWord
	}
	if word != "" {
		writeJSON(w, status, object{"ok": false, "error": word})
		return
	}
	writeJSON(w, status, object{"ok": true, "channel": s.Channel, "ts": strconv.FormatFloat(float64(time.Now().UnixMicro())/1e6, 'f', 6, 64)})
}

func formAsJSON(form url.Values) []byte {
	payload := object{}
	for name := range form {
		value := form.Get(name)
		payload[name] = value
		if slices.Contains([]string{"blocks", "attachments", "mrkdwn", "unfurl_links", "unfurl_media"}, name) && json.Valid([]byte(value)) {
			payload[name] = json.RawMessage(value)
		}
	}
	delete(payload, "token")
	raw, _ := json.Marshal(payload) // strings and valid JSON always marshal
	return raw
}
