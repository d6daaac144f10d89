// Package handlers is the App's HTTP. It verifies, records and enqueues; it never scans.
package handlers

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"

	"github.com/gorilla/mux"

	"secrev/app/store"
)

// A Service is what stands behind the routes.
type Service interface {
	// WebhookSecret is empty while there is no webhook; every delivery is then refused.
	WebhookSecret() string
	// Hint stores a delivery together with its job, and reports whether it is new.
	Hint(context.Context, store.Hint) (bool, error)
	Ready(context.Context) error
}

// NewRouter returns all the routes. setup is nil once there are credentials.
func NewRouter(service Service, setup *Setup, log *slog.Logger) http.Handler {
	router := mux.NewRouter()
	router.Handle("/webhook", newWebhook(service, log)).Methods(http.MethodPost)
	router.HandleFunc("/healthz", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, http.StatusOK, "ok")
	}).Methods(http.MethodGet, http.MethodHead)
	router.HandleFunc("/readyz", func(w http.ResponseWriter, r *http.Request) {
		if err := service.Ready(r.Context()); err != nil {
			log.Error("not ready", "error", err)
			reply(w, http.StatusServiceUnavailable, "the store does not answer")
			return
		}
		reply(w, http.StatusOK, "ok")
	}).Methods(http.MethodGet, http.MethodHead)
	if setup != nil {
		router.PathPrefix("/setup").Handler(setup)
	}
	return router
}

func reply(w http.ResponseWriter, status int, text string) {
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	fmt.Fprintln(w, text)
}
