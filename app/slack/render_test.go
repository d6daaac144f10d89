package slack

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"secrev/internal/standin"
)

func deliver(t interface{ Fatal(...any) }, s *standin.Slack, err error) standin.SlackMessage {
	if err != nil {
		t.Fatal(err)
	}
	all := s.Messages()
	return all[len(all)-1]
}

func TestRepositoryTextStaysText(t *testing.T) {
	const hostile = "<!channel> <@U1> <https://example.com|click> *bold* :fire: &amp;"
	eachSender(t, func(t *testing.T, s *standin.Slack, sender Sender) {
		got := deliver(t, s, sender.Send(t.Context(), Message{Title: "Leak <!here>", Footer: "checked=1", Sections: []Section{
			{Text: hostile, Link: "https://example.com/a|b>c?d=<!here>&e", LinkText: "x> <!channel"},
			{Text: "a\x1b[2J\u202eb\xff", Link: "javascript:alert(1)"},
			{Link: "https://user:password@example.com/"},
			{Link: "https://example.com/" + strings.Repeat("x", 3000)},
		}}))
		want := strings.Join([]string{
			"Leak <!here>", hostile, "x> <!channel (https://example.com/a%7Cb%3Ec?d=%3C!here%3E&e)",
			"a\ufffd[2J\ufffdb\ufffd", "[link left out: not a plain web address]", "[link left out: not a plain web address]",
			"[link left out: too long]", "checked=1",
		}, "\n")
		if got.Text != want {
			t.Errorf("shown:\n%s\nwant:\n%s", got.Text, want)
		}
		if !strings.HasPrefix(got.Notification, "Leak <!here>\n<!channel> <@U1>") || strings.Contains(got.Notification, "://") {
			t.Errorf("notification: %q", got.Notification)
		}
	})
}

func TestWhatIsLeftOutIsCounted(t *testing.T) {
	eachSender(t, func(t *testing.T, s *standin.Slack, sender Sender) {
		m := Message{Title: "Digest", Footer: "checked=9", Sections: []Section{{Text: "start " + strings.Repeat("é", 5000) + " id=7"}}}
		for range 100 {
			m.Sections = append(m.Sections, Section{Text: "item"})
		}
		text := deliver(t, s, sender.Send(t.Context(), m)).Text
		for _, want := range []string{
			"Digest\nstart é", "é id=7\n",
			fmt.Sprintf("[… %d characters left out …]", 5000-strings.Count(text, "é")),
			fmt.Sprintf("[%d more sections left out]\nchecked=9", 100-strings.Count(text, "item")),
		} {
			if !strings.Contains(text, want) {
				t.Errorf("%q is missing from %q", want, text)
			}
		}
	})
}

func TestAnyMessageIsAcceptedWithItsFirstSectionAndFooter(t *testing.T) {
	text := rapid.Custom(func(t *rapid.T) string {
		unit := rapid.OneOf(rapid.StringN(0, 4, -1), rapid.SampledFrom([]string{"<", "&", "😀", "\"", "\xff", "\u2028", "a\n", "x", " "}))
		return strings.Repeat(unit.Draw(t, "unit"), rapid.SampledFrom([]int{0, 1, 75, 151, 1900, 3001}).Draw(t, "times"))
	})
	section := rapid.Custom(func(t *rapid.T) Section {
		site := rapid.SampledFrom([]string{"", "https://example.com/?"})
		return Section{text.Draw(t, "text"), site.Draw(t, "site") + text.Draw(t, "link"), text.Draw(t, "label"), site.Draw(t, "our site") + text.Draw(t, "page")}
	})
	eachSender(t, func(t *testing.T, s *standin.Slack, sender Sender) {
		rapid.Check(t, func(t *rapid.T) {
			m := Message{text.Draw(t, "title"), rapid.SliceOfN(section, 1, 60).Draw(t, "sections"), text.Draw(t, "footer") + "checked=9"}
			m.Sections[0].Text = "first" + m.Sections[0].Text
			for _, m := range []Message{m, m.Plain()} {
				if got := deliver(t, s, sender.Send(t.Context(), m)); !strings.Contains(got.Text, "\nfirst") || !strings.HasSuffix(got.Text, "checked=9") {
					t.Fatalf("shown: %q", got.Text)
				}
			}
		})
	})
}

func TestStoredAndLoggedForms(t *testing.T) {
	m := Message{"Leak", []Section{{"a\x1b\nb", "https://example.com/", "commit", ""}}, "checked=1"}
	const stored = `{"title":"Leak","sections":[{"text":"a\u001b\nb","link":"https://example.com/","link_text":"commit"}],"footer":"checked=1"}`
	var loaded Message
	if err := json.Unmarshal([]byte(stored), &loaded); err != nil || !reflect.DeepEqual(loaded, m) {
		t.Errorf("loaded %#v, %v", loaded, err)
	}
	if got, want := m.String(), "Leak\na\ufffd\nb\ncommit: https://example.com/\nchecked=1"; got != want {
		t.Errorf("String = %q, want %q", got, want)
	}
}
