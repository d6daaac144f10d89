package e2e

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"
	"time"

	"secrev/internal/gittest"
	"secrev/internal/standin"
)

// TestSmallModelFailsTheCanary runs a whole night on a real model under llama.cpp.
// SECREV_SMALL_MODEL names the folder that make small-model fills.
func TestSmallModelFailsTheCanary(t *testing.T) {
	dir := os.Getenv("SECREV_SMALL_MODEL")
	if dir == "" {
		t.Skip("it takes a real model and minutes; run: make test-small-model")
	}
	w := newWorld(t)
	w.Patience = time.Hour
	log, err := os.Create(filepath.Join(w.Dir, "llama.log"))
	w.Must(err)
	server := exec.Command(filepath.Join(dir, "bin", "llama-server"), "--model", filepath.Join(dir, "model.gguf"), "--host", "127.0.0.1", "--port", "0",
		"--ctx-size", "8192", "--parallel", "1", "--jinja", "--offline", "--no-webui")
	server.Env, server.Stdout, server.Stderr = []string{"HOME=" + w.Home}, log, log
	w.Must(server.Start())
	t.Cleanup(func() {
		w.Must(server.Process.Kill())
		_ = server.Wait() // It was killed.
		w.Must(log.Close())
	})
	var address string
	w.Wait("llama.cpp to listen", func() bool {
		said, _ := os.ReadFile(log.Name())
		if address = string(regexp.MustCompile(`http://127\.0\.0\.1:[1-9]\d*`).Find(said)); address == "" {
			return false
		}
		response, err := http.Get(address + "/health")
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
	})

	// So small a model rambles until it is stopped, so a gateway shortens its answers.
	target, err := url.Parse(address)
	w.Must(err)
	gateway := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(target)
		body, _ := io.ReadAll(r.In.Body) // The server refuses what is cut short.
		body = regexp.MustCompile(`("max_(?:completion_)?tokens":)\d+`).ReplaceAll(body, []byte("${1}100"))
		r.Out.Body, r.Out.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	}})
	t.Cleanup(gateway.Close)

	// It has a price, so that the ledger shows its tokens.
	w.Settings = append(w.Settings, "SECREV_MODEL=openai/small", "OPENAI_BASE_URL="+gateway.URL+"/v1", "SECREV_MODEL_PRICES=small=1/1")
	w.repo("acme/api", standin.Files{"views.py": flawed})
	w.GitHub.Install("acme")
	got := w.sweep(3)
	gittest.Same(t, "the night", got.found(), "api=current !model-canary")
	canary := got.Reviews.Canary
	if canary.Matched >= canary.Floor || canary.Cost == 0 || got.Reviews.Reviewed != 1 {
		t.Errorf("want a paid-for canary below its floor, and one repository reviewed; got %+v", got.Reviews)
	}
	t.Log(w.alarm("COMPLACENCY ALARM: the model missed what was planted for it", "openai/small", strconv.Itoa(canary.Floor)))
}
