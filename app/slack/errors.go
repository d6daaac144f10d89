package slack

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// A Class says what to do about a failed Send.
type Class int

const (
	// Retry means that the same message may get through later.
	Retry Class = iota
	// Rejected means that this message never will; Message.Plain might.
	Rejected
	// Dead means that no message will until the operator acts.
	Dead
)

func (c Class) String() string {
	switch c {
	case Rejected:
		return "rejected"
	case Dead:
		return "dead"
	}
	return "retry"
}

// An Error is a failed Send. It holds neither the URL nor the token. Reason is
// Slack's error word if it gave one, and RetryAfter is 0 unless Slack named a wait.
type Error struct {
	Class      Class
	RetryAfter time.Duration
	Reason     string
}

func (e *Error) Error() string {
	switch e.Class {
	case Rejected:
		return "message rejected by Slack: " + e.Reason
	case Dead:
		return "cannot post to this Slack destination: " + e.Reason + "; check SLACK_WEBHOOK_URL, or SLACK_BOT_TOKEN, SLACK_CHANNEL and that the bot is in the channel"
	}
	return "message not delivered to Slack: " + e.Reason
}

var classOf = map[string]Class{
	"invalid_payload": Rejected, "no_text": Rejected, "too_many_attachments": Rejected, "msg_too_long": Rejected,
	"msg_blocks_too_long": Rejected, "invalid_blocks": Rejected, "invalid_blocks_format": Rejected,

	"action_prohibited": Dead, "channel_not_found": Dead, "channel_is_archived": Dead, "no_service": Dead,
	"no_service_id": Dead, "no_active_hooks": Dead, "no_team": Dead, "team_disabled": Dead, "invalid_token": Dead,
	"user_not_found": Dead, "posting_to_general_channel_denied": Dead, "is_archived": Dead, "not_in_channel": Dead,
	"restricted_action": Dead, "invalid_auth": Dead, "account_inactive": Dead, "token_revoked": Dead,
	"token_expired": Dead, "not_authed": Dead, "missing_scope": Dead,

	"rate_limited": Retry, "ratelimited": Retry, "rollup_error": Retry,
}

var errorWord = regexp.MustCompile(`^[a-z_]{3,40}$`)

// refusal classifies an answer by its error word, or else by its status. What
// is not understood is retried, so that no alarm is dropped on a guess. Only a
// word that is no part of secret is quoted: other servers echo requests.
func (a *answer) refusal(word, secret string) *Error {
	class, known := classOf[word]
	e := &Error{Class: class, Reason: word}
	if !known && (!errorWord.MatchString(word) || strings.Contains(secret, word)) {
		e.Reason = fmt.Sprintf("status %d without Slack's ok", a.status)
	}
	switch {
	case a.status == http.StatusTooManyRequests, a.status == http.StatusRequestTimeout, a.status >= 500:
		e.Class = Retry
	case known:
	case a.status == http.StatusBadRequest, a.status == http.StatusRequestEntityTooLarge:
		e.Class = Rejected
	case a.status >= 300:
		e.Class = Dead
	}
	if seconds, err := strconv.ParseUint(a.retryAfter, 10, 32); err == nil {
		e.RetryAfter = min(time.Duration(seconds)*time.Second, time.Hour)
	}
	return e
}

// unanswered names the kind of failure only, as err's text has the URL in it.
func unanswered(err error) *Error {
	var (
		dns     *net.DNSError
		cert    *tls.CertificateVerificationError
		errno   syscall.Errno
		network net.Error
	)
	reason := "no answer"
	switch {
	case errors.Is(err, context.Canceled):
		reason = "interrupted"
	case errors.As(err, &dns):
		reason = "the host name does not resolve"
	case errors.As(err, &cert):
		reason = "the server's certificate is not trusted"
	case errors.As(err, &errno):
		reason = errno.Error()
	case errors.As(err, &network) && network.Timeout():
		reason = "timed out"
	}
	return &Error{Class: Retry, Reason: reason}
}
