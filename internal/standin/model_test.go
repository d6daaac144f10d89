package standin

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
)

func startModel(t *testing.T) *Model {
	t.Parallel()
	m := NewModel(func(ModelRequest) ModelAnswer { return ModelAnswer{Text: "12345678"} })
	t.Cleanup(m.Close)
	return m
}

// message posts a valid request to Anthropic's API, with more fields that override its own.
func (m *Model) message(t *testing.T, version, fields string) (int, string) {
	t.Helper()
	if !strings.Contains(fields, `"messages"`) {
		fields += `,"messages":[{"role":"user","content":"hi"}]`
	}
	r, _ := http.NewRequestWithContext(t.Context(), "POST", m.URL+"/v1/messages", strings.NewReader(`{"model":"claude-haiku-4-5","max_tokens":9`+fields+"}"))
	r.Header = http.Header{"X-Api-Key": {m.AnthropicKey}, "Anthropic-Version": {version}}
	response, err := http.DefaultClient.Do(r)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	body, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(body)
}

func cachedText(text string) string {
	return fmt.Sprintf(`{"type":"text","text":%q,"cache_control":{"type":"ephemeral"}}`, text)
}

func TestModelRefusesWhatAnthropicRefuses(t *testing.T) {
	m := startModel(t)
	const hi, call = `{"role":"user","content":"hi"}`, `{"role":"assistant","content":[{"type":"tool_use","id":"a","name":"read","input":{}}]}`
	turns := func(list ...string) string { return `,"messages":[` + strings.Join(list, ",") + "]" }
	for fields, want := range map[string]string{
		`,"max_tokens":0`:      "max_tokens",
		`,"max_tokens":200000`: "prompt is too long",
		`,"model":"claude-0"`:  "not_found_error",
		`,"poem":1`:            "unknown field",
		`,"system":" "`:        "non-whitespace",
		`,"tools":[{"name":"a b","input_schema":{"type":"object"}}]`:                   "tools.0",
		`,"system":[` + strings.Repeat(cachedText("x")+",", 4) + cachedText("x") + "]": "maximum of 4",
		turns(hi, hi):       "alternate",
		turns(hi, call):     "end with a user",
		turns(hi, call, hi): "without a result",
		turns(hi, call, `{"role":"user","content":[{"type":"tool_result","tool_use_id":"b"}]}`):              "unexpected tool result",
		turns(hi, `{"role":"assistant","content":[{"type":"thinking","thinking":"x","signature":"y"}]}`, hi): "invalid or misplaced",
	} {
		if status, body := m.message(t, "2023-06-01", fields); status/100 != 4 || !strings.Contains(body, want) {
			t.Errorf("%s gives %d %s, want %q", fields, status, body, want)
		}
	}
	if status, body := m.message(t, "", ""); status != 400 || !strings.Contains(body, "anthropic-version") || m.Usage() != (ModelUsage{}) {
		t.Errorf("no version gives %d %s; in all, %+v", status, body, m.Usage())
	}
}

func TestModelBillsAPrefixAsAWriteAndThenAsARead(t *testing.T) {
	m := startModel(t)
	system := `,"system":[` + cachedText(strings.Repeat("x", 4*1997)) + "]"
	for i, want := range []ModelUsage{
		{In: 2004, CacheWrite: 2000, Out: 2, Billed: 2500 + 4 + 10},
		{In: 2004, CacheRead: 2000, Out: 2, Billed: 200 + 4 + 10},
	} {
		if _, body := m.message(t, "2023-06-01", system); m.Attempts()[i].ModelUsage != want || !strings.Contains(body, `"input_tokens":4,`) {
			t.Errorf("request %d used %+v, want %+v: %s", i, m.Attempts()[i].ModelUsage, want, body)
		}
	}
}

func TestModelRecordsViolations(t *testing.T) {
	m := startModel(t)
	m.message(t, "2023-06-01", `,"temperature":0`)
	send(t, "POST", m.URL+"/v1/chat/completions", m.OpenAIKey,
		`{"model":"gpt-standin","max_tokens":9,"messages":[{"role":"user","content":"`+m.OpenAIKey+`"}]}`).want(t, 200, "12345678")
	want := []string{"prompt caching is off", "a sampling parameter is set", "provider-side storage is not turned off", "a key is in the body"}
	if got := m.Violations(); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
