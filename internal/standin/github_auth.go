package standin

import (
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

const (
	byJWT          = "jwt"
	byInstallation = "installation"
	byPersonal     = "personal"
	byUser         = "user"
)

// A grant is what a valid credential may do.
type grant struct {
	kind string
	// For an installation token. Nil repos means all of the installation's.
	installation *Installation
	repos        []int64
	permissions  map[string]string
	expires      time.Time
	// For a personal token, and with person and expires for that of someone who signed in.
	user   *account
	person *Person
}

// PersonalToken makes login a user account, and gives it a token that reads its
// own repositories and those of every organisation.
func (g *GitHub) PersonalToken(login string) string {
	defer g.lock()()
	user, token := g.account(login), "ghp_"+randomHex(18)
	user.user = true
	g.tokens[token] = &grant{kind: byPersonal, user: user}
	return token
}

// RevokeTokens ends every installation token before its time.
func (g *GitHub) RevokeTokens() {
	defer g.lock()()
	maps.DeleteFunc(g.tokens, func(_ string, t *grant) bool { return t.kind == byInstallation })
}

// The functions below need the lock held.

// token gives the grant of a live token, or nil.
func (g *GitHub) token(token string) *grant {
	t := g.tokens[token]
	if t != nil && t.kind != byPersonal && (!time.Now().Before(t.expires) || t.kind == byInstallation && !slices.Contains(g.installations, t.installation)) {
		return nil
	}
	return t
}

// authenticate gives nil and no error for a request without credentials.
func (g *GitHub) authenticate(r *http.Request) (*grant, error) {
	scheme, credential, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	scheme = strings.ToLower(scheme)
	switch t := g.token(credential); {
	case scheme == "":
		return nil, nil
	case t != nil && (scheme == "bearer" || scheme == "token"):
		return t, nil
	case scheme == "bearer" && strings.HasPrefix(credential, "eyJ"):
		if err := g.checkJWT(credential); err != nil {
			return nil, err
		}
		return &grant{kind: byJWT}, nil
	}
	return nil, errors.New("bad credentials")
}

func (g *GitHub) checkJWT(text string) error {
	claims := jwt.MapClaims{}
	parser := jwt.NewParser(jwt.WithValidMethods([]string{"RS256"}), jwt.WithJSONNumber(), jwt.WithoutClaimsValidation())
	if _, err := parser.ParseWithClaims(text, claims, func(*jwt.Token) (any, error) { return &g.app.key.PublicKey, nil }); err != nil {
		return errors.New("a JSON web token could not be decoded")
	}
	integer := func(name string) int64 {
		number, _ := claims[name].(json.Number)
		n, _ := number.Int64()
		return n
	}
	switch now, issued, expires := time.Now().Unix(), integer("iat"), integer("exp"); {
	case fmt.Sprint(claims["iss"]) != fmt.Sprint(g.app.ID):
		return errors.New("'Issuer' claim ('iss') must be the App's id")
	case issued == 0 || issued > now:
		return errors.New("'Issued at' claim ('iat') must be an Integer representing a time in the past")
	case expires <= now:
		return errors.New("'Expiration time' claim ('exp') must be a numeric value representing the future time at which the assertion expires")
	case expires > now+600:
		return errors.New("'Expiration time' claim ('exp') is too far in the future")
	}
	return nil
}

// sees reports whether r is one of the grant's own repositories.
func (t *grant) sees(r *Repo) bool {
	switch {
	case t == nil || t.kind == byJWT || r.deleted:
		return false
	case t.kind == byUser:
		return t.person.reads[r] && r.installation() != nil
	case t.kind == byPersonal:
		return !r.owner.user || r.owner == t.user
	}
	return t.installation.covers(r) && (t.repos == nil || slices.Contains(t.repos, r.ID))
}

func (t *grant) suspended() bool {
	return t != nil && t.installation != nil && !t.installation.suspended.IsZero()
}

var permissionRank = map[string]int{"read": 1, "write": 2, "admin": 3}

func (g *GitHub) mint(c *call) (int, any) {
	in := g.installationByID(c.PathValue("id"))
	if in == nil {
		return notFound()
	}
	if !in.suspended.IsZero() {
		return refuse(http.StatusForbidden, suspendedMessage)
	}
	var want struct {
		IDs         []int64           `json:"repository_ids"`
		Names       []string          `json:"repositories"`
		Permissions map[string]string `json:"permissions"`
	}
	if len(c.body) > 0 && json.Unmarshal(c.body, &want) != nil {
		return refuse(http.StatusBadRequest, "Problems parsing JSON")
	}

	t := &grant{kind: byInstallation, installation: in, permissions: maps.Clone(g.app.Permissions)}
	if len(want.Permissions) > 0 {
		t.permissions = map[string]string{"metadata": "read"}
	}
	for name, level := range want.Permissions {
		if permissionRank[level] == 0 || permissionRank[level] > permissionRank[g.app.Permissions[name]] {
			return refuse(http.StatusUnprocessableEntity, "The permissions requested are not granted to this installation.")
		}
		t.permissions[name] = level
	}

	var repos []*Repo
	for _, id := range want.IDs {
		repos = append(repos, g.repoByID(id))
	}
	for _, name := range want.Names {
		repos = append(repos, g.byName[strings.ToLower(in.account.login+"/"+name)])
	}
	if len(repos) > 500 {
		return refuse(http.StatusUnprocessableEntity, "No more than 500 repositories can be listed.")
	}
	for _, r := range repos {
		if r == nil || !in.covers(r) {
			return refuse(http.StatusUnprocessableEntity, "There is at least one repository that does not exist or is not accessible to the parent installation.")
		}
		t.repos = append(t.repos, r.ID)
	}

	// expires_at has whole seconds; rounding up keeps the full lifetime.
	t.expires = time.Now().Add(g.tokenLifetime + time.Second - 1).Truncate(time.Second)
	token := g.newToken()
	g.tokens[token] = t
	answer := object{"token": token, "expires_at": stamp(t.expires), "permissions": t.permissions, "repository_selection": in.selection()}
	if repos != nil {
		answer["repository_selection"], answer["repositories"] = "selected", each(repos, (*Repo).json)
	}
	return http.StatusCreated, answer
}

// newToken gives a token in the long format, of about 520 characters.
func (g *GitHub) newToken() string {
	encode, noise := base64.RawURLEncoding.EncodeToString, make([]byte, 64)
	_, _ = rand.Read(noise) // never fails
	claims := fmt.Sprintf(`{"iss":"github","jti":%q}`, randomHex(128+int(noise[0]%8)))
	return fmt.Sprintf("ghs_%d_%s.%s.%s", g.app.ID, encode([]byte(`{"alg":"ES256","typ":"JWT"}`)), encode([]byte(claims)), encode(noise))
}
