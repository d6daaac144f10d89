package handlers

import (
	"bytes"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/google/go-github/v62/github"

	"secrev/app/store"
	"secrev/mirror"
)

// payload is all that is read of a body. The rest, which holds commit
// messages, is never kept.
type payload struct {
	Action, Ref, Before, After string
	Repository, Installation   struct{ ID int64 }
	Pusher                     struct{ Name string }
}

// token is the shape of a delivery id and of an action.
var token = regexp.MustCompile(`^[\w.:-]{1,100}$`)

// parseHint reads a signed delivery. wanted is false for an event that needs
// no job. Errors quote nothing of the body.
func parseHint(header http.Header, body []byte) (hint store.Hint, wanted bool, err error) {
	hint = store.Hint{Delivery: header.Get(github.DeliveryIDHeader), Event: header.Get(github.EventTypeHeader)}
	if hint.Event == "" || !token.MatchString(hint.Delivery) {
		return hint, false, errors.New("X-GitHub-Event or X-GitHub-Delivery is missing or malformed")
	}
	if bytes.HasPrefix(body, []byte("payload=")) {
		form, _ := url.ParseQuery(string(body)) // What it cannot read is missing, and refused below.
		body = []byte(form.Get("payload"))
	}
	if !json.Valid(body) {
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
