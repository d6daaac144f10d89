// Package handlers is the App's HTTP. It verifies, records and enqueues; it never scans.
package handlers

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"

	"github.com/gorilla/mux"

	"secrev/app/store"
	"secrev/handlers/signin"
)

// A Service is what stands behind the routes.
type Service interface {
	// WebhookSecrets gives the secret in force, and during a rotation the one
	// before it. Without the first, every delivery is refused.
	WebhookSecrets() (current, previous string)
	// Hint stores a delivery together with its job, and reports whether it is new.
	Hint(context.Context, store.Hint) (bool, error)
	// SignOut ends every session of a GitHub user.
	SignOut(ctx context.Context, user int64) error
	Ready(context.Context) error
}

// Routes are the parts of the App's HTTP.
type Routes struct {
	Service Service
	Measure Measure
	Log     *slog.Logger
	// Setup is nil once there are credentials.
	Setup *Setup
	// Guard stands before every path but /webhook, /healthz, /readyz and /setup.
	Guard *signin.Guard
	// Dashboard gets each request that passes the Guard, except for the metrics.
	Dashboard http.Handler
}

// NewRouter returns all the routes.
func NewRouter(routes Routes) http.Handler {
	router, metrics := mux.NewRouter(), newMetrics(routes.Measure, routes.Log)
	router.Handle("/webhook", metrics.count(newWebhook(routes.Service, metrics.previous, routes.Log))).Methods(http.MethodPost)
	router.HandleFunc("/healthz", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, http.StatusOK, "ok")
	}).Methods(http.MethodGet, http.MethodHead)
	router.HandleFunc("/readyz", func(w http.ResponseWriter, r *http.Request) {
		if err := routes.Service.Ready(r.Context()); err != nil {
			routes.Log.Error("not ready", "error", err)
			reply(w, http.StatusServiceUnavailable, "the store does not answer")
			return
		}
		reply(w, http.StatusOK, "ok")
	}).Methods(http.MethodGet, http.MethodHead)
	setup := http.NotFoundHandler()
	if routes.Setup != nil {
		setup = routes.Setup
	}
	router.PathPrefix(setupPath).Handler(setup)

	private := mux.NewRouter()
	private.Handle(signin.MetricsPath, metrics).Methods(http.MethodGet, http.MethodHead)
	private.NotFoundHandler = routes.Dashboard
	router.NotFoundHandler = routes.Guard.Wrap(private)
	return router
}

func reply(w http.ResponseWriter, status int, text string) {
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	fmt.Fprintln(w, text)
}
