package providers

import (
	"encoding/json"
	"io"
	"net/http"
	"reflect"
	"strings"
	"testing"

	"secrev/internal/standin"
	"secrev/scan/model"
)

func TestAConversationWithToolsArrivesWholeAndCostsWhatIsBilled(t *testing.T) {
	overBoth(t, func(t *testing.T, m *standin.Model, p model.Provider) {
		calls := []model.Call{{ID: "a", Name: "read", Input: `{"path":"x.go"}`}, {ID: "b", Name: "read", Input: `{"path":`}}
		m.SetScript(always(standin.ModelAnswer{Thinking: "hm", Text: "Reading.", Calls: calls}))
		r := question("Look.")
		r.Messages[0].Shared = code(200)
		first := mustSend(t, p, r)
		if first.Stop != model.Done || !first.FromModel || first.Text != "Reading." || len(first.Calls) != 2 || first.Calls[0] != calls[0] {
			t.Fatalf("got %+v", first)
		}
		m.SetScript(always(standin.ModelAnswer{Text: "Nothing."}))
		r.Messages = append(r.Messages, first.Message, model.Message{Text: "Finish.", Results: []model.Result{{ID: "a", Text: "package x"}, {ID: "b"}}})
		second := mustSend(t, p, r)

		r.Messages = []model.Message{
			{Text: code(200) + "\n\nLook."},
			{FromModel: true, Text: "Reading.", Calls: []model.Call{calls[0], {ID: "b", Name: "read", Input: "{}"}}},
			{Text: "Finish.", Results: []model.Result{{ID: "a", Text: "package x"}, {ID: "b", Text: nothing}}},
		}
		last := m.Attempts()[1]
		if !reflect.DeepEqual(last.Request.Request, r) {
			t.Errorf("the model got %+v\nwant %+v", last.Request.Request, r)
		}
		if got := strings.Contains(string(last.Raw), `"signature"`); got != (p.Name() == standin.AnthropicModel) {
			t.Errorf("thinking sent back: %v", got)
		}
		used := m.Usage()
		if first.Cost+second.Cost != used.Billed || first.In+second.In != used.In || first.Out+second.Out != used.Out || last.CacheRead != first.In {
			t.Errorf("replies %+v and %+v; the server counted %+v", first, second, used)
		}
	})
}

func TestASharedPrefixIsReadFromTheCache(t *testing.T) {
	m := startModel(t)
	p := mustNew(t, standin.AnthropicModel, m.Setting)
	var costs []model.Money
	for _, class := range []string{"Find injection.", "Find broken authorisation."} {
		r := question(class)
		r.Messages[0].Shared = code(1000)
		costs = append(costs, mustSend(t, p, r).Cost)
	}
	if costs[1] > costs[0]/10 {
		t.Errorf("the two cost %v", costs)
	}
}

func TestEmptyTurnsAndManySharedTextsAreAccepted(t *testing.T) {
	overBoth(t, func(t *testing.T, _ *standin.Model, p model.Provider) {
		r := question(" ")
		for range 5 {
			r.Messages = append(r.Messages, model.Message{FromModel: true, Text: "\n"}, model.Message{Shared: "more"})
		}
		for _, r.System = range []string{"", "Review."} {
			if reply := mustSend(t, p, r); reply.Text != "fine" {
				t.Errorf("got %+v", reply)
			}
		}
	})
}

func TestOnlyAKnownEndIsDone(t *testing.T) {
	overBoth(t, func(t *testing.T, m *standin.Model, p model.Provider) {
		for sent, want := range map[model.Stop]model.Stop{
			model.Done: model.Done, model.Truncated: model.Truncated, model.Refused: model.Refused, "content_filter": model.Refused,
			"pause_turn": model.Truncated, "model_context_window_exceeded": model.Truncated, "new_reason": model.Truncated,
			"tool_use": model.Truncated, "tool_calls": model.Truncated, // without a call
		} {
			m.SetScript(always(standin.ModelAnswer{Stop: sent}))
			if got := mustSend(t, p, question("x")).Stop; got != want {
				t.Errorf("%s gives %s, want %s", sent, got, want)
			}
		}
		m.SetScript(always(standin.ModelAnswer{Text: code(100)}))
		if reply := mustSend(t, p, question("x")); reply.Stop != model.Truncated || reply.Out != 200 {
			t.Errorf("a long answer gives %s after %d tokens", reply.Stop, reply.Out)
		}
	})
}

func TestCallsGetIDsOfTheirOwn(t *testing.T) {
	p := behind(t, "openai/local", canned(200, `{"choices":[{"finish_reason":"stop","message":{"tool_calls":[
		{"function":{"name":"read"}},{"id":"x","function":{"name":"read"}},{"id":"x","function":{"name":"read"}}]}}]}`))
	c := mustSend(t, p, question("x")).Calls
	if len(c) != 3 || c[0].ID == "" || c[1].ID != "x" || c[2].ID == "x" || c[2].ID == c[0].ID {
		t.Errorf("got %+v", c)
	}
}

func TestTheBoundOnOutputHasTheNameThatTheModelObeys(t *testing.T) {
	for id, want := range map[string]string{"qwen3:8b": "max_tokens", "gpt-oss-20b": "max_tokens", "gpt-5": "max_completion_tokens", "openai/o3": "max_completion_tokens"} {
		p := behind(t, "openai/"+id, func(w http.ResponseWriter, r *http.Request) {
			var body map[string]any
			raw, _ := io.ReadAll(r.Body)
			if err := json.Unmarshal(raw, &body); err != nil || body[want] != 200.0 || r.Header.Get("Authorization") != "" {
				t.Errorf("%s: want %s and no key, got %s", id, want, raw)
			}
			canned(200, `{"choices":[{"finish_reason":"stop"}]}`)(w, r)
		})
		mustSend(t, p, question("x"))
	}
}
