package providers

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"

	"secrev/scan/model"
)

const instructions = `The user's message holds a conversation so far. Write the assistant's next turn, and give it as your structured output: what you say in "text", and the tools that you want run in "calls". The tools below can be reached in no other way. Their results come in a later message, so never make one up.`

func systemPrompt(r model.Request) string {
	parts := []string{r.System, instructions}
	for _, t := range r.Tools {
		parts = append(parts, fmt.Sprintf("Tool %s: %s\nInput: %s", t.Name, t.Description, t.Schema))
	}
	return paragraphs(parts...)
}

// answerSchema describes a structuredTurn.
func answerSchema(tools []model.Tool) string {
	calls := `{"type":"array","maxItems":0}`
	if len(tools) > 0 {
		var names []string
		for _, t := range tools {
			names = append(names, t.Name)
		}
		list, _ := json.Marshal(names) // Strings always marshal.
		calls = `{"type":"array","items":{"type":"object","required":["name","input"],"properties":{"name":{"type":"string","enum":` + string(list) + `},"input":{"type":"object"}}}}`
	}
	return `{"type":"object","required":["text","calls"],"properties":{"text":{"type":"string"},"calls":` + calls + `}}`
}

type structuredTurn struct {
	Text  *string
	Calls []struct {
		Name  string
		Input json.RawMessage
	}
}

// transcript marks each part with a hash of them all, which no text in them can foresee.
func transcript(messages []model.Message) string {
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode(messages) // Only a broken Opaque fails, and this provider makes none.
	mark := fmt.Sprintf("[%x]", hash.Sum(nil)[:8])
	var out strings.Builder
	fmt.Fprintf(&out, "Each part of this conversation starts with %s.\n", mark)
	part := func(heading, text string) { fmt.Fprintf(&out, "\n%s %s\n%s\n", mark, heading, text) }
	for _, m := range messages {
		for _, result := range m.Results {
			part("result of "+result.ID, resultText(result))
		}
		if text := paragraphs(m.Shared, m.Text); text != "" && m.FromModel {
			part("assistant", text)
		} else if text != "" {
			part("user", text)
		}
		for _, c := range m.Calls {
			part("call "+c.ID+" to "+c.Name, c.Input)
		}
	}
	return out.String()
}
