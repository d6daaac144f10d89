package access

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"

	"secrev/app/store"
)

// A Role is what a token may do. Each has at most one token.
type Role string

// An Admin reads everything and acts, a Reader reads everything, and a Scraper only the metrics.
const (
	Admin   Role = "admin"
	Reader  Role = "reader"
	Scraper Role = "metrics"
)

// Roles lists them all.
var Roles = []Role{Admin, Reader, Scraper}

func (r Role) viewer() Viewer {
	return Viewer{Name: string(r) + " token", Admin: r == Admin, All: r == Admin || r == Reader, Metrics: true}
}

// hash needs no salt or stretching: it is only given 128 random bits or more.
func hash(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

func randomToken() string { return "secrev_" + rand.Text() }

// NewToken replaces a role's token. The store keeps only its hash.
func NewToken(tx *store.Tx, role Role) string {
	token := randomToken()
	tx.PutToken(string(role), hash(token))
	return token
}

// RevokeToken leaves a role with no token.
func RevokeToken(tx *store.Tx, role Role) { tx.PutToken(string(role), "") }

// FirstToken returns an admin's token for the caller to print, once in a store's
// life, and else "". There is none once people can sign in with GitHub.
func (k *Keeper) FirstToken(ctx context.Context) (string, error) {
	token, first := randomToken(), false
	if err := k.store.Do(ctx, func(tx *store.Tx) { first = tx.PutPrintedToken(string(Admin), hash(token)) }); err != nil || !first {
		return "", err
	}
	return token, nil
}

// ByToken returns the holder of a token, or ErrUnknown.
func (k *Keeper) ByToken(ctx context.Context, token string) (Viewer, error) {
	var role string
	var known bool
	if err := k.store.Read(ctx, func(tx *store.Tx) { role, known = tx.TokenRole(hash(token)) }); err != nil {
		return Viewer{}, err
	} else if !known {
		return Viewer{}, ErrUnknown
	}
	return Role(role).viewer(), nil
}
