package standin

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"time"

	"secrev/scan/model"
)

// Two models that a new Model serves, as SECREV_MODEL names them.
const (
	AnthropicModel = "anthropic/claude-sonnet-5"
	OpenAIModel    = "openai/gpt-standin"
)

// Model is a stand-in for both Anthropic's Messages API and OpenAI's Chat
// Completions. It counts a token for every four bytes.
type Model struct {
	URL                     string
	AnthropicKey, OpenAIKey string

	server  *httptest.Server
	closing chan struct{}
	stop    sync.Once

	mu         sync.Mutex
	script     func(ModelRequest) ModelAnswer
	prices     map[string]model.Price
	context    int
	cached     map[prefix]bool
	attempts   []ModelAttempt
	violations []string
}

// A ModelRequest is a valid request, the same whichever API it came by, except
// that OpenAI's cannot mark a Result as Failed. A message's Shared comes as the
// start of its Text, before a blank line.
type ModelRequest struct {
	// Model is the ID alone.
	Model string
	model.Request
}

// A ModelAnswer is what a script wants sent. An answer past the request's
// MaxTokens is cut there, and loses its calls.
type ModelAnswer struct {
	Text string
	// Calls without an ID get one.
	Calls []model.Call
	// Thinking makes Anthropic's answer start with a signed block, which must come back unchanged.
	Thinking string
	// Stop is Done if empty. Any word but the package's three is sent as it is.
	Stop model.Stop

	// Status, if set, fails the request in the API's own words, and bills nothing.
	Status     int
	RetryAfter time.Duration
	Fault      ModelFault
}

// A ModelFault is a way to fail that a status alone does not describe.
type ModelFault int

// The spend limits bill nothing. The other faults bill as the answer would have.
const (
	TierLimit ModelFault = iota + 1 // the provider's monthly cap, which looks like a rate limit
	OwnLimit                        // the limit that the customer set, which looks like a bad request
	NoCredit                        // nothing left to pay with
	Hang                            // no answer until the client leaves or the server closes
	Cut                             // the connection ends after the headers
	Garbage                         // a 200 that is not JSON
	NoUsage                         // the answer, without its token counts
	CutPrompt                       // the answer, counting only a tenth of the prompt
)

// A ModelAttempt is one request, valid or not.
type ModelAttempt struct {
	Raw    []byte
	Status int
	// Request is empty unless the request reached the script.
	Request ModelRequest
	ModelUsage
}

// ModelUsage is what was used. In includes CacheRead and CacheWrite.
type ModelUsage struct {
	In, CacheRead, CacheWrite, Out int
	Billed                         model.Money
}

// NewModel starts a stand-in with a context of 200,000 tokens. It calls script
// for each valid request, from many goroutines at once; script may block, and
// may call the Model.
func NewModel(script func(ModelRequest) ModelAnswer) *Model {
	m := &Model{
		AnthropicKey: "sk-ant-" + randomHex(24), OpenAIKey: "sk-" + randomHex(24),
		closing: make(chan struct{}), script: script, context: 200_000, cached: map[prefix]bool{},
		prices: map[string]model.Price{
			"claude-opus-5":    {In: 5 * model.USD, Out: 25 * model.USD},
			"claude-sonnet-5":  {In: 2 * model.USD, Out: 10 * model.USD},
			"claude-haiku-4-5": {In: 1 * model.USD, Out: 5 * model.USD},
			"gpt-standin":      {In: 1 * model.USD, Out: 4 * model.USD},
		},
	}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/messages", m.serve(anthropicAPI{m.AnthropicKey}))
	mux.HandleFunc("POST /v1/chat/completions", m.serve(openaiAPI{m.OpenAIKey}))
	m.server = httptest.NewServer(mux)
	m.URL = m.server.URL
	return m
}

// Close stops the server, once every script has returned.
func (m *Model) Close() {
	m.stop.Do(func() { close(m.closing) })
	m.server.Close()
}

// Env gives secrevd's settings, as NAME=value: both APIs, the price of every
// model, and AnthropicModel as the one to use.
func (m *Model) Env() []string {
	defer m.lock()()
	var prices []string
	for _, id := range slices.Sorted(maps.Keys(m.prices)) {
		p := m.prices[id]
		prices = append(prices, fmt.Sprintf("%s=%f/%f", id, float64(p.In)/float64(model.USD), float64(p.Out)/float64(model.USD)))
	}
	return []string{
		"SECREV_MODEL=" + AnthropicModel, "SECREV_MODEL_PRICES=" + strings.Join(prices, ","),
		"ANTHROPIC_BASE_URL=" + m.URL, "ANTHROPIC_API_KEY=" + m.AnthropicKey,
		"OPENAI_BASE_URL=" + m.URL + "/v1", "OPENAI_API_KEY=" + m.OpenAIKey,
	}
}

// Setting gives one value of Env, or "".
func (m *Model) Setting(name string) string {
	for _, pair := range m.Env() {
		if value, ok := strings.CutPrefix(pair, name+"="); ok {
			return value
		}
	}
	return ""
}

// SetScript replaces the script.
func (m *Model) SetScript(script func(ModelRequest) ModelAnswer) { defer m.lock()(); m.script = script }

// SetContext sets how many tokens a prompt and its MaxTokens may add up to.
func (m *Model) SetContext(tokens int) { defer m.lock()(); m.context = tokens }

// Attempts gives the requests, oldest first. Each is listed once its script has
// returned, before anything is sent back and whether or not the client is still there.
func (m *Model) Attempts() []ModelAttempt { defer m.lock()(); return slices.Clone(m.attempts) }

// Usage sums the attempts.
func (m *Model) Usage() (sum ModelUsage) {
	defer m.lock()()
	for _, a := range m.attempts {
		sum = ModelUsage{sum.In + a.In, sum.CacheRead + a.CacheRead, sum.CacheWrite + a.CacheWrite, sum.Out + a.Out, sum.Billed + a.Billed}
	}
	return sum
}

// Violations lists what a well-behaved client never sends: a malformed request,
// storage left on, caching left off, sampling
// parameters, a retry by the SDK, or a key in the body.
func (m *Model) Violations() []string { defer m.lock()(); return slices.Clone(m.violations) }

func (m *Model) lock() (unlock func()) {
	m.mu.Lock()
	return m.mu.Unlock
}

// fitted gives the answer as it is sent, and its tokens.
func (a ModelAnswer) fitted(maxTokens int) (ModelAnswer, int) {
	a.Stop, a.Calls = cmp.Or(a.Stop, model.Done), slices.Clone(a.Calls)
	size := len(a.Thinking) + len(a.Text)
	for i, c := range a.Calls {
		a.Calls[i].ID, a.Calls[i].Input = cmp.Or(c.ID, "call_"+randomHex(12)), cmp.Or(c.Input, "{}")
		size += len(c.Name) + len(c.Input)
	}
	if modelTokens(size) <= maxTokens {
		return a, modelTokens(size)
	}
	a.Text, a.Calls, a.Stop = a.Text[:min(len(a.Text), maxTokens*bytesPerToken)], nil, model.Truncated
	return a, maxTokens
}
