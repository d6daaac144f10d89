package app

import (
	"context"
	"errors"
	"fmt"

	"secrev/app/access"
	"secrev/app/env"
	"secrev/app/github"
)

// loadSignIn reads who may act, and the App's own credentials for signing people in.
func (s *Settings) loadSignIn(get env.Lookup, app github.Credentials) (err error) {
	if s.Admins, err = access.ParseAdmins(get("SECREV_ADMINS")); err != nil {
		return fmt.Errorf("SECREV_ADMINS: %w", err)
	}
	switch {
	case app.ClientID != "" && app.ClientSecret == "":
		return errors.New("GITHUB_CLIENT_SECRET: it is needed with GITHUB_CLIENT_ID; generate one on the App's settings page")
	case app.ClientID == "" && app.ClientSecret != "":
		return errors.New(`GITHUB_CLIENT_ID: it is needed with GITHUB_CLIENT_SECRET; copy "Client ID" from the App's settings page`)
	}
	s.clientID, s.clientSecret = app.ClientID, app.ClientSecret
	return nil
}

// OpenSignIn returns what checks tokens and sessions. A process that serves HTTP calls it, once.
func (a *App) OpenSignIn(ctx context.Context) (*access.Keeper, error) {
	a.keeper = access.NewKeeper(a.store, a.settings.Admins, a.Log)
	return a.keeper, a.signInWithGitHub(ctx, a.settings.clientID, a.settings.clientSecret)
}

func (a *App) signInWithGitHub(ctx context.Context, clientID, clientSecret string) error {
	if a.keeper == nil || clientID == "" {
		return nil
	}
	return a.keeper.UseGitHub(ctx, github.SignIn{
		ServerURL: a.settings.ServerURL, APIURL: a.settings.APIURL, ClientID: clientID, ClientSecret: clientSecret,
	})
}

// FirstToken is that of the Keeper from OpenSignIn.
func (a *App) FirstToken(ctx context.Context) (string, error) { return a.keeper.FirstToken(ctx) }

// SignOut ends every session of a GitHub user.
func (a *App) SignOut(ctx context.Context, user int64) error { return a.keeper.CloseAll(ctx, user) }
