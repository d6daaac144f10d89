package standin

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"secrev/scan/model"
)

type openaiAPI struct{ key string }

type openaiMessage struct {
	Role       string
	Content    *string
	ToolCallID string `json:"tool_call_id"`
	ToolCalls  []struct {
		ID, Type string
		Function struct{ Name, Arguments string }
	} `json:"tool_calls"`
}

func (a openaiAPI) admit(h http.Header) (int, string) {
	if given := h.Get("Authorization"); given != "Bearer "+a.key {
		return http.StatusUnauthorized, "Incorrect API key provided: " + given // as some gateways do
	}
	return 0, ""
}

func (openaiAPI) read(raw []byte) (p modelPrompt, err error) {
	var body struct {
		sampling
		Model               string
		MaxTokens           int `json:"max_tokens"`
		MaxCompletionTokens int `json:"max_completion_tokens"`
		Store               *bool
		Stream              bool
		Tools               []struct {
			Type     string
			Function struct {
				Name, Description string
				Parameters        json.RawMessage
			}
		}
		Messages []openaiMessage
	}
	if err := decodeKnownFields(raw, &body); err != nil {
		return p, err
	}
	p.Model, p.MaxTokens = body.Model, cmp.Or(body.MaxCompletionTokens, body.MaxTokens)
	p.violatedIf(!off(body.Store), "provider-side storage is not turned off")
	p.violatedIf(body.Stream, "a stream is asked for, which this stand-in does not send")
	p.violatedIf(body.sampling != sampling{}, "a sampling parameter is set")
	for i, t := range body.Tools {
		if t.Type != "function" {
			return p, fmt.Errorf("tools[%d].type: must be 'function'", i)
		}
		f := t.Function
		p.Tools = append(p.Tools, model.Tool{Name: f.Name, Description: f.Description, Schema: f.Parameters})
		p.parts = append(p.parts, promptPart{f.Name + f.Description + string(f.Parameters), true})
	}
	previous := ""
	for i, m := range body.Messages {
		text := ""
		if m.Content != nil {
			text = *m.Content
		} else if len(m.ToolCalls) == 0 {
			return p, fmt.Errorf("messages[%d].content: expected a string, got null", i)
		}
		if m.Role == "assistant" || m.Role != "system" && previous != "tool" {
			p.Messages = append(p.Messages, model.Message{FromModel: m.Role == "assistant"})
		}
		last, part := len(p.Messages)-1, text+m.ToolCallID
		switch {
		case m.Role == "system" && i == 0:
			p.System = text
		case m.Role == "tool":
			p.Messages[last].Results = append(p.Messages[last].Results, model.Result{ID: m.ToolCallID, Text: text})
		case m.Role == "user" || m.Role == "assistant":
			p.Messages[last].Text = text
		default:
			return p, fmt.Errorf("messages[%d].role: unexpected %q", i, m.Role)
		}
		for _, c := range m.ToolCalls {
			if m.Role != "assistant" || c.Type != "function" {
				return p, fmt.Errorf("messages[%d].tool_calls: only the assistant calls, and only functions", i)
			}
			p.Messages[last].Calls = append(p.Messages[last].Calls, model.Call{ID: c.ID, Name: c.Function.Name, Input: c.Function.Arguments})
			part += c.ID + c.Function.Name + c.Function.Arguments
		}
		p.parts, previous = append(p.parts, promptPart{part, true}), m.Role
	}
	return p, nil
}

// rates gives no discount for the cache, since that differs from server to server.
func (openaiAPI) rates() (read, write int) { return 100, 100 }

func (openaiAPI) answer(id string, answer ModelAnswer, u ModelUsage) object {
	message, done := object{"role": "assistant", "content": nil}, "stop"
	if answer.Text != "" {
		message["content"] = answer.Text
	}
	if len(answer.Calls) > 0 {
		done, message["tool_calls"] = "tool_calls", each(answer.Calls, func(c model.Call) object {
			return object{"id": c.ID, "type": "function", "function": object{"name": c.Name, "arguments": c.Input}}
		})
	}
	if answer.Stop == model.Refused { // which ends like any whole answer
		message["content"], message["refusal"] = nil, cmp.Or(answer.Text, "I can't help with that.")
	}
	stops := map[model.Stop]string{model.Done: done, model.Truncated: "length", model.Refused: done}
	return object{
		"id": "chatcmpl-" + randomHex(12), "object": "chat.completion", "created": time.Now().Unix(), "model": id,
		"choices": []object{{"index": 0, "message": message, "finish_reason": cmp.Or(stops[answer.Stop], string(answer.Stop))}},
		"usage": object{
			"prompt_tokens": u.In, "completion_tokens": u.Out, "total_tokens": u.In + u.Out,
			"prompt_tokens_details": object{"cached_tokens": u.CacheRead},
		},
	}
}

func openaiError(kind string, code any, message string) object {
	return object{"error": object{"message": message, "type": kind, "param": nil, "code": code}}
}

func (openaiAPI) failure(status int, message string) object {
	if status >= http.StatusInternalServerError {
		return openaiError("server_error", nil, cmp.Or(message, "The server is overloaded."))
	}
	codes := map[int]any{401: "invalid_api_key", 404: "model_not_found", 429: "rate_limit_exceeded"}
	return openaiError("invalid_request_error", codes[status], message)
}

func (openaiAPI) tooLong(tokens, limit int) object {
	return openaiError("invalid_request_error", "context_length_exceeded",
		fmt.Sprintf("This model's maximum context length is %d tokens. However, you requested %d tokens.", limit, tokens))
}

func (openaiAPI) spendLimit(f ModelFault) (int, object) {
	if f == OwnLimit {
		return http.StatusBadRequest, openaiError("invalid_request_error", "billing_hard_limit_reached", "Billing hard limit has been reached")
	}
	return http.StatusTooManyRequests, openaiError("insufficient_quota", "insufficient_quota", "You exceeded your current quota, please check your plan and billing details.")
}
