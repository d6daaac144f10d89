package store

import (
	"strings"
	"time"
)

// PutToken replaces a role's token, and ends the sessions that the old one
// opened. An empty hash revokes it.
func (tx *Tx) PutToken(role, hash string) {
	tx.exec(`DELETE FROM sessions WHERE token IN (SELECT hash FROM tokens WHERE role = $1 AND hash <> '')`, role)
	tx.exec(`INSERT INTO tokens VALUES ($1, $2, FALSE) ON CONFLICT (role) DO UPDATE SET hash = $2, printed = FALSE`, role, hash)
}

// PutPrintedToken stores a token if its role never had one, and reports whether it did.
func (tx *Tx) PutPrintedToken(role, hash string) bool {
	return tx.exec(`INSERT INTO tokens VALUES ($1, $2, TRUE) ON CONFLICT DO NOTHING`, role, hash)
}

// HasOwnToken reports whether a role has a token that was asked for, and not printed at a start.
func (tx *Tx) HasOwnToken(role string) bool {
	return len(all(tx, column[int], `SELECT 1 FROM tokens WHERE role = $1 AND hash <> '' AND NOT printed`, role)) > 0
}

// TokenRole returns the role of the token with a hash.
func (tx *Tx) TokenRole(hash string) (string, bool) {
	return first(all(tx, column[string], `SELECT role FROM tokens WHERE hash = $1 AND hash <> ''`, hash))
}

// A Session is one browser's sign-in. Nothing in it opens anything without the browser's cookie.
type Session struct {
	// Hash is the cookie's, and Token that of the token that opened the session.
	Hash, Token string
	// User, Login and Repos are what GitHub said at CheckedAt, and Sealed is
	// the encrypted token to ask it again with. They are empty if Token is not.
	User                 int64
	Login, Sealed        string
	Repos                []int64
	CheckedAt, ExpiresAt time.Time
}

// AddSession stores a session, and forgets those that have expired.
func (tx *Tx) AddSession(s Session) {
	tx.exec(`DELETE FROM sessions WHERE expires_at <= $1`, ms{&tx.Now})
	tx.exec(`INSERT INTO sessions VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`,
		s.Hash, s.Token, s.User, s.Login, s.Sealed, asJSON{&s.Repos}, ms{&s.CheckedAt}, ms{&s.ExpiresAt})
}

// Session returns a session that has not expired.
func (tx *Tx) Session(hash string) (Session, bool) {
	return first(all(tx, func(s *Session) []any {
		return []any{&s.Hash, &s.Token, &s.User, &s.Login, &s.Sealed, asJSON{&s.Repos}, ms{&s.CheckedAt}, ms{&s.ExpiresAt}}
	}, `SELECT hash, token, user_id, login, sealed, repos, checked_at, expires_at FROM sessions WHERE hash = $1 AND expires_at > $2`, hash, ms{&tx.Now}))
}

// RenewSession records what GitHub now says. A session that has ended stays so.
func (tx *Tx) RenewSession(s Session) {
	tx.exec(`UPDATE sessions SET login = $2, repos = $3, checked_at = $4 WHERE hash = $1`, s.Hash, s.Login, asJSON{&s.Repos}, ms{&s.CheckedAt})
}

// EndSession ends one session.
func (tx *Tx) EndSession(hash string) { tx.exec(`DELETE FROM sessions WHERE hash = $1`, hash) }

// EndSessionsOf ends every session of a GitHub user.
func (tx *Tx) EndSessionsOf(user int64) {
	tx.exec(`DELETE FROM sessions WHERE user_id = $1 AND token = ''`, user)
}

// ClaimLogin ties a login to an account, unless it is tied already.
func (tx *Tx) ClaimLogin(login string, user int64) {
	tx.exec(`INSERT INTO logins VALUES ($1, $2) ON CONFLICT DO NOTHING`, strings.ToLower(login), user)
}

// LoginOwner returns the account that first signed in under a login, or 0.
func (tx *Tx) LoginOwner(login string) int64 {
	user, _ := first(all(tx, column[int64], `SELECT user_id FROM logins WHERE login = $1`, strings.ToLower(login)))
	return user
}
