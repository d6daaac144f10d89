package deep

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"secrev/scan/deep/shown"
	"secrev/scan/model"
	"secrev/scan/proof"
)

const (
	// toolTurns is the most turns in which a model may call tools, and toolCalls the most calls in one.
	toolTurns = 8
	toolCalls = 6
	// maxTokens bounds one reply.
	maxTokens = 8192
)

// A Conversation is one question to a model, which may look through a tree before it answers.
type Conversation struct {
	Stage    Stage
	Provider model.Provider
	Tree     *shown.Tree
	System   string
	Question model.Message
	// Accept is given the answer. After an error the model has one chance to
	// mend it, and last is set for that.
	Accept func(answer string, last bool) error
	// Bench, if set, takes the place of the tree's own tools and their limits.
	Bench *Bench
}

// A Bench is the tools of a conversation.
type Bench struct {
	Tools []model.Tool
	// Run answers a call. An error ends the conversation.
	Run func(context.Context, model.Call) (model.Result, error)
	// The model is told Enough after Turns turns with tools, or once their results pass Room bytes.
	Turns, Room int
	Enough      string
}

func (t Conversation) bench() *Bench {
	if t.Bench != nil {
		return t.Bench
	}
	run := func(_ context.Context, call model.Call) (model.Result, error) { return t.Tree.Run(call), nil }
	return &Bench{Tools: shown.Tools, Run: run, Turns: toolTurns, Room: math.MaxInt, Enough: prompt("enough")}
}

func (t Conversation) opening() model.Request {
	return model.Request{System: t.System, Tools: t.bench().Tools, Messages: []model.Message{t.Question}, MaxTokens: maxTokens}
}

// Converse returns nil once an answer is accepted, and else an error that names
// the cause. The replies of a conversation that the model spoiled are
// forgotten, so that the next run starts it afresh.
func (c *Caller) Converse(ctx context.Context, t Conversation) error {
	request, keys := t.opening(), map[string][]byte{}
	spoiled := func(format string, args ...any) error {
		_ = c.Account.Keep(ctx, keys) // At worst, the next run fails alike, and says so.
		return errors.New(t.Provider.Name() + " " + fmt.Sprintf(format, args...))
	}
	bench := t.bench()
	for turns, room, mended := 0, bench.Room, false; ; {
		key := keyOf("answer", t.Provider.Name(), request)
		reply, err := c.call(ctx, t.Stage, t.Provider, key, request)
		if err != nil {
			return err
		}
		if reply.Stop == model.Done {
			keys[key] = []byte("{}")
		}
		var next model.Message
		switch {
		case reply.Stop == model.Refused:
			return spoiled("refused to answer")
		case reply.Stop != model.Done:
			return spoiled("gave an answer that was truncated")
		case len(reply.Calls) > 0 && (turns == bench.Turns || room < 0):
			return spoiled("looped: it still called tools after %d turns", turns)
		case len(reply.Calls) > 0:
			if next.Results, err = bench.results(ctx, reply.Calls); err != nil {
				return err
			}
			for _, result := range next.Results {
				room -= len(result.Text)
			}
			if turns++; turns == bench.Turns || room < 0 {
				next.Text = bench.Enough
			}
		default:
			flaw := t.Accept(reply.Text, mended)
			if flaw == nil {
				return nil
			}
			why := clip(t.Tree.Redact(flaw.Error()))
			if mended {
				return spoiled("twice gave an answer that is not the JSON asked for: %s", why)
			}
			next.Text, mended = shown.Fence("fault", shown.Row("", why))+prompt("mend"), true
			if strings.TrimSpace(reply.Text) == "" {
				reply.Message = model.Message{Text: "(nothing)"} // No API takes an empty turn.
			}
		}
		reply.FromModel = true
		request.Messages = append(slices.Clip(request.Messages), reply.Message, next)
	}
}

func (b *Bench) results(ctx context.Context, calls []model.Call) (results []model.Result, err error) {
	results = make([]model.Result, len(calls))
	for i, call := range calls {
		results[i] = model.Result{ID: call.ID, Text: fmt.Sprintf("only %d calls are run in one turn", toolCalls), Failed: true}
		if i < toolCalls {
			if results[i], err = b.Run(ctx, call); err != nil {
				return nil, err
			}
		}
	}
	return results, nil
}

// keyOf returns a name for what parts hold.
func keyOf(kind string, parts ...any) string {
	sum := sha256.New()
	if err := json.NewEncoder(sum).Encode(parts); err != nil {
		fmt.Fprint(sum, parts...)
	}
	return kind + "-" + hex.EncodeToString(sum.Sum(nil))
}

func claimsIn(answer string) ([]proof.Claim, error) {
	object, err := Closing(answer, "findings")
	if err != nil {
		return nil, err
	}
	return proof.ParseClaims(object)
}

// Closing returns the JSON that ends an answer. Words may come before it, but no
// other object with the member: one that the model only quotes must not pass for its own.
func Closing(answer, member string) ([]byte, error) {
	answer, member = strings.TrimSuffix(strings.TrimSpace(answer), "```"), `"`+member+`"`
	at := 0
	for line := range strings.Lines(answer) {
		if rest := strings.TrimPrefix(strings.TrimSpace(line), "```json"); strings.HasPrefix(rest, "{") {
			if start := at + strings.Index(line, "{"); json.Valid([]byte(answer[start:])) || strings.Contains(line, member) || rest == "{" {
				return []byte(answer[start:]), nil
			}
		}
		if at += len(line); strings.Contains(line, member) {
			break
		}
	}
	return nil, errors.New("it does not end with one JSON object that starts a line")
}

func clip(text string) string {
	const most = 300
	if len(text) > most {
		return strings.ToValidUTF8(text[:most], "") + "…"
	}
	return text
}

func isTooLarge(err error) bool {
	var failure *model.Error
	return errors.As(err, &failure) && failure.Fault == model.TooLarge
}
