package standin

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"secrev/scan/model"
)

type anthropicAPI struct{ key string }

type cacheControl struct{ Type, TTL string }

type anthropicBlock struct {
	Type, Text, ID, Name string
	Thinking, Signature  string
	Input                json.RawMessage
	ToolUseID            string          `json:"tool_use_id"`
	IsError              bool            `json:"is_error"`
	Content              anthropicBlocks `json:"content"`
	CacheControl         *cacheControl   `json:"cache_control"`
}

// anthropicBlocks may be written as one string.
type anthropicBlocks []anthropicBlock

func (b *anthropicBlocks) UnmarshalJSON(raw []byte) error {
	var text string
	if json.Unmarshal(raw, &text) == nil {
		*b = anthropicBlocks{{Type: "text", Text: text}}
		return nil
	}
	return decodeKnownFields(raw, (*[]anthropicBlock)(b))
}

func (a anthropicAPI) admit(h http.Header) (int, string) {
	// The SDK sends its key as a bearer token from version 2 on. Both at once are refused.
	switch {
	case h.Get("X-Api-Key")+strings.TrimPrefix(h.Get("Authorization"), "Bearer ") != a.key:
		return http.StatusUnauthorized, "invalid x-api-key"
	case !slices.Contains([]string{"2023-06-01", "2026-10-21"}, h.Get("Anthropic-Version")):
		return http.StatusBadRequest, "anthropic-version: header is required"
	}
	return 0, ""
}

func (a anthropicAPI) read(raw []byte) (p modelPrompt, err error) {
	var body struct {
		sampling
		Model     string
		MaxTokens int `json:"max_tokens"`
		System    anthropicBlocks
		Tools     []struct {
			Name, Description string
			InputSchema       json.RawMessage `json:"input_schema"`
			CacheControl      *cacheControl   `json:"cache_control"`
		}
		Messages []struct {
			Role    string
			Content anthropicBlocks
		}
	}
	if err := decodeKnownFields(raw, &body); err != nil {
		return p, err
	}
	p.Model, p.MaxTokens = body.Model, body.MaxTokens
	for _, t := range body.Tools {
		p.Tools = append(p.Tools, model.Tool{Name: t.Name, Description: t.Description, Schema: t.InputSchema})
		p.parts = append(p.parts, promptPart{t.Name + t.Description + string(t.InputSchema), t.CacheControl != nil})
	}
	system, err := a.readTurn(&p, "system", body.System)
	if err != nil {
		return p, fmt.Errorf("system: %w", err)
	}
	p.System = system.Text
	for i, m := range body.Messages {
		if m.Role != "user" && m.Role != "assistant" {
			return p, fmt.Errorf("messages.%d: unexpected role %q", i, m.Role)
		}
		turn, err := a.readTurn(&p, m.Role, m.Content)
		if err != nil {
			return p, fmt.Errorf("messages.%d: %w", i, err)
		}
		p.Messages = append(p.Messages, turn)
	}
	breakpoints := 0
	for _, part := range p.parts {
		if part.breakpoint {
			breakpoints++
		}
	}
	if breakpoints > 4 {
		return p, fmt.Errorf("a maximum of 4 blocks with cache_control may be provided, found %d", breakpoints)
	}
	p.violatedIf(breakpoints == 0, "prompt caching is off")
	p.violatedIf(body.sampling != sampling{}, "a sampling parameter is set")
	return p, nil
}

// readTurn adds the blocks to p's parts.
func (a anthropicAPI) readTurn(p *modelPrompt, role string, blocks anthropicBlocks) (model.Message, error) {
	turn := model.Message{FromModel: role == "assistant"}
	for _, b := range blocks {
		text := b.Text + b.Thinking + b.ID + b.Name + string(b.Input) + b.ToolUseID
		switch {
		case b.Type == "text" && strings.TrimSpace(b.Text) != "":
			turn.Text = paragraphs(turn.Text, b.Text)
		case b.Type == "text":
			return turn, errors.New("text content blocks must contain non-whitespace text")
		case b.Type == "thinking" && turn.FromModel && b.CacheControl == nil && b.Signature == a.sign(b.Thinking):
		case b.Type == "tool_use" && turn.FromModel && strings.HasPrefix(string(b.Input), "{"):
			turn.Calls = append(turn.Calls, model.Call{ID: b.ID, Name: b.Name, Input: string(b.Input)})
		case b.Type == "tool_result" && role == "user" && turn.Text == "":
			inner, err := a.readTurn(&modelPrompt{}, "tool", b.Content)
			if err != nil || b.IsError && inner.Text == "" {
				return turn, cmp.Or(err, errors.New("content cannot be empty if is_error is true"))
			}
			turn.Results = append(turn.Results, model.Result{ID: b.ToolUseID, Text: inner.Text, Failed: b.IsError})
			text += inner.Text
		default:
			return turn, fmt.Errorf("an invalid or misplaced block of type %q", b.Type)
		}
		p.parts = append(p.parts, promptPart{text, b.CacheControl != nil})
	}
	return turn, nil
}

func (a anthropicAPI) sign(thinking string) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(a.key+thinking)))
}

func (anthropicAPI) rates() (read, write int) { return 10, 125 }

func (a anthropicAPI) answer(id string, answer ModelAnswer, u ModelUsage) object {
	content := []object{}
	if answer.Thinking != "" {
		content = append(content, object{"type": "thinking", "thinking": answer.Thinking, "signature": a.sign(answer.Thinking)})
	}
	if answer.Text != "" {
		content = append(content, object{"type": "text", "text": answer.Text})
	}
	done := "end_turn"
	for _, c := range answer.Calls {
		var input any = c.Input // the API has no way to send what is not JSON, but as a string
		if json.Valid([]byte(c.Input)) {
			input = json.RawMessage(c.Input)
		}
		content, done = append(content, object{"type": "tool_use", "id": c.ID, "name": c.Name, "input": input}), "tool_use"
	}
	stops := map[model.Stop]string{model.Done: done, model.Truncated: "max_tokens", model.Refused: "refusal"}
	return object{
		"id": "msg_" + randomHex(12), "type": "message", "role": "assistant", "model": id, "content": content,
		"stop_reason": cmp.Or(stops[answer.Stop], string(answer.Stop)), "stop_sequence": nil,
		"usage": object{
			"input_tokens": u.In - u.CacheRead - u.CacheWrite, "output_tokens": u.Out,
			"cache_read_input_tokens": u.CacheRead, "cache_creation_input_tokens": u.CacheWrite,
			"cache_creation": object{"ephemeral_5m_input_tokens": u.CacheWrite, "ephemeral_1h_input_tokens": 0},
		},
	}
}

var anthropicErrors = map[int]string{
	400: "invalid_request_error", 401: "authentication_error", 402: "billing_error", 403: "permission_error", 404: "not_found_error",
	413: "request_too_large", 429: "rate_limit_error", 504: "timeout_error", 529: "overloaded_error",
}

func (anthropicAPI) failure(status int, message string) object {
	kind := cmp.Or(anthropicErrors[status], "api_error")
	return object{"type": "error", "error": object{"type": kind, "message": cmp.Or(message, "Overloaded")}, "request_id": "req_" + randomHex(12)}
}

func (a anthropicAPI) tooLong(tokens, limit int) object {
	return a.failure(http.StatusBadRequest, fmt.Sprintf("prompt is too long: %d tokens > %d maximum", tokens, limit))
}

func (a anthropicAPI) spendLimit(f ModelFault) (int, object) {
	switch f {
	case TierLimit:
		body := a.failure(http.StatusTooManyRequests, "Your organization has reached its monthly usage cap.")
		body["error"].(object)["details"] = object{"error_code": "enforced_spend_limit_reached"}
		return http.StatusTooManyRequests, body
	case OwnLimit:
		return http.StatusBadRequest, a.failure(http.StatusBadRequest, "You have reached your specified API usage limits.")
	default:
		return http.StatusPaymentRequired, a.failure(http.StatusPaymentRequired, "There is a problem with your payment.")
	}
}
