package providers

import (
	"crypto/rand"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"secrev/internal/standin"
	"secrev/scan/model"
)

func TestMain(m *testing.M) {
	if role := roles[filepath.Base(os.Args[0])]; role != nil {
		role()
		return
	}
	home, err := os.MkdirTemp("", "providers-")
	if err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(home) }()
	os.Clearenv()
	if os.Setenv("HOME", home) != nil || os.Setenv("TMPDIR", home) != nil {
		panic("the environment cannot be set")
	}
	m.Run()
}

func madeUp() string { return "sk-" + rand.Text() }

func TestWrongSettingsAreNamedAndNotQuoted(t *testing.T) {
	secret := madeUp()
	good := over(unset, "ANTHROPIC_API_KEY", secret, "OPENAI_API_KEY", secret, "SECREV_MODEL_PRICES", "m=1/2")
	for _, c := range []struct{ name, setting, value, want string }{
		{"claude-opus-5", "", "", "anthropic/ID"},
		{secret, "", "", "anthropic/ID"},
		{"claude-code/--help", "", "", "anthropic/ID"},
		{"anthropic/claude-opus-5-5", "", "", "add claude-opus-5-5=IN/OUT to SECREV_MODEL_PRICES"},
		{"openai/claude-opus-5", "", "", "no known price"},
		{"openai/m", "SECREV_MODEL_PRICES", "m=1/2," + secret, "SECREV_MODEL_PRICES: entry 2"},
		{"openai/m", "SECREV_MODEL_PRICES", "m=-1/2", "SECREV_MODEL_PRICES: entry 1"},
		{"openai/m", "SECREV_MODEL_PRICES", "m=NaN/1e99", "SECREV_MODEL_PRICES: entry 1"},
		{"openai/m", "SECREV_MODEL_PRICES", "m=1/2,m=0/0", "again"},
		{"openai/m", "OPENAI_API_KEY", "", "OPENAI_API_KEY is not set"},
		{"anthropic/m", "ANTHROPIC_API_KEY", "", "ANTHROPIC_API_KEY is not set"},
		{"anthropic/m", "ANTHROPIC_API_KEY", secret + "\nx", "ANTHROPIC_API_KEY holds"},
		{"openai/m", "OPENAI_BASE_URL", "http://models.example/v1", "OPENAI_BASE_URL: plain http"},
		{"openai/m", "OPENAI_BASE_URL", "https://u:" + secret + "@models.example", "OPENAI_BASE_URL holds a credential"},
		{"openai/m", "OPENAI_BASE_URL", "https://models.example?key=" + secret, "OPENAI_BASE_URL is not"},
		{"claude-code/m", "ANTHROPIC_BASE_URL", "http://models.example", "ANTHROPIC_BASE_URL: plain http"},
		{"claude-code/m", "PATH", t.TempDir(), "no claude program is on PATH"},
	} {
		if _, err := New(c.name, over(good, c.setting, c.value)); err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), secret) {
			t.Errorf("%s with %s: got %v, want %q", c.name, c.setting, err, c.want)
		}
	}
}

func TestAConfiguredPriceWinsOverTheList(t *testing.T) {
	setting := over(startModel(t).Setting, "SECREV_MODEL_PRICES", " claude-opus-5 = 0.15/0.6, org/m:8b=0/0,")
	for name, want := range map[string]model.Price{
		"anthropic/claude-opus-5": {In: 150_000, Out: 600_000}, "anthropic/claude-haiku-4-5-20251001": dollars(1, 5), "openai/org/m:8b": {},
	} {
		if p := mustNew(t, name, setting); p.Price() != want || p.Name() != name {
			t.Errorf("%s is %s at %v", name, p.Name(), p.Price())
		}
	}
}

func TestNothingIsTakenFromTheEnvironment(t *testing.T) {
	secret, elsewhere := madeUp(), startModel(t)
	for _, name := range []string{"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "OPENAI_API_KEY"} {
		t.Setenv(name, secret)
	}
	t.Setenv("ANTHROPIC_CUSTOM_HEADERS", "X-Extra: "+secret)
	t.Setenv("ANTHROPIC_BASE_URL", elsewhere.URL)
	for _, name := range bothAPIs {
		p := behind(t, name, func(w http.ResponseWriter, r *http.Request) {
			for header := range r.Header {
				if strings.Contains(r.Header.Get(header), secret) {
					t.Errorf("%s sends %s", name, header)
				}
			}
			w.WriteHeader(http.StatusTeapot)
		})
		wantFault(t, p, question("x"), model.Rejected, true)
	}
}

func TestAWrongKeyOrModelIsDenied(t *testing.T) {
	m := startModel(t)
	for _, name := range bothAPIs {
		wantFault(t, mustNew(t, name, over(m.Setting, "ANTHROPIC_API_KEY", m.OpenAIKey, "OPENAI_API_KEY", m.AnthropicKey)), question("x"), model.Denied, true)
		_, id, _ := strings.Cut(name, "/")
		wantFault(t, mustNew(t, name+"x", over(m.Setting, "SECREV_MODEL_PRICES", id+"x=1/1")), question("x"), model.Denied, true)
	}
}

func TestFamiliesFollowTheMakerAndNotTheAPI(t *testing.T) {
	for want, names := range map[string][]string{
		"claude":   {standin.AnthropicModel, "claude-code/sonnet", "openai/us.anthropic.claude-opus-5", "openai/gateway/Opus-5"},
		"gpt":      {standin.OpenAIModel, "openai/o3-mini", "openai/openai/gpt-oss-20b"},
		"qwen":     {"openai/Qwen/Qwen3-32B", "openai/ollama/qwq"},
		"deepseek": {"openai/DeepSeek-R1-Distill-Qwen-7B"},
		"llama":    {"openai/llama3:8b", "openai/codellama"},
		"smollm":   {"openai/HuggingFaceTB/SmolLM2-135M-Instruct", "openai/ollama/smollm2"},
	} {
		for _, name := range names {
			if got := Family(name); got != want {
				t.Errorf("%s is %s, want %s", name, got, want)
			}
		}
	}
}
