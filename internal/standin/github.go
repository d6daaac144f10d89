package standin

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"
)

// GitHub is a stand-in GitHub with one App registered.
type GitHub struct {
	// URL serves git and the manifest flow's pages. APIURL is on another port.
	URL, APIURL string

	dir      string
	fail     func(format string, args ...any)
	web, api *httptest.Server
	closing  chan struct{}
	stop     sync.Once

	mu            sync.Mutex
	lastID        int64
	app           App
	accounts      map[string]*account
	repos         []*Repo
	byName        map[string]*Repo // lower case; former names too
	installations []*Installation
	tokens        map[string]*grant
	manifests     map[string]pendingApp
	people        map[string]*Person // by id
	codes         map[string]*userCode
	hook          string
	attempts      []attempt

	tokenLifetime    time.Duration
	maxPage, cut     int
	apiDown, gitDown bool
	limiter          limiter

	requests   []*Request
	violations []string
}

// An App is the registered GitHub App. The manifest flow replaces it.
type App struct {
	ID                       int64
	Slug, PEM, WebhookSecret string
	ClientID, ClientSecret   string
	// Callbacks are where people may be sent back after signing in.
	Callbacks []string
	// Owner is the organisation on whose page the manifest was posted, if any.
	Owner string
	// HookURL is the manifest's active webhook. Deliver never uses it.
	HookURL     string
	Public      bool
	Permissions map[string]string
	Events      []string

	key *rsa.PrivateKey
}

// A Request is an entry in the request log.
type Request struct {
	Method, Path string
	// Status is 0 until the answer starts.
	Status int
	// Git is set for git over HTTP, and Fetch if it asks for objects.
	Git, Fetch bool
	// Auth is the kind of valid credential: "jwt", "installation", "personal", "user" or "".
	Auth string
	// The scope of an installation token. Nil RepositoryIDs means not narrowed.
	Installation  int64
	RepositoryIDs []int64
	Permissions   map[string]string
}

type account struct {
	id    int64
	login string
	user  bool
}

// firstKey is shared by the stand-ins of a process, as RSA keys are slow to make.
var firstKey = sync.OnceValue(newKey)

func newKey() *rsa.PrivateKey {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		panic(err)
	}
	return key
}

// NewGitHub starts a stand-in that keeps its repositories under dir. When a
// test-side call cannot be carried out, it calls fail, which must not return:
// pass t.Fatalf, or nil to panic.
func NewGitHub(dir string, fail func(format string, args ...any)) *GitHub {
	if fail == nil {
		fail = func(format string, args ...any) { panic(fmt.Sprintf(format, args...)) }
	}
	g := &GitHub{
		fail: fail, closing: make(chan struct{}), lastID: 1000,
		accounts: map[string]*account{}, byName: map[string]*Repo{},
		tokens: map[string]*grant{}, manifests: map[string]pendingApp{},
		people: map[string]*Person{}, codes: map[string]*userCode{},
		tokenLifetime: time.Hour, maxPage: 100,
		limiter: limiter{allowance: 5000, window: time.Hour, callers: map[string]*caller{}},
	}
	var err error
	g.dir, err = filepath.Abs(dir)
	g.must(err)
	g.must(os.MkdirAll(filepath.Join(g.dir, "home"), 0o700))
	g.register(App{
		Slug: "secrev", WebhookSecret: randomHex(20), Events: []string{"push", "repository"},
		Permissions: map[string]string{"contents": "read", "metadata": "read"}, key: firstKey(),
	})
	g.web, g.api = httptest.NewUnstartedServer(g.webRoutes()), httptest.NewUnstartedServer(g.apiRoutes())
	g.URL, g.APIURL = "http://"+g.web.Listener.Addr().String(), "http://"+g.api.Listener.Addr().String()
	g.web.Start()
	g.api.Start()
	return g
}

// Close stops the servers and ends held fetches. It leaves the files.
func (g *GitHub) Close() {
	g.stop.Do(func() {
		close(g.closing)
		for _, server := range []*httptest.Server{g.web, g.api} {
			server.CloseClientConnections()
			server.Close()
		}
	})
}

// App gives the registered App.
func (g *GitHub) App() App {
	defer g.lock()()
	app := g.app
	app.Permissions, app.Events = maps.Clone(app.Permissions), slices.Clone(app.Events)
	return app
}

// Env writes the App's key into dir, and gives secrevd's settings as NAME=value.
func (g *GitHub) Env(dir string) []string {
	app, keyFile := g.App(), filepath.Join(dir, "github-app.pem")
	g.must(os.MkdirAll(dir, 0o700))
	g.must(os.WriteFile(keyFile, []byte(app.PEM), 0o600))
	return append(g.URLEnv(),
		fmt.Sprint("GITHUB_APP_ID=", app.ID), "GITHUB_PRIVATE_KEY_FILE="+keyFile, "GITHUB_WEBHOOK_SECRET="+app.WebhookSecret)
}

// URLEnv gives only the addresses, for a secrevd with no App.
func (g *GitHub) URLEnv() []string {
	return []string{"GITHUB_API_URL=" + g.APIURL, "GITHUB_SERVER_URL=" + g.URL}
}

// SetTokenLifetime sets how long new installation tokens live (at first, an hour).
func (g *GitHub) SetTokenLifetime(d time.Duration) { defer g.lock()(); g.tokenLifetime = d }

// SetMaxPage lowers the largest page from 100.
func (g *GitHub) SetMaxPage(n int) { defer g.lock()(); g.maxPage = min(max(n, 1), 100) }

// CutListing leaves the last n repositories out of an installation's list, but not out of its total_count.
func (g *GitHub) CutListing(n int) { defer g.lock()(); g.cut = n }

// SetAPIDown makes the API answer 503, or stop doing so.
func (g *GitHub) SetAPIDown(down bool) { defer g.lock()(); g.apiDown = down }

// SetGitDown makes git over HTTP answer 503, or stop doing so.
func (g *GitHub) SetGitDown(down bool) { defer g.lock()(); g.gitDown = down }

// Requests gives every API and git request so far, oldest first.
func (g *GitHub) Requests() []Request {
	defer g.lock()()
	log := make([]Request, len(g.requests))
	for i, r := range g.requests {
		log[i] = *r
	}
	return log
}

// Violations lists attempts to write, requests made while told to wait, and
// git requests whose installation token is not read-only and narrowed: for a
// fetch, to one repository.
func (g *GitHub) Violations() []string { defer g.lock()(); return slices.Clone(g.violations) }

// lock is for `defer g.lock()()`.
func (g *GitHub) lock() (unlock func()) {
	g.mu.Lock()
	return g.mu.Unlock
}

func (g *GitHub) must(err error) {
	if err != nil {
		g.fail("stand-in GitHub: %v", err)
	}
}

// The methods below need the lock held.

func (g *GitHub) nextID() int64 {
	g.lastID++
	return g.lastID
}

func (g *GitHub) register(app App) {
	app.ID, app.ClientID, app.ClientSecret = g.nextID(), "Iv23"+randomHex(8), randomHex(20)
	app.PEM = string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(app.key)}))
	g.app, g.installations = app, nil
}

func (g *GitHub) violate(r *http.Request, what string) {
	g.violations = append(g.violations, fmt.Sprintf("%s %s: %s", r.Method, r.URL.Path, what))
}

// record adds r to the request log, and returns the entry.
func (g *GitHub) record(r *http.Request, by *grant, git bool) *Request {
	entry := &Request{Method: r.Method, Path: r.URL.Path, Git: git}
	if by != nil {
		entry.Auth, entry.RepositoryIDs, entry.Permissions = by.kind, slices.Clone(by.repos), maps.Clone(by.permissions)
		if by.installation != nil {
			entry.Installation = by.installation.ID
		}
	}
	g.requests = append(g.requests, entry)
	return entry
}
