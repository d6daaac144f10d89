package e2e

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"secrev/decide"
	"secrev/internal/gittest"
	"secrev/internal/modeltest"
	"secrev/internal/standin"
	"secrev/internal/tooltest"
)

// A tab is one of a real Chromium, which resolves no name and so reaches only loopback.
type tab struct {
	w   *world
	ctx context.Context

	mu      sync.Mutex
	console []string
}

func (w *world) chromium(program string) *tab {
	// Its child processes can write here for a moment after it has ended, which would fail the removal of a t.TempDir.
	home, err := os.MkdirTemp("", "secrev-chromium-")
	w.Must(err)
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(program), chromedp.DisableGPU,
		chromedp.NoInheritEnv, chromedp.Env("HOME="+home, "PATH="+os.Getenv("PATH")), chromedp.StartTimeout(w.Patience), chromedp.WSURLReadTimeout(w.Patience),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	ctx, stop := context.WithTimeout(context.Background(), 3*w.Patience)
	ctx, end := chromedp.NewExecAllocator(ctx, options...)
	ctx, _ = chromedp.NewContext(ctx) // It ends with the allocator.
	w.t.Cleanup(func() {
		_ = chromedp.Cancel(ctx) // What does not close by itself is killed.
		end()
		stop()
		_ = os.RemoveAll(home)
	})
	b, messages := &tab{w: w, ctx: ctx}, chromedp.Console(ctx)
	go func() {
		for m, err := range messages {
			if err != nil {
				return
			}
			b.mu.Lock()
			b.console = append(b.console, m.Source+": "+m.Text)
			b.mu.Unlock()
		}
	}()
	return b
}

// load runs steps that end in a new page, and returns its text.
func (b *tab) load(steps ...chromedp.Action[chromedp.Void]) string {
	response, err := chromedp.RunResponse(b.ctx, steps...)
	b.w.Must(err)
	text := b.eval(`document.body.innerText`)
	if response.Status != http.StatusOK {
		b.w.t.Fatalf("%s gives %d:\n%s", response.URL, response.Status, text)
	}
	return text
}

func (b *tab) eval(expression string) string {
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[string](`String(`+expression+`)`))
	b.w.Must(err)
	return value
}

func click(selector string) chromedp.Action[chromedp.Void] {
	return chromedp.Click(chromedp.CSS(selector))
}

func write(selector, text string) chromedp.Action[chromedp.Void] {
	return chromedp.SetValue(chromedp.CSS(selector), text)
}

// refusals returns what the content security policy has refused. It ends with a refusal of its own, which shows that none is missed.
func (b *tab) refusals() (refused []string) {
	b.eval(`document.body.append(Object.assign(document.createElement("img"), {src: "data:,the-last"}))`)
	b.w.Wait("the policy to refuse an image", func() bool {
		b.mu.Lock()
		defer b.mu.Unlock()
		refused = nil
		for _, line := range b.console {
			if strings.Contains(line, "the-last") {
				return true
			} else if strings.HasPrefix(line, "security") || strings.Contains(line, "Content Security Policy") {
				refused = append(refused, line)
			}
		}
		return false
	})
	return refused
}

func TestFromAnAlarmToASuppressionInChromium(t *testing.T) {
	program, err := exec.LookPath("chromium")
	tooltest.Need(t, err)
	w := newWorld(t)
	// The public address must be known before secrevd has its port, so a proxy stands before it.
	var behind atomic.Pointer[url.URL]
	proxy := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(behind.Load()) }})
	t.Cleanup(proxy.Close)
	w.model(modeltest.HonestAuditors().Script)
	w.Settings = append(append(w.Settings, w.GitHub.SignInEnv()...), "SECREV_PUBLIC_URL="+proxy.URL, "SECREV_ADMINS=lead", "SECREV_REVIEW_DELAY=1h")
	w.GitHub.SetCallbacks(proxy.URL + "/signin/callback")
	repo, audited := w.repo("acme/api", standin.Files{"CODEOWNERS": "* @acme/platform\n"}), w.repo("acme/documents", modeltest.Audited())
	w.repo("acme/payroll", nil)
	w.Start()
	address, err := url.Parse(w.URL)
	w.Must(err)
	behind.Store(address)
	w.install()
	w.silence()

	const hostile = `"><img src=x onerror=alert(1)><script>alert(2)<\script>`
	leak := w.leak()
	w.push(repo, standin.Files{hostile + "\u202ehs.txt": "# <style>*{display:none}</style>\x1b[2J\n" + leak.line})
	w.alarm(leak.id)
	link := regexp.MustCompile(regexp.QuoteMeta(proxy.URL) + `/findings/\d+/[\w-]+`).FindString(string(w.Slack.Messages()[0].Raw))

	b := w.chromium(program)
	b.load(chromedp.Navigate(w.GitHub.NewPerson("lead", repo, audited).LoginURL()))
	w.lacks(b.load(chromedp.Navigate(link)), "acme")
	text := b.load(click("#github"))
	w.holds(text, "Blocking", hostile+`\u202ehs.txt:2`, `<style>*{display:none}</style>\x1b[2J`, "export GH_TOKEN=", "@acme/platform", "Alarmed by")
	w.lacks(b.eval(`document.documentElement.outerHTML`), leak.token[4:], "\u202e")
	gittest.Same(t, "elements that the repository made", b.eval(`document.querySelectorAll("main img, script, style").length`), 0)

	expiry := time.Now().AddDate(0, 1, 0).Format(time.DateOnly)
	text = b.load(write("#why", "A test value "+hostile), write("#expires", expiry), click("#suppress"))
	w.holds(text, "The suppression is recorded", "Suppressed by lead", "A test value "+hostile, "until the end of "+expiry)
	w.status("acme/api", decide.Pass, "suppressed "+leak.id)

	t.Log("in bulk, it is taken back")
	b.load(chromedp.Navigate(proxy.URL + "/findings?state=suppressed&select=all"))
	w.holds(b.load(click(`[formaction="/findings/lift"]`)), "is taken back", "No finding matches")
	w.status("acme/api", decide.Block)

	t.Log("an audit is started, and its question answered")
	page := fmt.Sprint("/repos/", audited.ID)
	b.load(chromedp.Navigate(proxy.URL + page))
	w.holds(b.load(write(`[name=scope]`, "Reading "+hostile), click(`form[action$=audits] button`)), "The audit is queued")
	w.Settle()
	w.holds(b.load(chromedp.Reload()), "auth/can.sh:4", "1 question to answer")
	text = b.load(write(`details[open] [name=why]`, "I ran it"), write(`details[open] [name=answer]`, "confirm"), click(`details[open] button`))
	w.holds(text, "Confirmed by lead", "Nothing waits for a decision")

	t.Log("every page fits a phone")
	w.Must(chromedp.Do(b.ctx, chromedp.EmulateViewport(375, 700)))
	for _, path := range []string{"/", "/repos", page, "/findings", strings.TrimPrefix(link, proxy.URL), "/audits", "/audits/1", "/records"} {
		w.lacks(b.load(chromedp.Navigate(proxy.URL+path)), "payroll")
		gittest.Same(t, "what overflows "+path, b.eval(`document.documentElement.scrollWidth - document.documentElement.clientWidth`), 0)
	}
	gittest.Same(t, "what the policy refused", b.refusals(), "[]")
}
