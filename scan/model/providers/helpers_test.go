package providers

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"secrev/internal/standin"
	"secrev/scan/model"
)

var readTool = model.Tool{Name: "read", Description: "Reads a file.", Schema: json.RawMessage(`{"type":"object","properties":{"path":{"type":"string"}},"required":["path"]}`)}

func question(text string) model.Request {
	return model.Request{System: "Review code.", Tools: []model.Tool{readTool}, Messages: []model.Message{{Text: text}}, MaxTokens: 200}
}

func code(lines int) string { return strings.Repeat("total := price(order.Items, discount)\n", lines) }

func always(a standin.ModelAnswer) func(standin.ModelRequest) standin.ModelAnswer {
	return func(standin.ModelRequest) standin.ModelAnswer { return a }
}

// over gives pairs of names and values, and then what base has.
func over(base func(string) string, pairs ...string) func(string) string {
	return func(name string) string {
		for i := 0; i < len(pairs); i += 2 {
			if pairs[i] == name {
				return pairs[i+1]
			}
		}
		return base(name)
	}
}

func unset(string) string { return "" }

func mustNew(t *testing.T, name string, setting func(string) string) model.Provider {
	t.Helper()
	p, err := New(name, setting)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func mustSend(t *testing.T, p model.Provider, r model.Request) model.Reply {
	t.Helper()
	reply, err := p.Send(t.Context(), r)
	if err != nil {
		t.Fatal(err)
	}
	return reply
}

func wantFault(t *testing.T, p model.Provider, r model.Request, fault model.Fault, unbilled bool) model.Error {
	t.Helper()
	reply, err := p.Send(t.Context(), r)
	e, ok := errors.AsType[*model.Error](err)
	if !ok || e.Fault != fault || e.Unbilled != unbilled {
		t.Fatalf("got %+v and %#v, want %q with Unbilled %v", reply, err, fault, unbilled)
	}
	return *e
}

// startModel fails the test if the stand-in has seen a violation by its end.
func startModel(t *testing.T) *standin.Model {
	m := standin.NewModel(always(standin.ModelAnswer{Text: "fine"}))
	t.Cleanup(func() {
		if m.Close(); len(m.Violations()) > 0 {
			t.Errorf("violations: %q", m.Violations())
		}
	})
	return m
}

var bothAPIs = []string{standin.AnthropicModel, standin.OpenAIModel}

func overBoth(t *testing.T, test func(*testing.T, *standin.Model, model.Provider)) {
	for _, name := range bothAPIs {
		t.Run(name, func(t *testing.T) {
			m := startModel(t)
			test(t, m, mustNew(t, name, m.Setting))
		})
	}
}

// behind makes a keyless provider, at 1/2 USD, whose server is the handler.
func behind(t *testing.T, name string, handler http.HandlerFunc) model.Provider {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	_, id, _ := strings.Cut(name, "/")
	return mustNew(t, name, over(unset, "ANTHROPIC_BASE_URL", server.URL, "OPENAI_BASE_URL", server.URL, "SECREV_MODEL_PRICES", id+"=1/2"))
}

func canned(status int, body string, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		for i := 0; i < len(header); i += 2 {
			w.Header().Set(header[i], header[i+1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}
