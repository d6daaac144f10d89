// Package signin decides who may see the dashboard, the API and the metrics.
//
// A Guard stands in front of them. Behind it, From says who is asking.
package signin

import (
	"context"
	"net/http"

	"secrev/app/access"
)

// Paths that pages behind the Guard rely on.
const (
	// SignOutPath ends the session. It takes a POST, with no fields.
	SignOutPath = "/signout"
	// StaticPrefix is where a GET passes unsigned, with the zero Viewer.
	StaticPrefix = "/static/"
	// APIPrefix is where a refusal is JSON, as {"error": "…"}, and never a redirect.
	APIPrefix = "/api/"
	// MetricsPath takes only a Viewer with Metrics.
	MetricsPath = "/metrics"
	// CallbackPath is where GitHub sends people back. The App must list it.
	CallbackPath = signInPath + "/callback"

	signInPath = "/signin"
	gitHubPath = signInPath + "/github"
)

// A Viewer is whoever sent a request. The Guard lets only an Admin send anything but GET and HEAD.
type Viewer = access.Viewer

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
