// Package signin decides who may see the dashboard, the API and the metrics.
//
// A Guard stands in front of them. Behind it, From says who is asking.
package signin

import (
	"context"
	"net/http"
	"slices"
)

// Paths that pages behind the Guard rely on.
const (
	// SignOutPath ends the session. It takes a POST, with no fields.
	SignOutPath = "/signout"
	// StaticPrefix is where a GET passes unsigned, with the zero Viewer.
	StaticPrefix = "/static/"
	// APIPrefix is where a refusal is JSON, as {"error": "…"}, and never a redirect.
	APIPrefix = "/api/"
)

// A Viewer is whoever sent a request. The zero Viewer reads nothing and may not act.
type Viewer struct {
	// Name is a GitHub login, or "token:ROLE". It is what an event records.
	Name string
	// Admin says that they may act, on what they can read. The Guard lets
	// nobody else send anything but GET and HEAD.
	Admin bool
	// All says that they read every repository, whatever the fields below say.
	// Only a token does: GitHub lists no removed repository for anyone.
	All bool
	// Targets says that they read the repositories of TARGETS, whose ids are
	// below 0. GitHub does not know those, so they are for admins.
	Targets bool
	// Repos are the ids of the repositories that GitHub lets them read, in rising order.
	Repos []int64
}

// Reads reports whether they may see a repository, and anything found in it.
func (v Viewer) Reads(repo int64) bool {
	_, listed := slices.BinarySearch(v.Repos, repo)
	return v.All || listed || v.Targets && repo < 0
}

// MayAct reports whether they may change something in a repository.
func (v Viewer) MayAct(repo int64) bool { return v.Admin && v.Reads(repo) }

type viewerKey struct{}

// From returns the Viewer of a request that passed a Guard, and else the zero Viewer.
func From(r *http.Request) Viewer {
	v, _ := r.Context().Value(viewerKey{}).(Viewer)
	return v
}

// With returns r as if a Guard had let v through.
func With(r *http.Request, v Viewer) *http.Request {
	return r.WithContext(context.WithValue(r.Context(), viewerKey{}, v))
}
