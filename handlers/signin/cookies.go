package signin

import (
	"net/http"
	"time"
)

const (
	sessionCookie = "secrev-session"
	// flowCookie ties GitHub's answer to the browser that asked for it.
	flowCookie = "secrev-signin"
)

// cookieName has, under https, the prefix that keeps a sibling domain from setting the cookie.
func (g *Guard) cookieName(name string) string {
	if g.secure {
		return "__Host-" + name
	}
	return name
}

func (g *Guard) cookie(r *http.Request, name string) string {
	c, err := r.Cookie(g.cookieName(name))
	if err != nil {
		return ""
	}
	return c.Value
}

// setCookie uses Lax, since Strict would sign out whoever follows a link from Slack.
func (g *Guard) setCookie(w http.ResponseWriter, name, value string, life time.Duration) {
	http.SetCookie(w, &http.Cookie{
		Name: g.cookieName(name), Value: value, Path: "/", MaxAge: int(life.Seconds()),
		Secure: g.secure, HttpOnly: true, SameSite: http.SameSiteLaxMode,
	})
}

func (g *Guard) dropCookie(w http.ResponseWriter, name string) {
	g.setCookie(w, name, "", -time.Second)
}
