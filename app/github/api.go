package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	gh "github.com/google/go-github/v62/github"
)

const (
	requestTimeout = 30 * time.Second
	maxResponse    = 32 << 20
	maxPages       = 10_000
	// maxWaits bounds how often one request is repeated after a short limit.
	maxWaits = 3
)

// An api sends requests to one API root, within its rate limits.
type api struct {
	root      *url.URL
	transport http.RoundTripper
	timeout   time.Duration
	limits    limits
}

func newAPI(apiURL string) (*api, error) {
	root, err := url.Parse(strings.TrimRight(apiURL, "/") + "/")
	if err != nil || root.Host == "" || root.User != nil || root.RawQuery != "" || root.Fragment != "" ||
		(root.Scheme != "https" && root.Scheme != "http") {
		return nil, errors.New("the GitHub API address is not a plain http(s) URL; expected one like https://api.github.com or https://HOST/api/v3")
	}
	return &api{root: root, transport: http.DefaultTransport, timeout: requestTimeout}, nil
}

// A request is one API call. Its credential is a token, a signer or neither.
type request struct {
	method, path string
	body         any
	// installation names the rate limit that applies; 0 is the caller's own.
	installation int64
	// token is asked before each attempt, since a wait can outlast a token.
	token func(context.Context) (string, error)
	// refused, if set, is told of a token that got a 401; one more is tried.
	refused func(token string)
	signer  func(next http.RoundTripper) http.RoundTripper
	// secret is a credential in path.
	secret string
}

// A failure is a request that got an error status, or with status 0 no usable
// answer. Its message is free of credentials.
type failure struct {
	status  int
	message string
}

func (f *failure) Error() string {
	if f.status == 0 {
		return "no usable answer from GitHub: " + f.message
	}
	text := fmt.Sprintf("status %d from GitHub: %q", f.status, f.message)
	if f.status == http.StatusUnauthorized {
		text += "; check the App's id and private key (or GH_TOKEN), and this machine's clock"
	}
	return text
}

// failed reports whether err is an answer with this status whose message has
// the lower-case phrase in it.
func failed(err error, status int, phrase string) bool {
	var f *failure
	return errors.As(err, &f) && f.status == status && strings.Contains(strings.ToLower(f.message), phrase)
}

// do decodes the answer to r into out, and returns its headers.
func (a *api) do(ctx context.Context, r request, out any) (http.Header, error) {
	for waits := 0; ; {
		err := a.limits.wait(ctx, r.installation)
		var token string
		if err == nil && r.token != nil {
			token, err = r.token(ctx)
		}
		if err != nil {
			return nil, err
		}
		header, err := a.send(ctx, r, token, out)
		if limit := a.limits.observe(r.installation, header, err); limit != nil {
			if waits++; waits > maxWaits {
				return nil, limit
			}
			continue
		}
		switch {
		case failed(err, http.StatusUnauthorized, "") && r.refused != nil:
			r.refused(token)
			r.refused = nil
		case failed(err, http.StatusForbidden, "installation has been suspended"):
			return nil, ErrSuspended
		default:
			return header, err
		}
	}
}

// send makes one attempt. It uses a go-github client of its own, as a shared
// one would apply one installation's rate limit to all.
func (a *api) send(ctx context.Context, r request, token string, out any) (http.Header, error) {
	f := &fence{api: a, secrets: []string{r.secret}}
	hc := &http.Client{Transport: f, Timeout: a.timeout}
	if r.signer != nil {
		hc.Transport = r.signer(f)
	}
	client := gh.NewClient(hc)
	if token != "" {
		client = client.WithAuthToken(token)
	}
	client.BaseURL, client.UserAgent = a.root, "secrev"

	req, err := client.NewRequest(r.method, r.path, r.body)
	if err != nil {
		return nil, &failure{message: f.describe(err)}
	}
	resp, err := client.Do(ctx, req, out)
	switch {
	case err == nil:
		return resp.Header, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case resp == nil || resp.StatusCode < http.StatusMultipleChoices:
		return nil, &failure{message: f.describe(err)}
	}
	return resp.Header, &failure{resp.StatusCode, f.describe(err)}
}

// A fence keeps one attempt, redirects included, on the API's origin, and
// remembers the credentials that went through it.
type fence struct {
	api     *api
	secrets []string
}

func (f *fence) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.URL.Scheme != f.api.root.Scheme || !strings.EqualFold(req.URL.Host, f.api.root.Host) {
		return nil, errors.New("refused a redirect to another host; check GITHUB_API_URL")
	}
	f.secrets = append(f.secrets, strings.TrimPrefix(req.Header.Get("Authorization"), "Bearer "))
	resp, err := f.api.transport.RoundTrip(req)
	if err == nil {
		resp.Body = http.MaxBytesReader(nil, resp.Body, maxResponse)
	}
	return resp, err
}

// describe gives err's message without the URL or any credential.
func (f *fence) describe(err error) string {
	var (
		answer    *gh.ErrorResponse
		primary   *gh.RateLimitError
		secondary *gh.AbuseRateLimitError
		transport *url.Error
		text      string
	)
	switch {
	case errors.As(err, &answer):
		text = answer.Message
	case errors.As(err, &primary):
		text = primary.Message
	case errors.As(err, &secondary):
		text = "secondary rate limit"
	case errors.Is(err, context.DeadlineExceeded):
		text = "timed out"
	case errors.As(err, &transport):
		text = transport.Err.Error()
	default:
		text = err.Error()
	}
	for _, secret := range f.secrets {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, "[redacted]")
		}
	}
	return fmt.Sprintf("%.300s", text)
}

var nextLink = regexp.MustCompile(`<([^>]*)>\s*;\s*rel="next"`)

// pages gets r.path and the pages after it, until each returns false. Only the
// query is taken from a Link header, never the host or the path.
func pages[T any](ctx context.Context, a *api, r request, query string, each func(T) bool) error {
	path, seen := r.path, map[string]bool{}
	r.method = http.MethodGet
	for query = strings.TrimPrefix(query+"&per_page=100", "&"); !seen[query] && len(seen) < maxPages; {
		seen[query] = true
		r.path = path + "?" + query
		var page *T
		header, err := a.do(ctx, r, &page)
		if err != nil {
			return err
		}
		if page == nil {
			return &failure{message: "empty body"}
		}
		next := nextLink.FindStringSubmatch(strings.Join(header.Values("Link"), ","))
		if !each(*page) || next == nil {
			return nil
		}
		_, query, _ = strings.Cut(next[1], "?")
	}
	return &failure{message: "the list's pages never end"}
}

// timeLeft is how long it is until t on the clock of the server that sent the
// header. It can be up to a second too long, as Date has no fractions.
func timeLeft(t time.Time, header http.Header) time.Duration {
	if now, err := http.ParseTime(header.Get("Date")); err == nil {
		return t.Sub(now)
	}
	return time.Until(t)
}
