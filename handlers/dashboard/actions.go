package dashboard

import (
	"encoding/json"
	"errors"
	"fmt"
	"mime"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"secrev/app/board"
)

// mostBody has room for the most findings that one action takes.
const mostBody = 256 << 10

// An order is the body of a POST, from a form or as JSON. Each action reads its own fields.
type order struct {
	Findings []board.Pick `json:"findings"`
	Why      string       `json:"why"`
	Expires  string       `json:"expires"`
	Scope    string       `json:"scope"`
	Approver string       `json:"approver"`
	Finding  string       `json:"finding"`
	Answer   string       `json:"answer"`
}

// An outcome is what an action did. Done is a key of notices, and Page is where that shows.
type outcome struct {
	Done  string `json:"done"`
	Audit int64  `json:"audit,omitempty"`
	Page  string `json:"-"`
}

// notices are all that a page can be made to say by its address.
var notices = map[string]string{
	"suppressed": "The suppression is recorded.",
	"resolved":   "The rotation is recorded.",
	"lifted":     "The suppression or rotation is taken back.",
	"rescan":     "The rescan is queued.",
	"audit":      "The audit is queued.",
	"decided":    "The decision is recorded.",
}

type action func(request, order) (outcome, error)

var actions = map[string]action{
	"/findings/suppress": func(r request, o order) (outcome, error) {
		return outcome{Done: "suppressed", Page: r.back()}, r.view.Suppress(r.Context(), o.Findings, o.Why, o.Expires)
	},
	"/findings/resolve": func(r request, o order) (outcome, error) {
		return outcome{Done: "resolved", Page: r.back()}, r.view.Resolve(r.Context(), o.Findings, o.Why)
	},
	"/findings/lift": func(r request, o order) (outcome, error) {
		return outcome{Done: "lifted", Page: r.back()}, r.view.Lift(r.Context(), o.Findings)
	},
	"/repos/{repo}/rescan": func(r request, _ order) (outcome, error) {
		return outcome{Done: "rescan", Page: fmt.Sprint("/repos/", r.id("repo"))}, r.view.Rescan(r.Context(), r.id("repo"))
	},
	"/repos/{repo}/audits": func(r request, o order) (outcome, error) {
		id, err := r.view.StartAudit(r.Context(), r.id("repo"), o.Scope, o.Approver)
		return outcome{"audit", id, fmt.Sprint("/audits/", id)}, err
	},
	"/audits/{audit}/decisions": func(r request, o order) (outcome, error) {
		if o.Answer != "confirm" && o.Answer != "reject" {
			return outcome{}, board.Refusal("the answer must be confirm or reject")
		}
		return outcome{Done: "decided", Page: fmt.Sprint("/audits/", r.id("audit"))}, r.view.Decide(r.Context(), r.id("audit"), o.Finding, o.Answer == "confirm", o.Why)
	},
}

func (act action) serve(w http.ResponseWriter, r request) error {
	r.Body = http.MaxBytesReader(w, r.Body, mostBody)
	o, err := readOrder(r.Request)
	if _, large := errors.AsType[*http.MaxBytesError](err); large {
		return board.Refusal(fmt.Sprintf("the request takes more than %d bytes", mostBody))
	} else if err != nil {
		return board.Refusal("the request cannot be read: " + err.Error())
	}
	done, err := act(r, o)
	if err != nil {
		return err
	} else if r.fromProgram() {
		return answer(w, r, http.StatusOK, "", done)
	}
	path, rawQuery, _ := strings.Cut(done.Page, "?")
	values, _ := url.ParseQuery(rawQuery) // What cannot be read is left out.
	http.Redirect(w, r.Request, link(path, values, "done", done.Done), http.StatusSeeOther)
	return nil
}

func readOrder(r *http.Request) (o order, err error) {
	if kind, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); kind == "application/json" && r.ContentLength != 0 {
		body := json.NewDecoder(r.Body)
		body.DisallowUnknownFields() // A misspelt expiry would suppress for good.
		err = body.Decode(&o)
		return o, err
	}
	if err := r.ParseForm(); err != nil {
		return o, err
	}
	form := r.PostForm
	o = order{nil, form.Get("why"), form.Get("expires"), form.Get("scope"), form.Get("approver"), form.Get("finding"), form.Get("answer")}
	for _, pick := range form["pick"] {
		repo, id, _ := strings.Cut(pick, "/")
		n, err := strconv.ParseInt(repo, 10, 64)
		if err != nil {
			return o, errors.New("a pick is not REPO_ID/FINDING_ID")
		}
		o.Findings = append(o.Findings, board.Pick{Repo: n, ID: id})
	}
	return o, nil
}

var findingsPage = regexp.MustCompile(`^/findings(/-?\d+/[a-z0-9-]+)?(\?|$)`)

// back is the page whose form was sent. It is never another site's.
func (r request) back() string {
	if page := r.PostForm.Get("back"); findingsPage.MatchString(page) {
		return page
	}
	return "/findings"
}
