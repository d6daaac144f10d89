package access

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"

	"secrev/app/github"
	"secrev/app/store"
)

const (
	// Lifetime is a session's, and that of GitHub's user tokens.
	Lifetime = 8 * time.Hour
	// GitHub's word on what someone reads is renewed in the background once it
	// is older than renewAfter, and never relied on past trustFor.
	renewAfter = 2 * time.Minute
	trustFor   = 5 * time.Minute
	askTimeout = 2 * time.Minute
)

var (
	// ErrUnknown says that a token or session is wrong, expired or revoked.
	ErrUnknown = errors.New("not signed in")
	// ErrNoRepos says that someone reads no repository, and so gets no session.
	ErrNoRepos = errors.New("this GitHub account can read none of the repositories that the App is installed on")
	// ErrGitHub wraps a failure to get GitHub's word. Its text holds no credential.
	ErrGitHub = errors.New("GitHub did not say who you are and what you can read")
)

// A Keeper opens, checks and ends sessions.
type Keeper struct {
	store  *store.Store
	admins Admins
	log    *slog.Logger
	github atomic.Pointer[github.SignIn]
	asking singleflight.Group
}

// NewKeeper returns a Keeper that knows only tokens, until UseGitHub.
func NewKeeper(s *store.Store, admins Admins, log *slog.Logger) *Keeper {
	return &Keeper{store: s, admins: admins, log: log}
}

// UseGitHub lets people sign in with GitHub. It revokes the token of the first
// start, which a log may have kept.
func (k *Keeper) UseGitHub(ctx context.Context, signIn github.SignIn) error {
	k.github.Store(&signIn)
	if k.admins.None() {
		k.log.Warn("nobody who signs in with GitHub may act; name them in SECREV_ADMINS")
	}
	return k.store.Do(ctx, func(tx *store.Tx) {
		if !tx.HasOwnToken(string(Admin)) {
			RevokeToken(tx, Admin)
		}
	})
}

// GitHub is nil unless people can sign in with it.
func (k *Keeper) GitHub() *github.SignIn { return k.github.Load() }

func newCookie() string { return rand.Text() + rand.Text() }

// OpenWithToken returns the cookie of a new session, or ErrUnknown. A Scraper's token opens none.
func (k *Keeper) OpenWithToken(ctx context.Context, token string) (string, error) {
	v, err := k.ByToken(ctx, token)
	if err != nil {
		return "", err
	} else if !v.All {
		return "", ErrUnknown
	}
	cookie := newCookie()
	k.log.Info("signed in", "as", v.Name)
	return cookie, k.store.Do(ctx, func(tx *store.Tx) {
		tx.AddSession(store.Session{Hash: hash(cookie), Token: hash(token), ExpiresAt: tx.Now.Add(Lifetime)})
	})
}

// OpenWithGitHub returns the cookie of a new session for the code that GitHub
// sent to callback, or ErrNoRepos or ErrGitHub.
func (k *Keeper) OpenWithGitHub(ctx context.Context, callback, code, verifier string) (string, error) {
	signIn, cookie, now := k.GitHub(), newCookie(), time.Now()
	if signIn == nil {
		return "", ErrUnknown
	}
	var user github.User
	token, err := signIn.Exchange(ctx, callback, code, verifier)
	if err == nil {
		user, err = signIn.User(ctx, token)
	}
	if err != nil {
		return "", fmt.Errorf("%w: %w", ErrGitHub, err)
	} else if len(user.Repos) == 0 {
		k.log.Warn("sign-in refused: the account reads no repository", "as", user.Login, "id", user.ID)
		return "", ErrNoRepos
	}
	k.log.Info("signed in", "as", user.Login, "id", user.ID, "repositories", len(user.Repos))
	return cookie, k.store.Do(ctx, func(tx *store.Tx) {
		tx.ClaimLogin(user.Login, user.ID)
		tx.AddSession(store.Session{
			Hash: hash(cookie), User: user.ID, Login: user.Login, Sealed: seal(cookie, token), Repos: user.Repos,
			CheckedAt: now, ExpiresAt: now.Add(Lifetime),
		})
	})
}

// BySession returns the holder of a cookie, or ErrUnknown. It returns ErrGitHub
// if GitHub's word is too old and cannot be renewed; the session then stays.
func (k *Keeper) BySession(ctx context.Context, cookie string) (Viewer, error) {
	v, s, err := k.read(ctx, cookie)
	age := time.Since(s.CheckedAt).Abs() // A clock can be set back.
	if err != nil || s.Token != "" || age < renewAfter {
		return v, err
	}
	renewed := k.asking.DoChan(s.Hash, func() (any, error) { return nil, k.renew(context.WithoutCancel(ctx), cookie, s) })
	if age < trustFor {
		return v, nil
	}
	select {
	case <-ctx.Done():
		return Viewer{}, ctx.Err()
	case result := <-renewed:
		if result.Err != nil {
			return Viewer{}, result.Err
		}
	}
	v, _, err = k.read(ctx, cookie)
	return v, err
}

// read takes the store's word, however old.
func (k *Keeper) read(ctx context.Context, cookie string) (v Viewer, s store.Session, err error) {
	var known bool
	err = k.store.Read(ctx, func(tx *store.Tx) {
		if s, known = tx.Session(hash(cookie)); !known {
			return
		}
		if s.Token != "" {
			var role string
			role, known = tx.TokenRole(s.Token)
			v = Role(role).viewer()
			return
		}
		admin := k.admins.include(s.Login, s.User, tx.LoginOwner(s.Login))
		v, known = Viewer{Name: s.Login, Admin: admin, Targets: admin, Repos: s.Repos}, k.GitHub() != nil
	})
	if err == nil && !known {
		err = ErrUnknown
	}
	if err != nil {
		return Viewer{}, s, err
	}
	return v, s, nil
}

// renew asks GitHub again, and ends the session if nothing is left of its access.
func (k *Keeper) renew(ctx context.Context, cookie string, s store.Session) error {
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	token, err := unseal(cookie, s.Sealed)
	if err != nil {
		return k.Close(ctx, cookie)
	}
	s.CheckedAt = time.Now()
	user, err := k.GitHub().User(ctx, token)
	switch {
	case errors.Is(err, github.ErrSignedOut), err == nil && len(user.Repos) == 0:
		k.log.Info("signed out: GitHub has ended their access", "as", s.Login)
		return k.Close(ctx, cookie)
	case err != nil:
		k.log.Warn("cannot ask GitHub what someone reads", "as", s.Login, "error", err)
		return fmt.Errorf("%w: %w", ErrGitHub, err)
	}
	s.Login, s.Repos = user.Login, user.Repos
	return k.store.Do(ctx, func(tx *store.Tx) {
		tx.ClaimLogin(s.Login, s.User)
		tx.RenewSession(s)
	})
}

// Close ends the session of a cookie.
func (k *Keeper) Close(ctx context.Context, cookie string) error {
	return k.store.Do(ctx, func(tx *store.Tx) { tx.EndSession(hash(cookie)) })
}

// CloseAll ends every session of a GitHub user.
func (k *Keeper) CloseAll(ctx context.Context, user int64) error {
	return k.store.Do(ctx, func(tx *store.Tx) { tx.EndSessionsOf(user) })
}
