package standin

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

const suspendedMessage = "This installation has been suspended"

// A call is an API request that has passed authentication and the rate limits.
type call struct {
	*http.Request
	by     *grant
	body   []byte
	header http.Header // of the answer
}

// An endpoint runs with the lock held, and gives a status and a JSON body.
type endpoint func(*call) (int, any)

func (g *GitHub) apiRoutes() http.Handler {
	mux := http.NewServeMux()
	route := func(pattern string, e endpoint, kinds ...string) { mux.Handle(pattern, g.serveAPI(e, kinds)) }
	route("GET /app/installations", g.listInstallations, byJWT)
	route("POST /app/installations/{id}/access_tokens", g.mint, byJWT)
	route("GET /app/hook/deliveries", g.listAttempts, byJWT)
	route("GET /app/hook/deliveries/{delivery}", g.showAttempt, byJWT)
	route("GET /installation/repositories", g.listInstalled, byInstallation)
	route("GET /user", func(c *call) (int, any) { return http.StatusOK, c.by.user.json(g) }, byPersonal, byUser)
	route("GET /user/installations", g.listUserInstallations, byUser)
	route("GET /user/installations/{id}/repositories", g.listUserRepos, byUser)
	route("GET /user/repos", g.listOwn, byPersonal)
	route("GET /users/{login}/repos", g.listPublic)
	route("GET /orgs/{login}/repos", g.listOrg)
	route("GET /repositories/{id}", func(c *call) (int, any) {
		id, _ := strconv.ParseInt(c.PathValue("id"), 10, 64)
		return showRepo(c, g.repoByID(id))
	})
	route("GET /repos/{owner}/{name}", func(c *call) (int, any) { return showRepo(c, g.repoAt(c.Request)) })
	route("POST /app-manifests/{code}/conversions", g.convert)
	route("/", func(c *call) (int, any) {
		if c.Method == http.MethodGet || c.Method == http.MethodHead {
			return notFound()
		}
		g.violate(c.Request, "an attempt to write")
		return refuse(http.StatusForbidden, "Resource not accessible by integration")
	})
	return mux
}

// serveAPI admits only credentials of the given kinds; with none given, anyone.
func (g *GitHub) serveAPI(e endpoint, kinds []string) http.HandlerFunc {
	answer := func(c *call) (status int, body any) {
		defer g.lock()()
		var err error
		c.by, err = g.authenticate(c.Request)
		entry := g.record(c.Request, c.by, false)
		defer func() { entry.Status = status }()
		switch {
		case g.apiDown:
			return refuse(http.StatusServiceUnavailable, "No server is currently available to service your request.")
		case c.UserAgent() == "":
			return refuse(http.StatusForbidden, "Request forbidden by administrative rules. Please make sure your request has a User-Agent header.")
		case !slices.Contains([]string{"", "2022-11-28", "2026-03-10"}, c.Header.Get("X-GitHub-Api-Version")):
			return refuse(http.StatusBadRequest, "The version in X-GitHub-Api-Version is not supported.")
		case err != nil:
			return refuse(http.StatusUnauthorized, strings.ToUpper(err.Error()[:1])+err.Error()[1:])
		case kinds != nil && (c.by == nil || !slices.Contains(kinds, c.by.kind)):
			return refuse(http.StatusUnauthorized, "Requires authentication of kind "+strings.Join(kinds, " or "))
		case c.by.suspended():
			return refuse(http.StatusForbidden, suspendedMessage)
		}
		if status, body := g.limit(c); status != 0 {
			return status, body
		}
		return e(c)
	}
	return func(w http.ResponseWriter, r *http.Request) {
		in, _ := io.ReadAll(io.LimitReader(r.Body, 1<<20))
		status, body := answer(&call{Request: r, body: in, header: w.Header()})
		writeJSON(w, status, body)
	}
}

func refuse(status int, message string) (int, any) {
	return status, object{"message": message, "documentation_url": "https://docs.github.com/rest", "status": strconv.Itoa(status)}
}

func notFound() (int, any) { return refuse(http.StatusNotFound, "Not Found") }

func (g *GitHub) listInstallations(c *call) (int, any) {
	return http.StatusOK, each(page(g, c, g.installations), (*Installation).json)
}

func (g *GitHub) listInstalled(c *call) (int, any) {
	repos := g.reposWhere(c.by.sees)
	total := len(repos)
	if c.by.repos == nil {
		repos = repos[:max(total-g.cut, 0)]
	}
	return http.StatusOK, object{
		"total_count": total, "repository_selection": c.by.installation.selection(),
		"repositories": each(page(g, c, repos), (*Repo).json),
	}
}

func (g *GitHub) listOwn(c *call) (int, any) {
	ownOnly := c.URL.Query().Get("affiliation") == "owner"
	return g.listRepos(c, func(r *Repo) bool { return c.by.sees(r) && (!ownOnly || r.owner == c.by.user) })
}

func (g *GitHub) listPublic(c *call) (int, any) {
	owner := g.accounts[strings.ToLower(c.PathValue("login"))]
	if owner == nil {
		return notFound()
	}
	return g.listRepos(c, func(r *Repo) bool { return r.owner == owner && r.public })
}

func (g *GitHub) listOrg(c *call) (int, any) {
	org := g.accounts[strings.ToLower(c.PathValue("login"))]
	if org == nil || org.user {
		return notFound()
	}
	return g.listRepos(c, func(r *Repo) bool { return r.owner == org && (r.public || c.by.sees(r)) })
}

func (g *GitHub) listRepos(c *call, keep func(*Repo) bool) (int, any) {
	return http.StatusOK, each(page(g, c, g.reposWhere(keep)), (*Repo).json)
}

func showRepo(c *call, r *Repo) (int, any) {
	if r == nil || (!r.public && !c.by.sees(r)) {
		return notFound()
	}
	o := r.json()
	if r.parent != nil {
		o["parent"] = r.parent.json()
	}
	return http.StatusOK, o
}

// page gives the part of all that the call asks for, and sets the Link header.
func page[T any](g *GitHub, c *call, all []T) []T {
	query := c.URL.Query()
	size, _ := strconv.Atoi(query.Get("per_page"))
	if size < 1 {
		size = 30
	}
	size = min(size, g.maxPage)
	number, _ := strconv.Atoi(query.Get("page"))
	last := max((len(all)+size-1)/size, 1)
	number = min(max(number, 1), last+1)

	var links []string
	link := func(rel string, to int) {
		query.Set("page", strconv.Itoa(to))
		links = append(links, fmt.Sprintf("<%s%s?%s>; rel=%q", g.APIURL, c.URL.Path, query.Encode(), rel))
	}
	if number > 1 {
		link("prev", number-1)
	}
	if number < last {
		link("next", number+1)
		link("last", last)
	}
	if number > 1 {
		link("first", 1)
	}
	if links != nil {
		c.header.Set("Link", strings.Join(links, ", "))
	}
	return all[min((number-1)*size, len(all)):min(number*size, len(all))]
}

// each maps items to JSON objects; no items give [], not null.
func each[T any](items []T, f func(T) object) []object {
	out := make([]object, len(items))
	for i, item := range items {
		out[i] = f(item)
	}
	return out
}
