package providers

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"

	"secrev/scan/model"
)

// A complaint is an API's account of a failure.
type complaint struct {
	Message, Type string
	Code          any
	Details       struct {
		ErrorCode string `json:"error_code"`
	}
}

// readComplaint takes it from under "error", where it may be a bare string, or
// from the top, where vLLM has had it. A field of another type is left out.
func readComplaint(body []byte) (c complaint) {
	var outer struct{ Error json.RawMessage }
	if json.Unmarshal(body, &outer) == nil && outer.Error != nil {
		body = outer.Error
	}
	if json.Unmarshal(body, &c.Message) != nil {
		_ = json.Unmarshal(body, &c)
	}
	return c
}

var (
	spendLimitCode = regexp.MustCompile(`spend_limit_reached|insufficient_quota|billing_hard_limit_reached|billing_error|budget_exceeded`)
	spendLimitText = regexp.MustCompile(`(?i)^(you have reached your specified|(your )?credit balance is too low)`)
	tooLargeCode   = regexp.MustCompile(`context_length_exceeded|exceed_context_size_error|request_too_large|string_above_max_length`)
	// As worded by Anthropic, OpenAI, llama.cpp, vLLM and Ollama.
	tooLargeText = regexp.MustCompile(`(?i)(prompt|input) (is )?too long|^request too large|max(imum)? (context|model) length|` +
		`exceed\w* (the )?(available )?context (size|length|limit|window)|context (size|length) (has been exceeded|is only)`)
)

// fault goes by the words first, since spend limits and long prompts come under several statuses.
func (c complaint) fault(status int) model.Fault {
	codes := fmt.Sprint(c.Type, " ", c.Code, " ", c.Details.ErrorCode)
	switch {
	case status == http.StatusPaymentRequired || spendLimitCode.MatchString(codes) || spendLimitText.MatchString(c.Message):
		return model.SpendLimit
	case status == http.StatusRequestEntityTooLarge || tooLargeCode.MatchString(codes) || tooLargeText.MatchString(c.Message):
		return model.TooLarge
	}
	switch status {
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusProxyAuthRequired:
		return model.Denied
	case http.StatusRequestTimeout, http.StatusConflict, http.StatusTooManyRequests:
		return model.Passing
	}
	switch status / 100 {
	case 3:
		return model.Denied
	case 4:
		return model.Rejected
	}
	return model.Passing
}

const statusOverloaded = 529

// unbilled is false for most server errors, since a gateway may fail after the model has answered.
func unbilled(status int) bool {
	return status == statusOverloaded || status >= 300 && status < 499 && status != http.StatusRequestTimeout
}

// refusal explains a status other than 200.
func (x *exchange) refusal() *model.Error {
	c := readComplaint(x.body)
	e := &model.Error{Fault: c.fault(x.status), Unbilled: unbilled(x.status), RetryAfter: retryAfter(x.header)}
	switch advice := x.header.Get("X-Should-Retry"); {
	case advice == "true" && e.Fault == model.Rejected:
		e.Fault = model.Passing
	case advice == "false" && e.Fault == model.Passing:
		e.Fault = model.Rejected
	}
	text := quotable(cmp.Or(c.Message, http.StatusText(x.status)), x.key)
	switch {
	case x.status == http.StatusUnauthorized: // Its words may hold a part of the key.
		text = "the key was refused; check " + x.prefix + "_API_KEY"
	case x.status == http.StatusNotFound:
		text += "; check the model's name and " + x.prefix + "_BASE_URL"
	case x.status/100 == 3:
		text = "a redirect, which is never followed; check " + x.prefix + "_BASE_URL"
	}
	e.Text = fmt.Sprintf("HTTP %d: %s", x.status, text)
	return e
}

// retryAfter is at most a day.
func retryAfter(h http.Header) time.Duration {
	seconds, err := strconv.ParseFloat(h.Get("Retry-After"), 64)
	if err != nil {
		when, _ := http.ParseTime(h.Get("Retry-After"))
		seconds = time.Until(when).Seconds()
	}
	if seconds > 0 {
		return time.Duration(min(seconds, 24*60*60) * float64(time.Second))
	}
	return 0
}

// quotable makes another's words into one short line without the credential.
func quotable(text, credential string) string {
	if credential != "" {
		text = strings.ReplaceAll(text, credential, "[credential]")
	}
	line := []rune(strings.Join(strings.FieldsFunc(text, func(c rune) bool { return c == ' ' || !unicode.IsPrint(c) }), " "))
	if len(line) > 300 {
		return string(line[:300]) + "…"
	}
	return string(line)
}
