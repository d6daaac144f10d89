package providers

import (
	"crypto/rand"
	"encoding/json"
	"strings"

	"secrev/scan/model"
)

// nothing stands in for an empty turn or result, which the APIs refuse.
const nothing = "(empty)"

func blank(text string) bool { return strings.TrimSpace(text) == "" }

func orNothing(text string) string {
	if blank(text) {
		return nothing
	}
	return text
}

// paragraphs joins the texts that are not blank.
func paragraphs(texts ...string) string {
	var kept []string
	for _, text := range texts {
		if !blank(text) {
			kept = append(kept, text)
		}
	}
	return strings.Join(kept, "\n\n")
}

// resultText marks a failure, for a format that has no field for it.
func resultText(r model.Result) string {
	if r.Failed {
		return "Error: " + r.Text
	}
	return orNothing(r.Text)
}

// inputObject is a call's input as it can be sent back: servers refuse anything but an object.
func inputObject(input string) json.RawMessage {
	if input = strings.TrimSpace(input); strings.HasPrefix(input, "{") && json.Valid([]byte(input)) {
		return json.RawMessage(input)
	}
	return json.RawMessage("{}")
}

// nameCalls gives each call an ID of its own, which some servers fail to.
func nameCalls(calls []model.Call) {
	seen := map[string]bool{"": true}
	for i := range calls {
		if seen[calls[i].ID] {
			calls[i].ID = rand.Text()[:9] // the only length that Mistral's templates take
		}
		seen[calls[i].ID] = true
	}
}

// stopOf knows the words of both APIs. Any other word means that the reply is not whole.
func stopOf(reason string, calls int) model.Stop {
	switch reason {
	case "end_turn", "stop_sequence", "stop":
		return model.Done
	case "tool_use", "tool_calls":
		if calls > 0 {
			return model.Done
		}
	case "refusal", "content_filter":
		return model.Refused
	}
	return model.Truncated
}
