package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"

	gh "github.com/google/go-github/v62/github"
)

// Credentials are what GitHub hands out, once, for a new App. WebhookSecret is
// empty for an App without a webhook.
type Credentials struct {
	AppID         int64  `json:"app_id"`
	Slug          string `json:"slug"`
	PEM           string `json:"pem"`
	WebhookSecret string `json:"webhook_secret"`
	ClientID      string `json:"client_id"`
	ClientSecret  string `json:"client_secret"`
	HTMLURL       string `json:"html_url"`
}

var manifestCode = regexp.MustCompile(`^[\w-][\w.~-]*$`)

// Convert exchanges the code from the manifest flow for the new App's
// credentials. A code works once, and is itself a credential.
func Convert(ctx context.Context, apiURL, code string) (Credentials, error) {
	a, err := newAPI(apiURL)
	if err != nil {
		return Credentials{}, err
	}
	if !manifestCode.MatchString(code) {
		return Credentials{}, errors.New("the code from GitHub is missing or malformed; start again from the setup link")
	}
	var app gh.AppConfig
	_, err = a.do(ctx, request{method: http.MethodPost, path: "app-manifests/" + code + "/conversions", secret: code}, &app)
	switch {
	case failed(err, http.StatusNotFound, ""):
		return Credentials{}, errors.New("the code is used or over an hour old; start again from the setup link")
	case err != nil:
		return Credentials{}, fmt.Errorf("fetching the new App's credentials: %w", err)
	case app.GetID() == 0 || app.GetPEM() == "":
		return Credentials{}, errors.New("the answer from GitHub has no App id or private key; check GITHUB_API_URL")
	}
	return Credentials{
		AppID: app.GetID(), Slug: app.GetSlug(), PEM: app.GetPEM(), WebhookSecret: app.GetWebhookSecret(),
		ClientID: app.GetClientID(), ClientSecret: app.GetClientSecret(), HTMLURL: app.GetHTMLURL(),
	}, nil
}
