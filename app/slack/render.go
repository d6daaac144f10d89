package slack

import (
	"cmp"
	"encoding/json"
	"net/url"
	"strings"

	"github.com/slack-go/slack"
)

// Slack's limits, and ours within them. A title, a first section with its links
// and a footer, each at its longest, fit into maxTotal together.
const (
	maxBlocks = 50
	maxHeader = 150
	maxText   = 3000
	// maxTotal is for all blocks as JSON; Slack refuses near 13,000.
	maxTotal = 12_000

	maxTitle        = 600
	maxLink         = 2000
	maxPage         = 300
	maxLinkText     = 300
	maxNotification = 600
	maxPlainText    = 1000
)

// notification gives the top-level text. Slack reads it as mrkdwn, so it is
// escaped, and a word joiner keeps URLs in it from becoming links.
func (m Message) notification() string {
	text := shorten(m.title(), maxTitle)
	if len(m.Sections) > 0 {
		text = joinLines(text, shorten(clean(m.Sections[0].Text), maxNotification))
	}
	text = joinLines(text, shorten(clean(m.Footer), maxNotification))
	return strings.ReplaceAll(escape(text), "://", ":\u2060//")
}

func (m Message) title() string { return cmp.Or(oneLine(m.Title), "secrev") }

// blocks gives the title, as many sections as fit, in order, and the footer.
func (m Message) blocks() []slack.Block {
	title := m.title()
	var blocks, footer []slack.Block
	if shorten(title, maxHeader) == title {
		blocks = append(blocks, slack.NewHeaderBlock(plainText(title)))
	} else {
		blocks = append(blocks, paragraph(shorten(title, maxTitle)))
	}
	if text := clean(m.Footer); text != "" {
		footer = append(footer, slack.NewContextBlock("", plainText(shorten(text, maxText))))
	}

	reserve := append([]slack.Block{paragraph(sectionsLeftOut(len(m.Sections)))}, footer...)
	room := maxTotal - size(blocks) - size(reserve)
	for i, s := range m.Sections {
		next := s.blocks()
		if room -= size(next); room < 0 || len(blocks)+len(next)+len(reserve) > maxBlocks {
			blocks = append(blocks, paragraph(sectionsLeftOut(len(m.Sections)-i)))
			break
		}
		blocks = append(blocks, next...)
	}
	return append(blocks, footer...)
}

func (s Section) blocks() []slack.Block {
	var blocks []slack.Block
	if text := clean(s.Text); text != "" {
		blocks = append(blocks, paragraph(shorten(text, maxText)))
	}
	var links []slack.MixedElement
	if s.Page != "" {
		links = append(links, Section{Link: s.Page, LinkText: pageText}.link(maxPage))
	}
	if s.Link != "" {
		links = append(links, s.link(maxLink))
	}
	if len(links) > 0 {
		blocks = append(blocks, slack.NewContextBlock("", links...))
	}
	return blocks
}

// unsafeInLink encodes what could end or format a link.
var unsafeInLink = strings.NewReplacer("|", "%7C", "<", "%3C", ">", "%3E", " ", "%20", "`", "%60", "*", "%2A")

// link gives the only mrkdwn in a message's blocks.
func (s Section) link(longest int) *slack.TextBlockObject {
	u, err := url.Parse(s.Link)
	if err != nil || (u.Scheme != "https" && u.Scheme != "http") || u.Host == "" || u.User != nil || oneLine(s.Link) != s.Link {
		return plainText("[link left out: not a plain web address]")
	}
	target := escape(unsafeInLink.Replace(u.String()))
	if shorten(target, longest) != target {
		return plainText("[link left out: too long]")
	}
	label := escape(shorten(cmp.Or(oneLine(s.LinkText), s.Link), maxLinkText))
	return &slack.TextBlockObject{Type: slack.MarkdownType, Text: "<" + target + "|" + label + ">", Verbatim: true}
}

func plainText(text string) *slack.TextBlockObject {
	return &slack.TextBlockObject{Type: slack.PlainTextType, Text: text, Emoji: new(false)}
}

func paragraph(text string) slack.Block { return slack.NewSectionBlock(plainText(text), nil, nil) }

func size(blocks []slack.Block) int {
	if len(blocks) == 0 {
		return 0
	}
	raw, _ := json.Marshal(blocks) // blocks of strings always marshal
	return len(raw)
}
