// Package providers makes a model.Provider from its name and the settings.
// docs/models.md is its manual.
package providers

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"time"

	"secrev/scan/model"
)

// attemptTimeout bounds one attempt. A local model on a CPU can need most of it.
const attemptTimeout = 15 * time.Minute

// maxReply bounds the bytes of one answer.
const maxReply = 8 << 20

// A backend is one way to reach a model.
type backend interface {
	// send leaves the reply's In at 0 if it was not told what was used.
	send(context.Context, model.Request) (model.Reply, *model.Error)
	worstCase(model.Request) model.Money
}

type provider struct {
	backend
	name    string
	price   model.Price
	timeout time.Duration
}

// An ID cannot start like a flag, nor hold what separates prices.
var validName = regexp.MustCompile(`^(anthropic|openai|claude-code)/([\w/][\w./:@+\[\]-]*)$`)

// New makes the provider for anthropic/ID, openai/ID or claude-code/ID. All that
// it knows of the environment comes from setting, and it sends nothing.
func New(name string, setting func(string) string) (model.Provider, error) {
	parts := validName.FindStringSubmatch(name)
	if parts == nil {
		return nil, errors.New("a model is named anthropic/ID, openai/ID or claude-code/ID, as in SECREV_MODEL=anthropic/claude-sonnet-5")
	}
	kind, id := parts[1], parts[2]
	price, err := priceOf(id, kind != "openai", setting("SECREV_MODEL_PRICES"))
	if err != nil {
		return nil, err
	}
	p := &provider{name: name, price: price, timeout: attemptTimeout}
	switch kind {
	case "anthropic":
		p.backend, err = newAnthropic(id, price, setting)
	case "openai":
		p.backend, err = newOpenAI(id, price, setting)
	default:
		p.backend, err = newClaudeCode(id, price, setting)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return p, nil
}

func (p *provider) Name() string                          { return p.name }
func (p *provider) Price() model.Price                    { return p.price }
func (p *provider) WorstCase(r model.Request) model.Money { return p.worstCase(r) }

func (p *provider) Send(ctx context.Context, r model.Request) (model.Reply, error) {
	if r.MaxTokens < 1 || len(r.Messages) == 0 {
		return model.Reply{}, &model.Error{Fault: model.Rejected, Text: "a request needs a message and a bound on its answer", Unbilled: true}
	}
	limited, cancel := context.WithTimeout(ctx, p.timeout)
	defer cancel()
	reply, failure := p.send(limited, r)
	switch {
	case failure != nil && ctx.Err() != nil:
		return model.Reply{}, ctx.Err()
	case failure != nil && limited.Err() != nil:
		return model.Reply{}, &model.Error{Fault: model.Passing, Text: "no answer within " + p.timeout.String()}
	case failure != nil:
		return model.Reply{}, failure
	case reply.In <= 0 || reply.Out < 0:
		reply.In, reply.Out, reply.Cost = 0, 0, p.worstCase(r)
	case reply.Stop != model.Refused && promptWasCut(r, reply.In):
		return model.Reply{}, &model.Error{Fault: model.TooLarge, Text: fmt.Sprintf(
			"the server read only %d tokens, too few for what was sent; raise its context size", reply.In)}
	}
	reply.FromModel = true
	nameCalls(reply.Calls)
	return reply, nil
}
