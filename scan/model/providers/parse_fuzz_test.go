package providers

import (
	"errors"
	"testing"

	"secrev/scan/model"
)

// No report of the program's earns money back, and none that came with a failed exit is a finished answer.
func FuzzClaudeCodeResult(f *testing.F) {
	f.Add([]byte(`{"type":"result","subtype":"success","stop_reason":"tool_use","structured_output":{"text":"hi"},`+
		`"usage":{"input_tokens":10,"output_tokens":5,"cache_creation_input_tokens":3},"total_cost_usd":0.01}`), false)
	f.Add([]byte(`{"type":"result","subtype":"success","usage":{"input_tokens":-10,"output_tokens":9223372036854775807}}`), false)
	f.Fuzz(func(t *testing.T, stdout []byte, failed bool) {
		var exit error
		if failed {
			exit = errors.New("exit status 1")
		}
		var c claudeCode
		c.price = dollars(3, 15)
		if reply, failure := c.read(stdout, nil, exit); failure == nil && (reply.Cost < 0 || failed && reply.Stop == model.Done) {
			t.Errorf("got %+v", reply)
		}
	})
}

// A price is refused, or is one that a budget can add up.
func FuzzPrices(f *testing.F) {
	f.Add("other=1/2, mine = 0.5 / 9999.25,")
	f.Fuzz(func(t *testing.T, setting string) {
		if price, err := priceOf("mine", false, setting); err == nil && (min(price.In, price.Out) < 0 || max(price.In, price.Out) > 10_000*model.USD) {
			t.Errorf("got %+v", price)
		}
	})
}
