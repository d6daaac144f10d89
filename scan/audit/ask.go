package audit

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"secrev/decide"
	"secrev/scan/deep"
	"secrev/scan/deep/shown"
	"secrev/scan/model"
	"secrev/scan/proof"
)

//go:embed prompts/*.md
var prompts embed.FS

func prompt(name string) string {
	text, _ := prompts.ReadFile("prompts/" + name + ".md") // What is embedded can be read.
	return string(text)
}

const (
	// toolTurns and toolRoom bound a conversation, so that it fits a context of 200,000 tokens.
	toolTurns = 24
	toolRoom  = 256 << 10
	// mostText is the most characters that are kept of one of a model's statements.
	mostText = 2000
)

// A lapse is a fault that a model is asked to mend, and that is recorded if it does not.
type lapse struct{ error }

// ask holds a conversation in the step's role, which must end in an object with
// the member. Of that object, only what A has a field for is read.
func ask[A any](ctx context.Context, d *desk, member, question string, check func(A) error) (answer A, err error) {
	system := prompt(string(d.step)) + "\n" + prompt("ground")
	if d.mayRun() {
		system += "\n" + prompt("commands")
	} else if !d.onlyReads() {
		system += "\n" + prompt("no-commands")
	}
	err = d.caller.Converse(ctx, deep.Conversation{
		Stage: deep.Stage(d.step), Provider: d.provider, Tree: d.tree, System: system,
		Question: model.Message{Text: "The owner asks for an audit of this scope:\n" + shown.Row("", d.Scope) + "\n" + question},
		Bench:    &deep.Bench{Tools: d.tools(), Run: d.call, Turns: toolTurns, Room: toolRoom, Enough: prompt("enough")},
		Accept: func(text string, last bool) (err error) {
			if answer, err = closing[A](text, member); err == nil {
				err = check(answer)
			}
			if last && errors.As(err, new(lapse)) {
				return nil
			}
			return err
		},
	})
	return answer, err
}

func closing[A any](text, member string) (answer A, err error) {
	object, err := deep.Closing(text, member)
	if err != nil {
		return answer, err
	}
	var members map[string]any
	if err := json.Unmarshal(object, &members); err != nil {
		return answer, decide.LocateJSON(object, err)
	} else if members[member] == nil {
		return answer, fmt.Errorf("it has no member %q", member)
	}
	err = json.Unmarshal(object, &answer)
	return answer, err
}

// fenced returns values as data for a model, one on each row.
func fenced[T any](label string, values ...T) string {
	var rows strings.Builder
	for _, value := range values {
		var text strings.Builder
		encoder := json.NewEncoder(&text)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(value) // These types always encode.
		rows.WriteString(shown.Row("", strings.TrimSuffix(text.String(), "\n")))
	}
	return shown.Fence(label, rows.String())
}

// say returns a model's words as they are kept.
func (j *job) say(text string) string {
	text = strings.Join(strings.Fields(j.tree.Redact(text)), " ")
	if runes := []rune(text); len(runes) > mostText {
		return string(runes[:mostText]) + "…"
	}
	return text
}

// A cited is a statement as a model gives it.
type cited struct {
	Text string
	proof.Citation
}

// point looks up a statement's quote. It must be in the file, and be code.
func (d *desk) point(ctx context.Context, c cited) Point {
	p := Point{Text: d.say(c.Text), Quote: d.say(c.Quote)}
	at, found := d.code.Find(ctx, c.Citation)
	if !found {
		p.Flaw = "its quote is not in the code"
	} else if p.At = at; d.code.IsComment(ctx, c.Citation) {
		p.Flaw = "its quote is only a comment"
	}
	return p
}

func (d *desk) points(ctx context.Context, statements []cited) []Point {
	points := []Point{}
	for _, c := range statements {
		points = append(points, d.point(ctx, c))
	}
	return points
}

// misquoted returns a lapse for the first citation whose quote is not in its file.
func (d *desk) misquoted(ctx context.Context, statements ...cited) error {
	for _, c := range statements {
		if _, found := d.code.Find(ctx, c.Citation); !found && c.Path != "" {
			return lapse{fmt.Errorf("this quote is not in %s, or is too short: %s", c.File(), c.Quote)}
		}
	}
	return nil
}

// errUnread refuses an answer that rests on nothing: its silence would pass for a clean result.
var errUnread = errors.New("you have read no file with the read tool; read the code in scope, and then answer")
