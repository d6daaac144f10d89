// Package slack delivers messages by incoming webhook or bot token.
//
// A message's text comes from scanned repositories, so it stays text: it
// cannot format, mention or link, and it is cut to Slack's limits.
package slack

import (
	"fmt"
	"strings"
)

// A Message is one post. The footer is never left out to make room.
type Message struct {
	Title    string    `json:"title"`
	Sections []Section `json:"sections,omitempty"`
	Footer   string    `json:"footer,omitempty"`
}

// A Section is a paragraph, which may have several lines. Link is optional,
// and is shown under it if it is an http or https URL.
type Section struct {
	Text     string `json:"text"`
	Link     string `json:"link,omitempty"`
	LinkText string `json:"link_text,omitempty"`
	// Page is a link to the dashboard, shown before Link.
	Page string `json:"page,omitempty"`
}

const pageText = "Open in secrev"

// String gives the whole message as plain text, without control characters.
func (m Message) String() string {
	lines := []string{m.Title}
	for _, s := range m.Sections {
		lines = append(lines, s.Text)
		if s.Page != "" {
			lines = append(lines, pageText+": "+s.Page)
		}
		if s.Link != "" {
			lines = append(lines, strings.TrimPrefix(s.LinkText+": "+s.Link, ": "))
		}
	}
	return joinLines(append(lines, m.Footer)...)
}

// Plain gives a short form for a message that Slack rejected: the title, the
// first section without its link, the footer, and what was left out.
func (m Message) Plain() Message {
	plain := Message{Title: shorten(oneLine(m.Title), maxHeader), Footer: shorten(clean(m.Footer), maxPlainText)}
	if len(m.Sections) > 0 {
		text := shorten(clean(m.Sections[0].Text), maxPlainText)
		if more := len(m.Sections) - 1; more > 0 {
			text = joinLines(text, sectionsLeftOut(more))
		}
		plain.Sections = []Section{{Text: text}}
	}
	return plain
}

func sectionsLeftOut(n int) string {
	if n == 1 {
		return "[1 more section left out]"
	}
	return fmt.Sprintf("[%d more sections left out]", n)
}
