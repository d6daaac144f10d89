package handlers

import (
	"crypto/rand"
	"strings"

	"go.yaml.in/yaml/v3"

	"secrev"
	"secrev/handlers/signin"
)

// appManifest is app.yml, with the addresses that only a running App knows.
type appManifest struct {
	Name        string            `yaml:"name" json:"name"`
	Description string            `yaml:"description" json:"description"`
	Public      bool              `yaml:"public" json:"public"`
	Permissions map[string]string `yaml:"default_permissions" json:"default_permissions"`
	Events      []string          `yaml:"default_events" json:"default_events,omitempty"`

	URL         string   `yaml:"-" json:"url"`
	RedirectURL string   `yaml:"-" json:"redirect_url"`
	Callbacks   []string `yaml:"-" json:"callback_urls"`
	Hook        *appHook `yaml:"-" json:"hook_attributes,omitempty"`
}

type appHook struct {
	URL    string `json:"url"`
	Active bool   `json:"active"`
}

// newAppManifest gives an App without a webhook if publicURL is empty. It
// panics if the embedded app.yml is invalid.
func newAppManifest(baseURL, publicURL string) appManifest {
	var m appManifest
	decoder := yaml.NewDecoder(strings.NewReader(secrev.AppYML))
	decoder.KnownFields(true)
	if err := decoder.Decode(&m); err != nil {
		panic("app.yml: " + err.Error())
	}
	m.Name += "-" + strings.ToLower(rand.Text()[:6])
	m.URL, m.RedirectURL, m.Callbacks = baseURL, baseURL+setupCallbackPath, []string{baseURL + signin.CallbackPath}
	if publicURL == "" {
		m.Events = nil
	} else {
		m.URL, m.Hook = publicURL, &appHook{URL: publicURL + "/webhook", Active: true}
	}
	return m
}
