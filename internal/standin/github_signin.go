package standin

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
)

const (
	personCookie      = "user_session"
	userTokenLifetime = 8 * time.Hour
)

// A Person has a GitHub account, and approves the App whenever a browser of theirs is asked.
type Person struct {
	ID int64

	g *GitHub
	// Guarded by g.mu.
	account *account
	reads   map[*Repo]bool
}

// A userCode is what a browser carries from GitHub to the App.
type userCode struct {
	person              *Person
	callback, challenge string
	expires             time.Time
}

// NewPerson makes an account that was granted these repositories.
func (g *GitHub) NewPerson(login string, reads ...*Repo) *Person {
	defer g.lock()()
	p := &Person{g: g, account: &account{id: g.nextID(), user: true}, reads: map[*Repo]bool{}}
	p.ID = p.account.id
	p.take(login)
	for _, r := range reads {
		p.reads[r] = true
	}
	g.people[fmt.Sprint(p.ID)] = p
	return p
}

// LoginURL signs the browser that gets it in to GitHub as this person.
func (p *Person) LoginURL() string { return fmt.Sprintf("%s/login?as=%d", p.g.URL, p.ID) }

// SetReads grants a repository, or takes it away.
func (p *Person) SetReads(r *Repo, reads bool) { defer p.g.lock()(); p.reads[r] = reads }

// Rename changes the login, and frees the old one.
func (p *Person) Rename(login string) {
	defer p.g.lock()()
	delete(p.g.accounts, strings.ToLower(p.account.login))
	p.take(login)
}

// Revoke takes the person's authorisation back from the App.
func (p *Person) Revoke() Delivery {
	defer p.g.lock()()
	maps.DeleteFunc(p.g.tokens, func(_ string, t *grant) bool { return t.person == p })
	return p.g.delivery("github_app_authorization", object{"action": "revoked", "sender": p.account.json(p.g)})
}

// take needs the lock held.
func (p *Person) take(login string) {
	if p.g.accounts[strings.ToLower(login)] != nil {
		p.g.fail("stand-in GitHub: the login %q is taken", login)
	}
	p.account.login, p.g.accounts[strings.ToLower(login)] = login, p.account
}

// SignInEnv gives the settings that let secrevd sign people in. Env leaves them out.
func (g *GitHub) SignInEnv() []string {
	app := g.App()
	return []string{"GITHUB_CLIENT_ID=" + app.ClientID, "GITHUB_CLIENT_SECRET=" + app.ClientSecret}
}

// SetCallbacks sets the addresses to which the App may have people sent back.
func (g *GitHub) SetCallbacks(urls ...string) { defer g.lock()(); g.app.Callbacks = urls }

// AgeSignIns makes every code and user token older.
func (g *GitHub) AgeSignIns(by time.Duration) {
	defer g.lock()()
	for _, code := range g.codes {
		code.expires = code.expires.Add(-by)
	}
	for _, t := range g.tokens {
		if t.kind == byUser {
			t.expires = t.expires.Add(-by)
		}
	}
}

func serveLogin(w http.ResponseWriter, r *http.Request) {
	http.SetCookie(w, &http.Cookie{Name: personCookie, Value: r.FormValue("as"), Path: "/login", HttpOnly: true, SameSite: http.SameSiteLaxMode})
	if next := r.FormValue("return_to"); next != "" {
		http.Redirect(w, r, next, http.StatusFound)
		return
	}
	fmt.Fprintln(w, "Signed in to GitHub")
}

// serveAuthorize insists on state and PKCE, which GitHub only advises. A browser
// that is not signed in to GitHub acts as a person who cancels.
func (g *GitHub) serveAuthorize(w http.ResponseWriter, r *http.Request) {
	defer g.lock()()
	query := r.URL.Query()
	callback, challenge := query.Get("redirect_uri"), query.Get("code_challenge")
	switch {
	case query.Get("client_id") != g.app.ClientID:
		http.NotFound(w, r)
		return
	case !slices.Contains(g.app.Callbacks, callback):
		http.Error(w, "The redirect_uri is not associated with this application.", http.StatusBadRequest)
		return
	case query.Get("state") == "" || len(challenge) != 43 || query.Get("code_challenge_method") != "S256":
		http.Error(w, "A state and an S256 code_challenge are needed.", http.StatusBadRequest)
		return
	}
	answer := url.Values{"state": {query.Get("state")}}
	if cookie, err := r.Cookie(personCookie); err == nil && g.people[cookie.Value] != nil {
		answer.Set("code", randomHex(10))
		g.codes[answer.Get("code")] = &userCode{g.people[cookie.Value], callback, challenge, time.Now().Add(10 * time.Minute)}
	} else {
		answer.Set("error", "access_denied")
	}
	http.Redirect(w, r, callback+"?"+answer.Encode(), http.StatusFound)
}

// serveUserToken answers 200 even to refuse, and with a form unless JSON is asked for.
func (g *GitHub) serveUserToken(w http.ResponseWriter, r *http.Request) {
	answer := g.exchange(r.FormValue)
	if r.Header.Get("Accept") == "application/json" {
		writeJSON(w, http.StatusOK, answer)
		return
	}
	form := url.Values{}
	for name, value := range answer {
		form.Set(name, fmt.Sprint(value))
	}
	w.Header().Set("Content-Type", "application/x-www-form-urlencoded; charset=utf-8")
	fmt.Fprint(w, form.Encode())
}

func (g *GitHub) exchange(field func(string) string) object {
	defer g.lock()()
	if field("client_id") != g.app.ClientID || field("client_secret") != g.app.ClientSecret {
		return object{"error": "incorrect_client_credentials"}
	}
	code, proof := g.codes[field("code")], sha256.Sum256([]byte(field("code_verifier")))
	delete(g.codes, field("code"))
	switch {
	case code == nil || !time.Now().Before(code.expires):
		return object{"error": "bad_verification_code"}
	case cmp.Or(field("redirect_uri"), code.callback) != code.callback:
		return object{"error": "redirect_uri_mismatch"}
	case base64.RawURLEncoding.EncodeToString(proof[:]) != code.challenge:
		return object{"error": "invalid_grant"}
	}
	token := "ghu_" + randomHex(18)
	g.tokens[token] = &grant{kind: byUser, user: code.person.account, person: code.person, expires: time.Now().Add(userTokenLifetime)}
	return object{
		"access_token": token, "expires_in": int(userTokenLifetime.Seconds()), "token_type": "bearer", "scope": "",
		"refresh_token": "ghr_" + randomHex(38), "refresh_token_expires_in": 15897600,
	}
}

// granted gives an installation's repositories that the caller was granted. Being public is no grant.
func (g *GitHub) granted(c *call, in *Installation) []*Repo {
	return g.reposWhere(func(r *Repo) bool { return in != nil && in.covers(r) && c.by.person.reads[r] })
}

func (g *GitHub) listUserInstallations(c *call) (int, any) {
	list := slices.DeleteFunc(slices.Clone(g.installations), func(in *Installation) bool { return len(g.granted(c, in)) == 0 })
	return http.StatusOK, object{"total_count": len(list), "installations": each(page(g, c, list), (*Installation).json)}
}

func (g *GitHub) listUserRepos(c *call) (int, any) {
	in := g.installationByID(c.PathValue("id"))
	repos := g.granted(c, in)
	switch {
	case len(repos) == 0:
		return notFound()
	case !in.suspended.IsZero():
		return refuse(http.StatusForbidden, suspendedMessage)
	}
	return http.StatusOK, object{"total_count": len(repos), "repository_selection": in.selection(), "repositories": each(page(g, c, repos), (*Repo).json)}
}
