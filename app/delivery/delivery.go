// Package delivery reads the hint out of a delivery, whether it was posted to us
// or fetched afterwards.
package delivery

import (
	"bytes"
	"encoding/json"
	"errors"
	"net/url"
	"regexp"
	"strings"

	"secrev/app/store"
	"secrev/mirror"
)

// payload is all that is read of a body. The rest, which holds commit
// messages, is never kept.
type payload struct {
	Action, Ref, Before, After string
	Repository, Installation   struct{ ID int64 }
	Pusher                     struct{ Name string }
	Removed                    []struct{ ID int64 } `json:"repositories_removed"`
}

// token is the shape of a delivery id and of an action.
var token = regexp.MustCompile(`^[\w.:-]{1,100}$`)

// Parse reads a delivery that is known to be GitHub's. wanted is false for an event that needs
// no job. Errors quote nothing of the body.
func Parse(id, event string, body []byte) (hint store.Hint, wanted bool, err error) {
	hint = store.Hint{Delivery: id, Event: event}
	if hint.Event == "" || !token.MatchString(hint.Delivery) {
		return hint, false, errors.New("X-GitHub-Event or X-GitHub-Delivery is missing or malformed")
	}
	if body = unwrap(body); !json.Valid(body) {
		return hint, false, errors.New("the body is not JSON")
	}
	ofRepo := hint.Event == "push" || hint.Event == "repository" || hint.Event == "public"
	if !ofRepo && hint.Event != "installation" && hint.Event != "installation_repositories" && hint.Event != "installation_target" {
		return hint, false, nil
	}
	var p payload
	if json.Unmarshal(body, &p) != nil || p.Action != "" && !token.MatchString(p.Action) {
		return hint, false, errors.New("a field of the body has the wrong form")
	}
	hint.Action, hint.Installation = p.Action, p.Installation.ID
	switch {
	case !ofRepo && p.Installation.ID <= 0:
		return hint, false, errors.New("the body has no installation.id")
	case !ofRepo:
		for _, repo := range p.Removed {
			hint.Removed = append(hint.Removed, repo.ID)
		}
		return hint, true, nil
	case p.Repository.ID <= 0:
		return hint, false, errors.New("the body has no repository.id")
	}
	hint.Repo = p.Repository.ID
	if hint.Event == "push" {
		err = p.readPush(&hint)
	}
	return hint, err == nil, err
}

// unwrap takes the JSON out of a body that is a form.
func unwrap(body []byte) []byte {
	if !bytes.HasPrefix(body, []byte("payload=")) {
		return body
	}
	form, _ := url.ParseQuery(string(body)) // What it cannot read is missing, and so no JSON.
	return []byte(form.Get("payload"))
}

// Revoker returns the id of the user who took their authorisation back from
// the App, or 0 if the delivery says something else.
func Revoker(event string, body []byte) int64 {
	var p struct {
		Action string
		Sender struct{ ID int64 }
	}
	if event != "github_app_authorization" || json.Unmarshal(unwrap(body), &p) != nil || p.Action != "revoked" {
		return 0
	}
	return p.Sender.ID
}

func (p payload) readPush(hint *store.Hint) error {
	const longestRef, longestName = 4096, 256
	if !strings.HasPrefix(p.Ref, "refs/") || len(p.Ref) > longestRef || len(p.Pusher.Name) > longestName {
		return errors.New("the push has no valid ref or pusher")
	}
	hint.Ref, hint.Pusher = p.Ref, p.Pusher.Name
	for field, id := range map[*string]string{&hint.Before: p.Before, &hint.After: p.After} {
		if mirror.IsObjectID(id) {
			*field = id
		} else if id == "" || strings.Trim(id, "0") != "" {
			return errors.New("the push has no valid before and after")
		}
	}
	return nil
}
