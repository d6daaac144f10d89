package signin

import (
	"crypto/rand"
	"crypto/subtle"
	_ "embed" // for go:embed
	"errors"
	"html/template"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"golang.org/x/oauth2"

	"secrev/app/access"
)

const (
	// flowLifetime leaves time for GitHub's own sign-in and second factor.
	flowLifetime = 15 * time.Minute
	// maxNext keeps the flow's cookie within a browser's 4 KiB, even if each byte is escaped.
	maxNext = 1200
	maxForm = 8 << 10
)

//go:embed signin.html
var pageHTML string

var pageTemplate = template.Must(template.New("signin").Parse(pageHTML))

// A page is the template's data. Next is where a sign-in leads.
type page struct {
	Problem, Next string
	// GitHub is the link that signs in with it, if one can.
	GitHub string
}

func (g *Guard) render(w http.ResponseWriter, status int, p page) {
	if g.keeper.GitHub() != nil {
		// The flow's cookie must be set on the host to which GitHub sends people back.
		p.GitHub = g.baseURL + gitHubPath + "?next=" + url.QueryEscape(p.Next)
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_ = pageTemplate.Execute(w, p) // fails only if the browser has gone
}

// localPath returns next if it is a page of this site, and else "/". Browsers
// read a backslash as a slash and skip tabs, so "/\host" is another site.
func localPath(next string) string {
	u, err := url.Parse(next)
	if err != nil || len(next) > maxNext || !strings.HasPrefix(next, "/") || strings.HasPrefix(next, "//") {
		return "/"
	}
	if strings.HasPrefix(u.Path, "//") || strings.Contains(u.Path, `\`) || strings.HasPrefix(path.Clean(u.Path)+"/", signInPath+"/") {
		return "/"
	}
	// Written out again, it has nothing unescaped before the query.
	return u.String()
}

// returnPath is where to come back to after signing in. A form is never sent again.
func returnPath(r *http.Request) string {
	if !reads(r) {
		return "/"
	}
	return localPath(r.URL.RequestURI())
}

func (g *Guard) showForm(w http.ResponseWriter, r *http.Request) {
	next := localPath(r.URL.Query().Get("next"))
	if _, err := g.identify(r); err == nil {
		http.Redirect(w, r, next, http.StatusSeeOther)
		return
	}
	g.render(w, http.StatusOK, page{Next: next})
}

// takeToken reads only the body, so that a token never works in an address.
func (g *Guard) takeToken(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, maxForm)
	next := localPath(r.PostFormValue("next"))
	cookie, err := g.keeper.OpenWithToken(r.Context(), strings.TrimSpace(r.PostFormValue("token")))
	switch {
	case errors.Is(err, access.ErrUnknown):
		g.log.Warn("sign-in refused: the token is wrong", "from", r.RemoteAddr)
		g.render(w, http.StatusUnauthorized, page{Next: next, Problem: "That token is wrong or revoked, or opens only the metrics."})
	case err != nil:
		g.fail(w, r, err)
	default:
		g.enter(w, r, cookie, next)
	}
}

func (g *Guard) sendToGitHub(w http.ResponseWriter, r *http.Request) {
	next, github := localPath(r.URL.Query().Get("next")), g.keeper.GitHub()
	if github == nil {
		g.render(w, http.StatusNotFound, page{Next: next, Problem: "Signing in with GitHub needs GITHUB_CLIENT_ID and GITHUB_CLIENT_SECRET."})
		return
	}
	state, verifier := rand.Text(), oauth2.GenerateVerifier()
	g.setCookie(w, flowCookie, url.Values{"state": {state}, "verifier": {verifier}, "next": {next}}.Encode(), flowLifetime)
	http.Redirect(w, r, github.URL(g.baseURL+CallbackPath, state, verifier), http.StatusSeeOther)
}

func (g *Guard) takeCode(w http.ResponseWriter, r *http.Request) {
	flow, _ := url.ParseQuery(g.cookie(r, flowCookie)) // What it cannot read is missing, and refused below.
	answer, state, next := r.URL.Query(), flow.Get("state"), localPath(flow.Get("next"))
	if state == "" || subtle.ConstantTimeCompare([]byte(state), []byte(answer.Get("state"))) != 1 || g.keeper.GitHub() == nil {
		g.render(w, http.StatusForbidden, page{Next: next, Problem: "This answer from GitHub is too old, or was not asked for by this browser. Sign in again."})
		return
	}
	g.dropCookie(w, flowCookie)
	if answer.Get("code") == "" {
		g.render(w, http.StatusForbidden, page{Next: next, Problem: "The sign-in was cancelled or refused on GitHub."})
		return
	}
	switch cookie, err := g.keeper.OpenWithGitHub(r.Context(), g.baseURL+CallbackPath, answer.Get("code"), flow.Get("verifier")); {
	case errors.Is(err, access.ErrNoRepos):
		g.render(w, http.StatusForbidden, page{Next: next, Problem: "Your GitHub account can read none of the repositories that are watched here. " +
			"If the organisation uses single sign-on, open it on GitHub first."})
	case errors.Is(err, access.ErrGitHub):
		g.log.Warn("sign-in failed", "error", err)
		g.render(w, http.StatusBadGateway, page{Next: next, Problem: err.Error() + "."})
	case err != nil:
		g.fail(w, r, err)
	default:
		g.enter(w, r, cookie, next)
	}
}

func (g *Guard) enter(w http.ResponseWriter, r *http.Request, cookie, next string) {
	g.setCookie(w, sessionCookie, cookie, access.Lifetime)
	http.Redirect(w, r, next, http.StatusSeeOther)
}

func (g *Guard) signOut(w http.ResponseWriter, r *http.Request) {
	if cookie := g.cookie(r, sessionCookie); cookie != "" {
		if err := g.keeper.Close(r.Context(), cookie); err != nil {
			g.fail(w, r, err)
			return
		}
	}
	g.dropCookie(w, sessionCookie)
	http.Redirect(w, r, signInPath, http.StatusSeeOther)
}
