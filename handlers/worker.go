package handlers

import "net/http"

// ForWorker narrows the routes to those that tell of a process's health.
func ForWorker(routes http.Handler) http.Handler {
	narrow := http.NewServeMux()
	for _, path := range []string{"/healthz", "/readyz", "/metrics"} {
		narrow.Handle(path, routes)
	}
	return narrow
}
