package standin

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func startSlack(t *testing.T) *Slack {
	t.Parallel()
	s := NewSlack()
	t.Cleanup(s.Close)
	s.SetRate(1e6, 1e6)
	return s
}

// payload is a valid message, with more fields that override its own.
func (s *Slack) payload(fields string) string {
	return fmt.Sprintf(`{"channel":%q,"text":"hello","unfurl_links":false,"unfurl_media":false%s}`, s.Channel, fields)
}

func blocks(n int, kind, text string) string {
	block := fmt.Sprintf(`,{"type":%q,"text":{"type":"plain_text","emoji":false,"text":%q}}`, kind, text)
	return `,"blocks":[` + strings.Repeat(block, n)[1:] + "]"
}

func TestSlackRefusesWhatIsPastItsLimits(t *testing.T) {
	s := startSlack(t)
	for fields, words := range map[string][2]string{
		`,"text":""`:               {"no_text", "no_text"},
		`,`:                        {"invalid_payload", "invalid_json"},
		blocks(51, "section", "x"): {"invalid_payload", "invalid_blocks"},
		blocks(1, "section", ""):   {"invalid_payload", "invalid_blocks"},
		blocks(1, "poem", "x"):     {"invalid_payload", "invalid_blocks"},
		blocks(1, "section", strings.Repeat("x", 3001)): {"invalid_payload", "invalid_blocks"},
		blocks(1, "header", strings.Repeat("x", 151)):   {"invalid_payload", "invalid_blocks"},
		blocks(5, "section", strings.Repeat("x", 3000)): {"invalid_payload", "msg_blocks_too_long"},
	} {
		send(t, "POST", s.WebhookURL, "", s.payload(fields)).want(t, 400, words[0])
		send(t, "POST", s.APIURL+"chat.postMessage", s.Token, s.payload(fields)).want(t, 200, words[1])
	}
	send(t, "POST", s.APIURL+"chat.postMessage", "", s.payload("")).want(t, 200, "not_authed")
	for _, fields := range []string{blocks(50, "section", "<!here>"), blocks(1, "section", strings.Repeat("x", 3000))} {
		send(t, "POST", s.WebhookURL, "", s.payload(fields)).want(t, 200, "ok")
	}
	if len(s.Messages()) != 2 || len(s.Violations()) > 0 {
		t.Errorf("%d messages, want 2; violations: %q", len(s.Messages()), s.Violations())
	}
}

func TestSlackRecordsViolations(t *testing.T) {
	s := startSlack(t)
	for fields, want := range map[string]string{
		`,"text":"<!channel>"`: "a mention",
		`,"text":"a & b"`:      "unescaped",
		`,"unfurl_links":null`: "unfurl_links",
		`,"unfurl_media":true`: "unfurl_media",
		`,"link_names":true`:   "link_names",
		`,"blocks":[{"type":"section","text":{"type":"mrkdwn","text":"x"}}]`:     "verbatim",
		`,"blocks":[{"type":"section","text":{"type":"plain_text","text":"x"}}]`: "emoji",
	} {
		before := len(s.Violations())
		send(t, "POST", s.WebhookURL, "", s.payload(fields)).want(t, 200, "ok")
		if got := s.Violations()[before:]; len(got) != 1 || !strings.Contains(got[0], want) {
			t.Errorf("%s: violations %q, want one of %s", fields, got, want)
		}
	}
}

func TestSlackLimitsTheRate(t *testing.T) {
	s := startSlack(t)
	s.SetRate(0.01, 2)
	for range 2 {
		send(t, "POST", s.WebhookURL, "", s.payload("")).want(t, 200, "ok")
	}
	if got := send(t, "POST", s.WebhookURL, "", s.payload("")).want(t, 429, "rate_limited"); got.header.Get("Retry-After") == "" {
		t.Error("no Retry-After")
	}
	time.Sleep(inFlight + 10*time.Millisecond)
	send(t, "POST", s.APIURL+"chat.postMessage", s.Token, s.payload("")).want(t, 429, "ratelimited")
	if v := s.Violations(); len(v) != 1 || !strings.Contains(v[0], "Retry-After") || s.Attempts() != 4 {
		t.Errorf("%d attempts, want 4; violations: %q", s.Attempts(), v)
	}
}
