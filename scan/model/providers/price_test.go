package providers

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"secrev/internal/standin"
	"secrev/scan/model"
)

func TestWorstCaseCoversATokenForEachByteSent(t *testing.T) {
	overBoth(t, func(t *testing.T, m *standin.Model, p model.Provider) {
		m.SetScript(always(standin.ModelAnswer{Text: code(100)}))
		text := rapid.Map(rapid.SliceOfN(rapid.Byte(), 0, 50), func(b []byte) string { return strings.Repeat(string(b), 100) })
		rapid.Check(t, func(rt *rapid.T) {
			r := question(text.Draw(rt, "text"))
			r.System, r.Messages[0].Shared = text.Draw(rt, "system"), text.Draw(rt, "shared")
			r.Messages = append(r.Messages, model.Message{FromModel: true, Calls: []model.Call{{ID: "a", Name: "read"}}},
				model.Message{Results: []model.Result{{ID: "a", Text: text.Draw(rt, "result")}}})
			reply := mustSend(t, p, r)
			attempts := m.Attempts()
			bytes := 4 * attempts[len(attempts)-1].In
			if dear := dearest(bytes, reply.Out).cost(p.Price()); p.WorstCase(r) < dear || dear < reply.Cost {
				rt.Fatalf("reserved %d, could cost %d, cost %d", p.WorstCase(r), dear, reply.Cost)
			}
		})
	})
}

func TestWorstCaseIsNotWasteful(t *testing.T) {
	r := question(strings.Repeat("x", 1_000_000))
	// At 2 USD, by 1.25 for the cache and 1.1 for the US.
	if got := mustNew(t, standin.AnthropicModel, startModel(t).Setting).WorstCase(r); got < 2_750_000 || got > 2_760_000 {
		t.Errorf("got %d", got)
	}
}

func TestUsageIsPricedByItsKind(t *testing.T) {
	const message, completion = `{"type":"message","stop_reason":"end_turn","usage":%s}`, `{"choices":[{"finish_reason":"stop"}],"usage":%s}`
	const worst = -1
	for _, c := range []struct {
		shape, usage string
		cost         model.Money
	}{
		{message, `{"input_tokens":100,"cache_read_input_tokens":1000,"cache_creation_input_tokens":400,"output_tokens":10}`, 100 + 100 + 500 + 20},
		{message, `{"input_tokens":100,"cache_creation_input_tokens":400,"cache_creation":{"ephemeral_1h_input_tokens":400}}`, 900},
		{message, `{"input_tokens":100,"output_tokens":50,"inference_geo":"us"}`, 220},
		{message, `{"input_tokens":100,"output_tokens":-50}`, worst},
		{message, `null`, worst},
		{completion, `{"prompt_tokens":100,"completion_tokens":10,"total_tokens":150}`, 200},
		{completion, `{"prompt_tokens":100,"completion_tokens":10,"prompt_tokens_details":{"cache_write_tokens":100}}`, 145},
		{completion, `{"prompt_tokens":0,"completion_tokens":0}`, worst},
		{completion, `{"prompt_tokens":9000000000000000000}`, worst},
	} {
		name := map[string]string{message: standin.AnthropicModel, completion: standin.OpenAIModel}[c.shape]
		p, r := behind(t, name, canned(200, fmt.Sprintf(c.shape, c.usage))), question("x")
		if c.cost == worst {
			c.cost = p.WorstCase(r)
		}
		if got := mustSend(t, p, r).Cost; got != c.cost {
			t.Errorf("%s costs %d, want %d", c.usage, got, c.cost)
		}
	}
}

func TestACutPromptIsToldFromOneThatPacksWell(t *testing.T) {
	for _, c := range []struct {
		text string
		read int
		cut  bool
	}{
		{code(1000), 11_000, false},
		{code(1000), 8_000, false},
		{code(1000), 8_191, true},
		{code(1000), 3_000, true},
		{strings.Repeat(strings.Repeat(" ", 80)+strings.Repeat("=", 80)+"\n", 1000), 3_000, false},
		{code(372), 4_096, false},
	} {
		if got := promptWasCut(question(c.text), c.read); got != c.cut {
			t.Errorf("%d tokens for %d bytes: cut is %v", c.read, len(c.text), got)
		}
	}
}
