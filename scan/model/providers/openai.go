package providers

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"regexp"
	"strings"

	"github.com/sashabaranov/go-openai"

	"secrev/scan/model"
)

const openaiURL = "https://api.openai.com/v1"

// openaiAPI speaks Chat Completions. Such servers cache by prefix unasked.
type openaiAPI struct {
	endpoint
	id    string
	price model.Price
}

func newOpenAI(id string, price model.Price, setting func(string) string) (backend, error) {
	e, err := readEndpoint("OPENAI", openaiURL, setting)
	return openaiAPI{e, id, price}, err
}

func (o openaiAPI) worstCase(r model.Request) model.Money {
	return dearest(mostTokens(r), r.MaxTokens).cost(o.price)
}

func (o openaiAPI) send(ctx context.Context, r model.Request) (model.Reply, *model.Error) {
	x := &exchange{endpoint: o.endpoint}
	config := openai.DefaultConfig(o.key)
	config.BaseURL, config.HTTPClient = o.url, unstored{x}
	answer, err := openai.NewClientWithConfig(config).CreateChatCompletion(ctx, o.params(r))
	switch {
	case errors.Is(err, openai.ErrChatCompletionInvalidModel):
		return model.Reply{}, &model.Error{Fault: model.Denied, Text: o.id + " is not a chat model", Unbilled: true}
	case err != nil:
		return model.Reply{}, x.failure(err)
	case len(answer.Choices) != 1:
		return model.Reply{}, x.failure(errors.New("it is not a completion " + readComplaint(x.body).Message))
	}
	turn := answer.Choices[0].Message
	reply := model.Reply{Text: turn.Content}
	for _, part := range turn.MultiContent {
		reply.Text += part.Text
	}
	for _, c := range turn.ToolCalls {
		reply.Calls = append(reply.Calls, model.Call{ID: c.ID, Name: c.Function.Name, Input: c.Function.Arguments})
	}
	if turn.ReasoningContent != "" {
		reply.Opaque, _ = json.Marshal(turn.ReasoningContent) // A string always marshals.
	}
	reply.Stop = stopOf(string(answer.Choices[0].FinishReason), len(reply.Calls))
	if turn.Refusal != "" {
		reply.Stop, reply.Text = model.Refused, turn.Refusal
	}
	openaiUsage(x.body).settle(&reply, o.price)
	return reply, nil
}

// openaiUsage takes no discount for cached tokens, since that differs from
// server to server. Some leave reasoning out of all but the total.
func openaiUsage(body []byte) usage {
	var answer struct {
		Usage struct {
			Prompt     int64 `json:"prompt_tokens"`
			Completion int64 `json:"completion_tokens"`
			Total      int64 `json:"total_tokens"`
			Details    struct {
				Written int64 `json:"cache_write_tokens"`
			} `json:"prompt_tokens_details"`
		}
	}
	if json.Unmarshal(body, &answer) != nil {
		return usage{}
	}
	u := answer.Usage
	return usage{plain: u.Prompt - u.Details.Written, cacheWrite: u.Details.Written, out: max(u.Completion, u.Total-u.Prompt)}
}

var openaiOwnModel = regexp.MustCompile(`(^|/)(gpt-\d|o\d)`)

func (o openaiAPI) params(r model.Request) openai.ChatCompletionRequest {
	p := openai.ChatCompletionRequest{Model: o.id}
	// OpenAI's newer models refuse the old name, and some other servers ignore the new one.
	if !o.own || openaiOwnModel.MatchString(o.id) {
		p.MaxCompletionTokens = r.MaxTokens
	} else {
		p.MaxTokens = r.MaxTokens //nolint:staticcheck // Only OpenAI has dropped it.
	}
	for _, t := range r.Tools {
		p.Tools = append(p.Tools, openai.Tool{Type: openai.ToolTypeFunction, Function: &openai.FunctionDefinition{Name: t.Name, Description: t.Description, Parameters: t.Schema}})
	}
	if !blank(r.System) {
		p.Messages = append(p.Messages, openai.ChatCompletionMessage{Role: openai.ChatMessageRoleSystem, Content: r.System})
	}
	for _, m := range r.Messages {
		for _, result := range m.Results {
			p.Messages = append(p.Messages, openai.ChatCompletionMessage{Role: openai.ChatMessageRoleTool, ToolCallID: result.ID, Content: resultText(result)})
		}
		turn := openai.ChatCompletionMessage{Role: openai.ChatMessageRoleUser, Content: paragraphs(m.Shared, m.Text)}
		if m.FromModel {
			turn.Role = openai.ChatMessageRoleAssistant
			_ = json.Unmarshal(m.Opaque, &turn.ReasoningContent) // Most turns have none.
		}
		for _, c := range m.Calls {
			turn.ToolCalls = append(turn.ToolCalls, openai.ToolCall{ID: c.ID, Type: openai.ToolTypeFunction, Function: openai.FunctionCall{Name: c.Name, Arguments: string(inputObject(c.Input))}})
		}
		if len(m.Calls)+len(m.Results) == 0 {
			turn.Content = orNothing(turn.Content)
		}
		if turn.Content != "" || len(turn.ToolCalls) > 0 {
			p.Messages = append(p.Messages, turn)
		}
	}
	return p
}

// unstored adds "store": false, which the SDK would leave out, and so to the account's default.
type unstored struct{ *exchange }

func (u unstored) Do(r *http.Request) (*http.Response, error) {
	raw, err := io.ReadAll(r.Body)
	if err != nil {
		return nil, err
	}
	again, err := http.NewRequestWithContext(r.Context(), r.Method, r.URL.String(), strings.NewReader(`{"store":false,`+string(raw[1:])))
	if err != nil {
		return nil, err
	}
	again.Header = r.Header
	return u.exchange.Do(again)
}
