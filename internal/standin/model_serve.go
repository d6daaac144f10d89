package standin

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strconv"

	"secrev/scan/model"
)

// A modelAPI is one wire format.
type modelAPI interface {
	// admit checks the headers, and gives the status to refuse with, or 0.
	admit(http.Header) (status int, message string)
	read(raw []byte) (modelPrompt, error)
	// rates are the hundredths of the input price that a cache read and a write cost.
	rates() (read, write int)
	answer(id string, a ModelAnswer, u ModelUsage) object
	failure(status int, message string) object
	tooLong(tokens, limit int) object
	spendLimit(ModelFault) (int, object)
}

// A modelPrompt is a request as it was read.
type modelPrompt struct {
	ModelRequest
	parts      []promptPart
	violations []string
}

const maxModelBody = 32 << 20

func (m *Model) serve(api modelAPI) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		raw, err := io.ReadAll(io.LimitReader(r.Body, maxModelBody+1))
		if err != nil {
			return // the client left
		}
		attempt := ModelAttempt{Raw: raw}
		var answer ModelAnswer
		prompt, status, body := m.check(api, r.Header, raw)
		if status == 0 {
			unlock := m.lock()
			script := m.script
			unlock()
			attempt.Request = prompt.ModelRequest
			answer = script(prompt.ModelRequest)
			status, body, attempt.ModelUsage = m.respond(api, prompt, answer)
		}
		attempt.Status = status
		unlock := m.lock()
		m.attempts = append(m.attempts, attempt)
		unlock()

		if answer.RetryAfter > 0 {
			w.Header().Set("Retry-After", strconv.FormatFloat(answer.RetryAfter.Seconds(), 'f', -1, 64))
		}
		switch answer.Fault {
		case Hang:
			select {
			case <-r.Context().Done():
			case <-m.closing:
			}
			panic(http.ErrAbortHandler)
		case Cut:
			w.Header().Set("Content-Type", "application/json")
			_ = http.NewResponseController(w).Flush()
			panic(http.ErrAbortHandler)
		case Garbage:
			w.Header().Set("Content-Type", "application/json")
			writeWord(w, http.StatusOK, "<html>upstream says hello")
		default:
			writeJSON(w, status, body)
		}
	}
}

// check gives the prompt, or a status and body to refuse it with.
func (m *Model) check(api modelAPI, header http.Header, raw []byte) (modelPrompt, int, object) {
	prompt, err := api.read(raw)
	if err == nil {
		err = checkConversation(prompt.Request)
	}
	defer m.lock()()
	m.violations = append(m.violations, prompt.violations...)
	if retries := header.Get("X-Stainless-Retry-Count"); retries != "" && retries != "0" {
		m.violations = append(m.violations, "the SDK retried")
	}
	if bytes.Contains(raw, []byte(m.AnthropicKey)) || bytes.Contains(raw, []byte(m.OpenAIKey)) {
		m.violations = append(m.violations, "a key is in the body")
	}
	_, known := m.prices[prompt.Model]
	status, message := api.admit(header)
	switch {
	case status != 0:
	case len(raw) > maxModelBody:
		status, message = http.StatusRequestEntityTooLarge, "Request exceeds the maximum allowed number of bytes."
	case err != nil:
		m.violations = append(m.violations, "a malformed request: "+err.Error())
		status, message = http.StatusBadRequest, err.Error()
	case !known:
		status, message = http.StatusNotFound, "model: "+prompt.Model
	case prompt.tokens()+prompt.MaxTokens > m.context:
		return prompt, http.StatusBadRequest, api.tooLong(prompt.tokens()+prompt.MaxTokens, m.context)
	default:
		return prompt, 0, nil
	}
	return prompt, status, api.failure(status, message)
}

func (m *Model) respond(api modelAPI, prompt modelPrompt, answer ModelAnswer) (int, object, ModelUsage) {
	switch {
	case answer.Status != 0:
		return answer.Status, api.failure(answer.Status, http.StatusText(answer.Status)), ModelUsage{}
	case slices.Contains([]ModelFault{TierLimit, OwnLimit, NoCredit}, answer.Fault):
		status, body := api.spendLimit(answer.Fault)
		return status, body, ModelUsage{}
	}
	answer, out := answer.fitted(prompt.MaxTokens)
	usage := m.bill(api, prompt, out)
	told := usage
	if answer.Fault == CutPrompt {
		told = ModelUsage{In: max(usage.In/10, 1), Out: out}
	}
	body := api.answer(prompt.Model, answer, told)
	if answer.Fault == NoUsage {
		delete(body, "usage")
	}
	return http.StatusOK, body, usage
}

var toolName = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)

// checkConversation applies the rules that both APIs have.
func checkConversation(r model.Request) error {
	if r.MaxTokens < 1 {
		return errors.New("max_tokens: must be greater than or equal to 1")
	}
	named := map[string]bool{}
	for i, t := range r.Tools {
		var schema struct{ Type string }
		if !toolName.MatchString(t.Name) || named[t.Name] || json.Unmarshal(t.Schema, &schema) != nil || schema.Type != "object" {
			return fmt.Errorf("tools.%d: needs a unique name and a schema of type object", i)
		}
		named[t.Name] = true
	}
	var open []string
	for i, turn := range r.Messages {
		if turn.FromModel != (i%2 == 1) {
			return fmt.Errorf("messages.%d: roles must alternate, starting with the user", i)
		}
		if turn.Text == "" && len(turn.Calls)+len(turn.Results) == 0 {
			return fmt.Errorf("messages.%d: all messages must have non-empty content", i)
		}
		for _, result := range turn.Results {
			at := slices.Index(open, result.ID)
			if at < 0 {
				return fmt.Errorf("messages.%d: unexpected tool result for %q", i, result.ID)
			}
			open = slices.Delete(open, at, at+1)
		}
		if len(open) > 0 {
			return fmt.Errorf("messages.%d: tool calls without a result immediately after: %q", i, open)
		}
		for _, c := range turn.Calls {
			if c.ID == "" || slices.Contains(open, c.ID) {
				return fmt.Errorf("messages.%d: tool call ids must be unique", i)
			}
			open = append(open, c.ID)
		}
	}
	if len(r.Messages)%2 == 0 {
		return errors.New("messages: the conversation must end with a user message")
	}
	return nil
}

// sampling holds the parameters that newer models refuse.
type sampling struct {
	Temperature *float64 `json:"temperature"`
	TopP        *float64 `json:"top_p"`
	TopK        *float64 `json:"top_k"`
}

func (p *modelPrompt) violatedIf(broken bool, what string) {
	if broken {
		p.violations = append(p.violations, what)
	}
}

func decodeKnownFields(raw []byte, into any) error {
	d := json.NewDecoder(bytes.NewReader(raw))
	d.DisallowUnknownFields()
	return d.Decode(into)
}

func paragraphs(first, second string) string {
	if first == "" {
		return second
	}
	return first + "\n\n" + second
}
