package providers

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"strings"

	"github.com/anthropics/anthropic-sdk-go/v2"

	"secrev/scan/model"
)

// A result is what claude prints at its end.
type result struct {
	Type, Subtype, Result string
	Errors                []string
	IsError               bool           `json:"is_error"`
	StopReason            string         `json:"stop_reason"`
	Status                int            `json:"api_error_status"`
	Code                  string         `json:"api_error_code"`
	Turn                  structuredTurn `json:"structured_output"`
	Usage                 anthropic.Usage
	CostUSD               float64 `json:"total_cost_usd"`
}

var (
	signedOut   = regexp.MustCompile(`(?i)not logged in|/login|invalid api key|failed to authenticate`)
	planLimit   = regexp.MustCompile(`(?i)(hit|reached) your [\w -]*limit|usage limit reached|out of (extra )?usage|spend limit`)
	outputLimit = regexp.MustCompile(`(?i)output token maximum`)
	wrongFlag   = regexp.MustCompile(`(?i)unknown option|error: option`)
)

// read makes a Done reply only of a clean exit that reports success, no error, and a turn.
func (c claudeCode) read(stdout, stderr []byte, exit error) (model.Reply, *model.Error) {
	var r result
	if json.Unmarshal(stdout, &r) != nil || r.Type != "result" {
		return model.Reply{}, c.failure(result{}, cmp.Or(string(stderr), string(stdout), fmt.Sprintf("it gave no result (%v)", exit)))
	}
	reply := model.Reply{Stop: model.Truncated}
	switch {
	case r.StopReason == "refusal":
		reply.Stop = model.Refused
	case strings.HasPrefix(r.Subtype, "error_max_") || r.IsError && outputLimit.MatchString(r.Result):
	case r.Subtype != "success" || r.IsError || exit != nil:
		return model.Reply{}, c.failure(r, cmp.Or(paragraphs(append(r.Errors, r.Result)...), r.Subtype))
	case r.Turn.Text != nil:
		reply.Text = *r.Turn.Text
		for _, call := range r.Turn.Calls {
			reply.Calls = append(reply.Calls, model.Call{Name: call.Name, Input: string(call.Input)})
		}
		reply.Stop = stopOf(r.StopReason, 1) // The turn itself comes as a call.
	}
	anthropicUsage(r.Usage).settle(&reply, c.price)
	if c.price == c.reckoned && c.price != (model.Price{}) && r.CostUSD < 1e6 { // Its own sum includes calls on the side.
		reply.Cost = max(reply.Cost, model.Money(math.Round(r.CostUSD*float64(model.USD))))
	}
	return reply, nil
}

// failure is never Unbilled once the program may have made a call before the one that failed.
func (c claudeCode) failure(r result, text string) *model.Error {
	e := &model.Error{Fault: complaint{Message: text, Code: r.Code}.fault(r.Status), Text: "claude: " + quotable(text, c.token)}
	switch {
	case wrongFlag.MatchString(text) && r.Type == "":
		e.Fault, e.Unbilled, e.Text = model.Denied, true, e.Text+"; update Claude Code"
	case signedOut.MatchString(text):
		e.Fault, e.Text = model.Denied, "claude is not signed in; sign in to it, or set "+tokenSetting+" to what `claude setup-token` prints"
	case planLimit.MatchString(text):
		e.Fault = model.SpendLimit
	}
	return e
}
