package providers

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"secrev/internal/standin"
	"secrev/scan/model"
)

func TestEachFailureHasItsFaultAndIsNotRetried(t *testing.T) {
	overBoth(t, func(t *testing.T, m *standin.Model, p model.Provider) {
		for i, c := range []struct {
			answer   standin.ModelAnswer
			fault    model.Fault
			unbilled bool
		}{
			{standin.ModelAnswer{Status: 400}, model.Rejected, true},
			{standin.ModelAnswer{Status: 401}, model.Denied, true},
			{standin.ModelAnswer{Status: 402}, model.SpendLimit, true},
			{standin.ModelAnswer{Status: 403}, model.Denied, true},
			{standin.ModelAnswer{Status: 404}, model.Denied, true},
			{standin.ModelAnswer{Status: 408}, model.Passing, false},
			{standin.ModelAnswer{Status: 409}, model.Passing, true},
			{standin.ModelAnswer{Status: 413}, model.TooLarge, true},
			{standin.ModelAnswer{Status: 429, RetryAfter: 7 * time.Second}, model.Passing, true},
			{standin.ModelAnswer{Status: 500}, model.Passing, false},
			{standin.ModelAnswer{Status: 504}, model.Passing, false},
			{standin.ModelAnswer{Status: 529}, model.Passing, true},
			{standin.ModelAnswer{Fault: standin.TierLimit}, model.SpendLimit, true},
			{standin.ModelAnswer{Fault: standin.OwnLimit}, model.SpendLimit, true},
			{standin.ModelAnswer{Fault: standin.NoCredit}, model.SpendLimit, true},
			{standin.ModelAnswer{Fault: standin.Cut}, model.Passing, false},
			{standin.ModelAnswer{Fault: standin.Garbage}, model.Passing, false},
			{standin.ModelAnswer{Fault: standin.CutPrompt}, model.TooLarge, false},
		} {
			m.SetScript(always(c.answer))
			e := wantFault(t, p, question(code(100)), c.fault, c.unbilled)
			if attempts := m.Attempts(); len(attempts) != i+1 || e.RetryAfter != c.answer.RetryAfter || c.unbilled && attempts[i].Billed > 0 {
				t.Fatalf("%+v: %#v after %d attempts", c.answer, e, len(attempts)-i)
			}
		}
		m.SetContext(500)
		wantFault(t, p, question(code(100)), model.TooLarge, true)
		wantFault(t, p, model.Request{Messages: question("x").Messages}, model.Rejected, true)
	})
}

func TestOtherServersWordsAreUnderstood(t *testing.T) {
	for _, c := range []struct {
		status int
		body   string
		fault  model.Fault
	}{
		{400, `{"error":{"code":400,"message":"request (22017 tokens) exceeds the available context size (8192 tokens), try increasing it"}}`, model.TooLarge},
		{500, `{"error":{"code":500,"message":"Context size has been exceeded.","type":"server_error"}}`, model.TooLarge},
		{400, `{"object":"error","message":"This model's maximum context length is 4096 tokens.","type":"BadRequestError","code":400}`, model.TooLarge},
		{400, `{"error":{"message":"The decoder prompt (length 5000) is longer than the maximum model length of 4096."}}`, model.TooLarge},
		{400, `{"error":"the input length exceeds the context length"}`, model.TooLarge},
		{400, `{"error":{"message":"input length and max_tokens exceed context limit: 199000 + 8192 > 200000"}}`, model.TooLarge},
		{429, `{"error":{"message":"Request too large for gpt-5 on tokens per min","code":"rate_limit_exceeded"}}`, model.TooLarge},
		{400, `{"error":{"message":"Your credit balance is too low to access the Anthropic API."}}`, model.SpendLimit},
		{429, `{"error":{"details":{"error_code":"contract_spend_limit_reached"}}}`, model.SpendLimit},
		{422, `{"detail":[]}`, model.Rejected},
		{502, `<html>Bad Gateway`, model.Passing},
		{202, `{}`, model.Passing},
		{200, `{}`, model.Passing},
		{200, `null`, model.Passing},
		{200, `{"type":"error","error":{"message":"upstream failed"}}`, model.Passing},
		{200, `{"type":"message","stop_reason":"end_turn","choices":[{"finish_reason":"stop"}],"content":[{"type":"te`, model.Passing},
		{200, `{"type":"message","stop_reason":"end_turn","choices":[{"finish_reason":"stop"}]}` + strings.Repeat(" ", maxReply), model.Passing},
	} {
		for _, name := range bothAPIs {
			wantFault(t, behind(t, name, canned(c.status, c.body)), question("x"), c.fault, c.status/100 == 4)
		}
	}
}

func TestAdviceOnRetryingIsObeyed(t *testing.T) {
	wantFault(t, behind(t, standin.AnthropicModel, canned(500, "", "X-Should-Retry", "false")), question("x"), model.Rejected, false)
	later := time.Now().Add(time.Hour).UTC().Format(http.TimeFormat)
	e := wantFault(t, behind(t, standin.AnthropicModel, canned(400, "", "X-Should-Retry", "true", "Retry-After", later)), question("x"), model.Passing, true)
	if e.RetryAfter < 50*time.Minute || e.RetryAfter > time.Hour {
		t.Errorf("told to wait %s", e.RetryAfter)
	}
}

func TestAHangEndsWithTheContextOrTheTimeLimit(t *testing.T) {
	overBoth(t, func(t *testing.T, m *standin.Model, p model.Provider) {
		ctx, cancel := context.WithCancel(t.Context())
		m.SetScript(func(standin.ModelRequest) standin.ModelAnswer {
			cancel()
			return standin.ModelAnswer{Fault: standin.Hang}
		})
		if _, err := p.Send(ctx, question("x")); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
		p.(*provider).timeout = 50 * time.Millisecond
		if e := wantFault(t, p, question("x"), model.Passing, false); e.Text != "no answer within 50ms" {
			t.Errorf("got %v", e)
		}
	})
}

func TestAFailedHandshakeCostsNothing(t *testing.T) {
	untrusted := httptest.NewTLSServer(canned(200, "{}"))
	defer untrusted.Close()
	address := untrusted.URL + "/private-path"
	for _, name := range bothAPIs {
		p := mustNew(t, name, over(startModel(t).Setting, "ANTHROPIC_BASE_URL", address, "OPENAI_BASE_URL", address))
		if e := wantFault(t, p, question("x"), model.Passing, true); !strings.Contains(e.Text, "certificate") || strings.Contains(e.Text, "private-path") {
			t.Errorf("got %v", e)
		}
	}
}

func TestARedirectIsNotFollowed(t *testing.T) {
	elsewhere := startModel(t)
	for _, name := range bothAPIs {
		p := behind(t, name, func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, elsewhere.URL+"/v1/messages", http.StatusTemporaryRedirect)
		})
		wantFault(t, p, question("x"), model.Denied, true)
	}
	if n := len(elsewhere.Attempts()); n > 0 {
		t.Errorf("%d requests went elsewhere", n)
	}
}

func TestAnErrorNeverHoldsTheKey(t *testing.T) {
	key := madeUp()
	for status, echo := range map[int]string{401: key[:12] + "***", 403: key} {
		server := httptest.NewServer(canned(status, fmt.Sprintf(`{"error":{"message":"bad key\n\u001b[2J%s %s"}}`, echo, strings.Repeat("x", 999))))
		defer server.Close()
		p := mustNew(t, "anthropic/claude-opus-5", over(unset, "ANTHROPIC_BASE_URL", server.URL, "ANTHROPIC_API_KEY", key))
		if e := wantFault(t, p, question("x"), model.Denied, true); strings.Contains(e.Text, key[:12]) || strings.ContainsAny(e.Text, "\n\x1b") || len(e.Text) > 400 {
			t.Errorf("got %q", e.Text)
		}
	}
}
