package app

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"secrev/app/env"
	"secrev/app/github"
)

// credentialsFile holds what /setup was given. It is kept out of the store, so
// that a copy of the store opens nothing.
const credentialsFile = "github-app.json"

// loadGitHub chooses the App, if there is one, and else GH_TOKEN with SECREV_ORG.
func (s *Settings) loadGitHub(get env.Lookup) error {
	saved, err := savedCredentials(filepath.Join(s.DataDir, credentialsFile))
	if err != nil {
		return err
	}
	app, err := appCredentials(get, saved)
	if err != nil {
		return err
	}
	if err := s.loadSignIn(get, app); err != nil {
		return err
	}
	token := get("GH_TOKEN")
	s.Org, s.WebhookSecret, s.previousSecret = get("SECREV_ORG"), app.WebhookSecret, get("GITHUB_WEBHOOK_SECRET_PREVIOUS")
	s.secrets = append(s.secrets, token, app.WebhookSecret, s.previousSecret, saved.WebhookSecret, app.ClientSecret, saved.ClientSecret)
	switch {
	case s.previousSecret != "" && s.WebhookSecret == "":
		return errors.New("GITHUB_WEBHOOK_SECRET: it is needed with GITHUB_WEBHOOK_SECRET_PREVIOUS; set it to the new secret")
	case s.Org != "" && !github.ValidAccount(s.Org):
		return errors.New("SECREV_ORG: it is not an organisation's name; give the name alone, as in github.com/NAME")
	case app.AppID != 0 && app.WebhookSecret == "" && s.PublicURL != "":
		return errors.New("GITHUB_WEBHOOK_SECRET: it is needed with SECREV_PUBLIC_URL; set the same secret here and on the App's webhook, or unset SECREV_PUBLIC_URL to poll")
	case app.AppID != 0:
		if s.GitHub, err = github.NewApp(s.APIURL, app.AppID, []byte(app.PEM)); err != nil {
			return fmt.Errorf("GITHUB_PRIVATE_KEY_FILE: %w", err)
		}
	case token != "" && s.Org != "":
		if s.GitHub, err = github.NewToken(s.APIURL, token, s.Org); err != nil {
			return fmt.Errorf("GH_TOKEN: %w", err)
		}
	case token != "" && len(s.Targets) == 0:
		return errors.New("SECREV_ORG: it is needed with GH_TOKEN; set it to the organisation to scan, or unset GH_TOKEN to create an App")
	}
	return nil
}

// savedCredentials are empty if there is no such file.
func savedCredentials(savedFile string) (github.Credentials, error) {
	var c github.Credentials
	data, err := os.ReadFile(savedFile)
	if err == nil && json.Unmarshal(data, &c) != nil {
		return c, fmt.Errorf("%s is damaged; restore it, or remove it and set GITHUB_APP_ID, GITHUB_PRIVATE_KEY_FILE and GITHUB_WEBHOOK_SECRET", savedFile)
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return c, fmt.Errorf("SECREV_DATA_DIR: %w; set it to a folder that this user owns", err)
	}
	return c, nil
}

// appCredentials returns c with each setting in the place of its saved value.
func appCredentials(get env.Lookup, c github.Credentials) (_ github.Credentials, err error) {
	if value := get("GITHUB_APP_ID"); value != "" {
		if c.AppID, err = strconv.ParseInt(value, 10, 64); err != nil || c.AppID <= 0 {
			return c, errors.New(`GITHUB_APP_ID: it is not a number; copy "App ID" from the App's settings page`)
		}
	}
	if file := get("GITHUB_PRIVATE_KEY_FILE"); file != "" {
		key, err := os.ReadFile(env.Path(file))
		if problem, ok := errors.AsType[*fs.PathError](err); ok {
			// The value is left out, in case it is the key itself.
			return c, fmt.Errorf("GITHUB_PRIVATE_KEY_FILE: %w; set it to the path of the .pem file from the App's settings page", problem.Err)
		}
		c.PEM = cmp.Or(string(key), " ")
	}
	c.WebhookSecret = cmp.Or(get("GITHUB_WEBHOOK_SECRET"), c.WebhookSecret)
	c.ClientID, c.ClientSecret = cmp.Or(get("GITHUB_CLIENT_ID"), c.ClientID), cmp.Or(get("GITHUB_CLIENT_SECRET"), c.ClientSecret)
	switch {
	case c.AppID != 0 && c.PEM == "":
		return c, errors.New("GITHUB_PRIVATE_KEY_FILE: it is needed with GITHUB_APP_ID; generate a key on the App's settings page")
	case c.AppID == 0 && c.PEM != "":
		return c, errors.New(`GITHUB_APP_ID: it is needed with GITHUB_PRIVATE_KEY_FILE; copy "App ID" from the App's settings page`)
	}
	return c, nil
}

// saveCredentials gives the file its name only once it is whole and on disk:
// GitHub shows a key once.
func saveCredentials(dir string, c github.Credentials) error {
	file, err := os.CreateTemp(dir, credentialsFile+".*")
	if err != nil {
		return err
	}
	if err := errors.Join(json.NewEncoder(file).Encode(c), file.Sync(), file.Close()); err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	return os.Rename(file.Name(), filepath.Join(dir, credentialsFile))
}
