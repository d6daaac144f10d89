package handlers

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"strings"

	"github.com/google/go-github/v62/github"
	"github.com/prometheus/client_golang/prometheus"

	"secrev/app/delivery"
)

const (
	// maxBody is GitHub's own limit on a delivery.
	maxBody = 25 << 20
	// Anyone can send a body, so only a few past smallBody are in memory at once.
	smallBody   = 1 << 20
	largeBodies = 4
)

type webhook struct {
	service Service
	log     *slog.Logger
	large   chan struct{}
	// previous counts what is still signed with the previous secret.
	previous prometheus.Counter
}

func newWebhook(service Service, previous prometheus.Counter, log *slog.Logger) *webhook {
	return &webhook{service, log, make(chan struct{}, largeBodies), previous}
}

// A refusal is an answer of 4xx.
type refusal struct {
	status int
	reason string
}

var tooLarge = &refusal{http.StatusRequestEntityTooLarge, "the body is larger than 25 MiB"}

func (h *webhook) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, refused := h.verify(w, r)
	if refused != nil {
		h.refuse(w, refused)
		return
	}
	hint, wanted, err := delivery.Parse(r.Header.Get(github.DeliveryIDHeader), r.Header.Get(github.EventTypeHeader), body)
	if err != nil {
		h.refuse(w, &refusal{http.StatusBadRequest, err.Error()})
		return
	}
	// GitHub never sends it again, so it is stored even if GitHub has hung up.
	ctx, fresh := context.WithoutCancel(r.Context()), true
	switch user := delivery.Revoker(hint.Event, body); {
	case user > 0:
		err = h.service.SignOut(ctx, user)
	case wanted:
		fresh, err = h.service.Hint(ctx, hint)
	default:
		reply(w, http.StatusOK, "nothing to do for this event")
		return
	}
	if err != nil {
		h.log.Error("cannot store a delivery", "delivery", hint.Delivery, "error", err)
		reply(w, http.StatusServiceUnavailable, "the delivery could not be stored")
		return
	}
	h.log.Info("delivery", "delivery", hint.Delivery, "event", hint.Event, "new", fresh)
	reply(w, http.StatusAccepted, "accepted")
}

func (h *webhook) refuse(w http.ResponseWriter, refused *refusal) {
	h.log.Warn("delivery refused", "status", refused.status, "reason", refused.reason)
	reply(w, refused.status, refused.reason)
}

// verify returns the body if it is signed. It does not use the library's
// ValidatePayload, which reads without a limit, falls back to SHA-1, and lets
// an unsigned body through when there is no secret.
func (h *webhook) verify(w http.ResponseWriter, r *http.Request) ([]byte, *refusal) {
	secret, previous := h.service.WebhookSecrets()
	signature := r.Header.Get(github.SHA256SignatureHeader)
	switch {
	case secret == "":
		return nil, &refusal{http.StatusForbidden, "this App has no webhook secret, so it takes no delivery; set GITHUB_WEBHOOK_SECRET"}
	case !strings.HasPrefix(signature, "sha256="):
		return nil, &refusal{http.StatusUnauthorized, "there is no SHA-256 signature"}
	case r.ContentLength > maxBody:
		return nil, tooLarge
	case r.ContentLength < 0 || r.ContentLength > smallBody:
		select {
		case h.large <- struct{}{}:
			defer func() { <-h.large }()
		case <-r.Context().Done():
			return nil, &refusal{http.StatusRequestTimeout, "too many large deliveries at once"}
		}
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return nil, tooLarge
	} else if err != nil {
		return nil, &refusal{http.StatusBadRequest, "the body was cut short"}
	}
	switch {
	case github.ValidateSignature(signature, body, []byte(secret)) == nil:
	case previous != "" && github.ValidateSignature(signature, body, []byte(previous)) == nil:
		h.previous.Inc()
	default:
		return nil, &refusal{http.StatusUnauthorized, "the signature is wrong; GITHUB_WEBHOOK_SECRET must be the App's webhook secret"}
	}
	return body, nil
}
