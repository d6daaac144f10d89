package providers

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/param"

	"secrev/scan/model"
)

const anthropicURL = "https://api.anthropic.com"

// anthropicAPI speaks the Messages API.
type anthropicAPI struct {
	endpoint
	id    string
	price model.Price
}

func newAnthropic(id string, price model.Price, setting func(string) string) (backend, error) {
	e, err := readEndpoint("ANTHROPIC", anthropicURL, setting)
	return anthropicAPI{e, id, price}, err
}

func (a anthropicAPI) worstCase(r model.Request) model.Money {
	u := dearest(mostTokens(r), r.MaxTokens)
	u.usOnly = true
	return u.cost(a.price)
}

func (a anthropicAPI) send(ctx context.Context, r model.Request) (model.Reply, *model.Error) {
	x := &exchange{endpoint: a.endpoint}
	options := []option.RequestOption{
		option.WithoutEnvironmentDefaults(), option.WithBaseURL(a.url), option.WithHTTPClient(x),
		option.WithMaxRetries(0), option.WithRequestTimeout(attemptTimeout),
	}
	if a.key != "" {
		options = append(options, option.WithAPIKey(a.key))
	}
	sdk := anthropic.NewClient(options...)
	answer, err := sdk.Messages.New(ctx, anthropicParams(a.id, r))
	if err != nil {
		return model.Reply{}, x.failure(err)
	}
	// The SDK reads what it can of anything, and a part of an answer is no answer.
	var whole struct {
		Type    string
		Content []block
	}
	if json.Unmarshal(x.body, &whole) != nil || whole.Type != "message" {
		return model.Reply{}, x.failure(errors.New("it is not a message"))
	}
	reply := model.Reply{Message: messageOf(whole.Content)}
	reply.Stop = stopOf(string(answer.StopReason), len(reply.Calls))
	anthropicUsage(answer.Usage).settle(&reply, a.price)
	return reply, nil
}

func anthropicUsage(u anthropic.Usage) usage {
	hour := u.CacheCreation.Ephemeral1hInputTokens
	return usage{
		plain: u.InputTokens, cacheRead: u.CacheReadInputTokens, cacheWrite: u.CacheCreationInputTokens - hour, hourWrite: hour,
		out: u.OutputTokens, usOnly: u.InferenceGeo == "us",
	}
}

// A block is a part of the model's turn.
type block struct {
	Type      string          `json:"type"`
	Text      string          `json:"text,omitempty"`
	ID        string          `json:"id,omitempty"`
	Name      string          `json:"name,omitempty"`
	Input     json.RawMessage `json:"input,omitempty"`
	Thinking  string          `json:"thinking,omitempty"`
	Signature string          `json:"signature,omitempty"`
	Data      string          `json:"data,omitempty"`
}

// messageOf keeps a turn that has thinking whole in Opaque, since it must go back as it came.
func messageOf(blocks []block) (m model.Message) {
	for _, b := range blocks {
		switch b.Type {
		case "text":
			m.Text += b.Text
		case "tool_use":
			m.Calls = append(m.Calls, model.Call{ID: b.ID, Name: b.Name, Input: string(b.Input)})
		case "thinking", "redacted_thinking":
			if m.Opaque == nil {
				m.Opaque, _ = json.Marshal(blocks) // They were read from JSON.
			}
		}
	}
	return m
}

// anthropicParams uses the four cache breakpoints: after the tools and the
// system text, after the first two Shared texts, and at the end.
func anthropicParams(id string, r model.Request) anthropic.MessageNewParams {
	p := anthropic.MessageNewParams{Model: id, MaxTokens: int64(r.MaxTokens)}
	breakpoint := anthropic.NewCacheControlEphemeralParam()
	for _, t := range r.Tools {
		tool := anthropic.ToolParam{Name: t.Name, Description: anthropic.String(t.Description), InputSchema: param.Override[anthropic.ToolInputSchemaParam](t.Schema)}
		p.Tools = append(p.Tools, anthropic.ToolUnionParam{OfTool: &tool})
	}
	if !blank(r.System) {
		p.System = []anthropic.TextBlockParam{{Text: r.System, CacheControl: breakpoint}}
	} else if len(p.Tools) > 0 {
		p.Tools[len(p.Tools)-1].OfTool.CacheControl = breakpoint
	}
	spare := 2
	for i, m := range r.Messages {
		var content []anthropic.ContentBlockParamUnion
		turn := anthropic.NewUserMessage
		if m.FromModel {
			turn, content = anthropic.NewAssistantMessage, modelBlocks(m)
		} else {
			content = ourBlocks(m, spare > 0)
		}
		if !blank(m.Shared) {
			spare--
		}
		if len(content) == 0 {
			content = append(content, anthropic.NewTextBlock(nothing))
		}
		if end := content[len(content)-1].GetCacheControl(); end != nil && i == len(r.Messages)-1 {
			*end = breakpoint
		}
		p.Messages = append(p.Messages, turn(content...))
	}
	return p
}

func ourBlocks(m model.Message, cacheShared bool) (params []anthropic.ContentBlockParamUnion) {
	for _, result := range m.Results {
		params = append(params, anthropic.NewToolResultBlock(result.ID, orNothing(result.Text), result.Failed))
	}
	if !blank(m.Shared) {
		shared := anthropic.NewTextBlock(m.Shared)
		if cacheShared {
			shared.OfText.CacheControl = anthropic.NewCacheControlEphemeralParam()
		}
		params = append(params, shared)
	}
	if !blank(m.Text) {
		params = append(params, anthropic.NewTextBlock(m.Text))
	}
	return params
}

func modelBlocks(m model.Message) (params []anthropic.ContentBlockParamUnion) {
	var blocks []block
	if json.Unmarshal(m.Opaque, &blocks) != nil || len(blocks) == 0 {
		blocks = []block{{Type: "text", Text: m.Text}}
		for _, c := range m.Calls {
			blocks = append(blocks, block{Type: "tool_use", ID: c.ID, Name: c.Name, Input: json.RawMessage(c.Input)})
		}
	}
	for _, b := range blocks {
		switch {
		case b.Type == "text" && !blank(b.Text):
			params = append(params, anthropic.NewTextBlock(b.Text))
		case b.Type == "tool_use":
			params = append(params, anthropic.NewToolUseBlock(b.ID, inputObject(string(b.Input)), b.Name))
		case b.Type == "thinking":
			params = append(params, anthropic.NewThinkingBlock(b.Signature, b.Thinking))
		case b.Type == "redacted_thinking":
			params = append(params, anthropic.NewRedactedThinkingBlock(b.Data))
		}
	}
	return params
}
