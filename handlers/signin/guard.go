package signin

import (
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"net/url"
	"path"
	"strings"

	"secrev/app/access"
)

// headers go on every answer. Under no-referrer, a browser would send its forms with no Origin.
var headers = map[string]string{
	"Content-Security-Policy":      "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
	"Cache-Control":                "no-store",
	"Referrer-Policy":              "same-origin",
	"X-Content-Type-Options":       "nosniff",
	"X-Frame-Options":              "DENY",
	"Cross-Origin-Opener-Policy":   "same-origin",
	"Cross-Origin-Resource-Policy": "same-origin",
}

// A Guard lets through only those who are signed in, and serves the pages on which they do that.
type Guard struct {
	keeper  *access.Keeper
	log     *slog.Logger
	baseURL string
	secure  bool
	csrf    *http.CrossOriginProtection
}

// NewGuard returns a Guard for a server that browsers reach at baseURL.
func NewGuard(keeper *access.Keeper, baseURL string, log *slog.Logger) (*Guard, error) {
	base, err := url.Parse(baseURL)
	if err != nil {
		return nil, err
	}
	g := &Guard{keeper: keeper, log: log, baseURL: baseURL, secure: base.Scheme == "https", csrf: http.NewCrossOriginProtection()}
	// A proxy may change Host, which is what Origin is otherwise compared with.
	return g, g.csrf.AddTrustedOrigin(base.Scheme + "://" + base.Host)
}

// Wrap guards next.
func (g *Guard) Wrap(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range headers {
			w.Header().Set(name, value)
		}
		switch at, posts := r.URL.Path, r.Method == http.MethodPost; {
		case g.csrf.Check(r) != nil:
			g.refuse(w, r, http.StatusForbidden, "This request came from another site, and was not carried out.")
		case reads(r) && isStatic(r.URL):
			next.ServeHTTP(w, With(r, Viewer{}))
		case reads(r) && at == signInPath:
			g.showForm(w, r)
		case reads(r) && at == gitHubPath:
			g.sendToGitHub(w, r)
		case reads(r) && at == CallbackPath:
			g.takeCode(w, r)
		case posts && at == signInPath:
			g.takeToken(w, r)
		case posts && at == SignOutPath:
			g.signOut(w, r)
		default:
			g.admit(w, r, next)
		}
	})
}

func reads(r *http.Request) bool { return r.Method == http.MethodGet || r.Method == http.MethodHead }

// isStatic takes only a plain path: to a router, /static%2Fx does not lie under the prefix.
func isStatic(u *url.URL) bool {
	return strings.HasPrefix(u.Path, StaticPrefix) && u.Path == path.Clean(u.Path) && u.RawPath == ""
}

// fromProgram reports whether a page, or a redirect to one, would be of no use to the sender.
func fromProgram(r *http.Request) bool {
	_, hasToken := bearer(r)
	return hasToken || r.URL.Path == MetricsPath || strings.HasPrefix(r.URL.Path+"/", APIPrefix)
}

// bearer leaves other schemes alone: they may be meant for a proxy.
func bearer(r *http.Request) (string, bool) {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	return strings.TrimSpace(token), strings.EqualFold(scheme, "Bearer")
}

func (g *Guard) identify(r *http.Request) (Viewer, error) {
	if token, given := bearer(r); given {
		return g.keeper.ByToken(r.Context(), token)
	}
	if cookie := g.cookie(r, sessionCookie); cookie != "" {
		return g.keeper.BySession(r.Context(), cookie)
	}
	return Viewer{}, access.ErrUnknown
}

func (g *Guard) admit(w http.ResponseWriter, r *http.Request, next http.Handler) {
	v, err := g.identify(r)
	switch unknown, metrics := errors.Is(err, access.ErrUnknown), r.URL.Path == MetricsPath; {
	case unknown && fromProgram(r):
		w.Header().Set("WWW-Authenticate", `Bearer realm="secrev"`)
		g.refuse(w, r, http.StatusUnauthorized, "Send a valid token in the header Authorization: Bearer TOKEN. secrevd token makes one.")
	case unknown && reads(r):
		http.Redirect(w, r, signInPath+"?next="+url.QueryEscape(returnPath(r)), http.StatusSeeOther)
	case unknown:
		g.refuse(w, r, http.StatusUnauthorized, "You are not signed in, so nothing was changed.")
	case err != nil:
		g.fail(w, r, err)
	case metrics && !v.Metrics:
		g.refuse(w, r, http.StatusForbidden, "The metrics count every repository, so they need a token. secrevd token metrics makes one.")
	case !metrics && !v.All && len(v.Repos) == 0:
		g.refuse(w, r, http.StatusForbidden, "This token opens only the metrics.")
	case !reads(r) && !v.Admin:
		g.refuse(w, r, http.StatusForbidden, "Only those named in SECREV_ADMINS, and the admin token, may change anything.")
	default:
		next.ServeHTTP(w, With(r, v))
	}
}

// fail tells of an error of the keeper's.
func (g *Guard) fail(w http.ResponseWriter, r *http.Request, err error) {
	if errors.Is(err, access.ErrGitHub) {
		g.refuse(w, r, http.StatusServiceUnavailable, err.Error()+".")
		return
	}
	if r.Context().Err() == nil {
		g.log.Error("cannot check a sign-in", "error", err)
	}
	g.refuse(w, r, http.StatusServiceUnavailable, "The store does not answer. Try again in a moment.")
}

func (g *Guard) refuse(w http.ResponseWriter, r *http.Request, status int, problem string) {
	if !fromProgram(r) {
		g.render(w, status, page{Problem: problem, Next: returnPath(r)})
		return
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(map[string]string{"error": problem}) // fails only if the sender has gone
}
