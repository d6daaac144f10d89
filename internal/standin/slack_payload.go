package standin

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

type slackText struct {
	Type     string `json:"type"`
	Text     string `json:"text"`
	Emoji    *bool  `json:"emoji"`
	Verbatim *bool  `json:"verbatim"`
}

type slackBlock struct {
	Type     string      `json:"type"`
	Text     *slackText  `json:"text"`
	Fields   []slackText `json:"fields"`
	Elements []slackText `json:"elements"`
}

var (
	slackLink     = regexp.MustCompile(`<(https?://[^\s<>|]+)(?:\|([^<>\n]*))?>`)
	slackUnescape = strings.NewReplacer("&amp;", "&", "&lt;", "<", "&gt;", ">").Replace
	slackEntities = strings.NewReplacer("&amp;", "", "&lt;", "", "&gt;", "").Replace
)

// A slackReader gathers what a message shows, and what is wrong with it.
type slackReader struct {
	shown, violations []string
}

// readSlackMessage checks a payload against Slack's limits. It knows header,
// section, context and divider blocks, and refuses others.
func readSlackMessage(raw []byte) (SlackMessage, []string, outcome) {
	var p struct {
		Text        string            `json:"text"`
		Blocks      json.RawMessage   `json:"blocks"`
		Attachments []json.RawMessage `json:"attachments"`
		UnfurlLinks *bool             `json:"unfurl_links"`
		UnfurlMedia *bool             `json:"unfurl_media"`
		LinkNames   any               `json:"link_names"`
		Parse       string            `json:"parse"`
	}
	var blocks []slackBlock
	switch {
	case !utf8.Valid(raw) || json.Unmarshal(raw, &p) != nil:
		return SlackMessage{}, nil, malformed
	case p.Blocks != nil && json.Unmarshal(p.Blocks, &blocks) != nil, len(blocks) > 50:
		return SlackMessage{}, nil, invalidBlocks
	case len(p.Attachments) > 100:
		return SlackMessage{}, nil, overAttached
	case p.Text == "" && len(blocks) == 0 && len(p.Attachments) == 0:
		return SlackMessage{}, nil, noText
	}
	var r slackReader
	for _, b := range blocks {
		if !r.block(b) {
			return SlackMessage{}, nil, invalidBlocks
		}
	}
	if slackLength(string(p.Blocks)) > 13_000 {
		return SlackMessage{}, nil, blocksTooLong
	}

	r.flag(!off(p.UnfurlLinks), "unfurl_links is not false")
	r.flag(!off(p.UnfurlMedia), "unfurl_media is not false")
	r.flag(p.LinkNames != nil || p.Parse != "", "link_names or parse is set")
	r.flag(p.Text == "", "there is no top-level text for the notification")
	r.flag(slackLength(p.Text) > 4000, "the top-level text is over 4,000 characters")
	notification := r.mrkdwn(p.Text)
	return SlackMessage{Raw: raw, Text: cmp.Or(strings.Join(r.shown, "\n"), notification), Notification: notification}, r.violations, accepted
}

func (r *slackReader) block(b slackBlock) (valid bool) {
	switch b.Type {
	case "header":
		return b.Text != nil && b.Text.Type == "plain_text" && r.texts(150, *b.Text)
	case "section":
		return (b.Text != nil || len(b.Fields) > 0) && (b.Text == nil || r.texts(3000, *b.Text)) &&
			len(b.Fields) <= 10 && r.texts(2000, b.Fields...)
	case "context":
		return len(b.Elements) > 0 && len(b.Elements) <= 10 && r.texts(3000, b.Elements...)
	}
	return b.Type == "divider"
}

func (r *slackReader) texts(limit int, texts ...slackText) (valid bool) {
	for _, t := range texts {
		switch {
		case t.Text == "" || slackLength(t.Text) > limit:
			return false
		case t.Type == "plain_text" && t.Verbatim == nil:
			r.flag(!off(t.Emoji), "plain_text without emoji:false")
			r.shown = append(r.shown, t.Text)
		case t.Type == "mrkdwn" && t.Emoji == nil:
			r.flag(t.Verbatim == nil || !*t.Verbatim, "mrkdwn without verbatim:true")
			r.shown = append(r.shown, r.mrkdwn(t.Text))
		default:
			return false
		}
	}
	return true
}

// mrkdwn gives text as it is shown. The only control sequence that is no
// violation is a link to a web page.
func (r *slackReader) mrkdwn(text string) string {
	shown := slackLink.ReplaceAllString(text, "$2 ($1)")
	r.flag(strings.ContainsAny(slackEntities(shown), "&<>"), fmt.Sprintf("a mention, or an unescaped &, < or >, in %.200q", text))
	return slackUnescape(shown)
}

func (r *slackReader) flag(wrong bool, what string) {
	if wrong {
		r.violations = append(r.violations, what)
	}
}

func off(setting *bool) bool { return setting != nil && !*setting }

// slackLength counts UTF-16 units, the stricter reading of "characters".
func slackLength(text string) int { return len(utf16.Encode([]rune(text))) }
