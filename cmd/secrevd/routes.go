package main

import (
	"context"
	"fmt"
	"net/http"
	"os"

	"secrev/app"
	"secrev/cmd/internal/cli"
	"secrev/handlers"
	"secrev/handlers/dashboard"
	"secrev/handlers/signin"
)

// newRoutes returns the App's HTTP, for browsers that reach it at baseURL.
func newRoutes(ctx context.Context, service *app.App, setup *handlers.Setup, baseURL string) (http.Handler, error) {
	keeper, err := service.OpenSignIn(ctx)
	if err != nil {
		return nil, err
	}
	guard, err := signin.NewGuard(keeper, baseURL, service.Log)
	if err != nil {
		return nil, fmt.Errorf("SECREV_PUBLIC_URL: %w", err)
	}
	board := service.Board()
	return handlers.NewRouter(handlers.Routes{
		Service: service, Log: service.Log, Setup: setup, Guard: guard, Measure: board.Measure,
		Dashboard: dashboard.New(board, service.Log, cli.Version),
	}), nil
}

// announceDashboard says where it is, and at a first start without GitHub sign-in prints its token.
func announceDashboard(ctx context.Context, service *app.App, baseURL string) error {
	token, err := service.FirstToken(ctx)
	if token == "" {
		service.Log.Info("dashboard", "address", baseURL+"/")
		return err
	}
	fmt.Fprintf(os.Stderr, "\nThe dashboard is at %s/. Sign in with this token, which is shown only once:\n\n    %s\n\n"+
		"secrevd token replaces it.\n\n", baseURL, token)
	return nil
}
