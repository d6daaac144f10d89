// Package dashboard serves the pages, the JSON API and the exports. It stands
// behind a signin.Guard, and shows and does only what a board.View allows.
package dashboard

import (
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strings"

	"secrev/app/board"
	"secrev/handlers/signin"
)

//go:embed static
var static embed.FS

type server struct {
	board   *board.Board
	log     *slog.Logger
	version string
}

// A request is one that has its view.
type request struct {
	*http.Request
	view *board.View
}

// New returns the handler of every path that no other part of the App has. version is the program's.
func New(b *board.Board, log *slog.Logger, version string) http.Handler {
	s, mux := &server{b, log, version}, http.NewServeMux()
	// Each of these is a page, and under /api the same data as JSON.
	for path, p := range map[string]struct {
		template string
		load     func(request) (any, error)
	}{
		"/overview":             {"overview", overview},
		"/repos":                {"repos", repos},
		"/repos/{repo}":         {"repo", repo},
		"/findings":             {"findings", findings},
		"/findings/{repo}/{id}": {"finding", finding},
		"/audits":               {"audits", audits},
		"/audits/{audit}":       {"audit", hearing},
		"/records":              {"records", records},
	} {
		handler := s.handle(func(w http.ResponseWriter, r request) error {
			data, err := p.load(r)
			if err != nil {
				return err
			}
			return answer(w, r, http.StatusOK, p.template, data)
		})
		mux.Handle("GET "+strings.Replace(path, "/overview", "/{$}", 1), handler)
		mux.Handle("GET /api"+path, handler)
	}
	for path, act := range actions {
		mux.Handle("POST "+path, s.handle(act.serve))
		mux.Handle("POST /api"+path, s.handle(act.serve))
	}
	for name, export := range map[string]func(http.ResponseWriter, request) error{
		"findings.sarif": s.exportSARIF, "findings.json": exportJSON, "events.csv": exportEvents, "coverage.csv": exportCoverage,
	} {
		mux.Handle("GET /export/"+name, s.handle(export))
	}
	mux.Handle("GET "+signin.StaticPrefix+"{file}", http.FileServerFS(static))
	// The Guard lets anyone get what lies under this prefix, so none of it may reach a page.
	mux.Handle(signin.StaticPrefix, http.NotFoundHandler())
	mux.Handle("/", s.handle(func(http.ResponseWriter, request) error { return board.ErrNotFound }))
	return mux
}

// errCut wraps a failure that came after the answer had begun.
var errCut = errors.New("the answer was cut short")

func (s *server) handle(serve func(http.ResponseWriter, request) error) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, plain *http.Request) {
		view, err := s.board.View(plain.Context(), signin.From(plain))
		r := request{plain, view}
		if err == nil {
			err = serve(w, r)
		}
		if err != nil {
			s.fail(w, r, err)
		}
	})
}

// A failure is the data of an answer that is no success.
type failure struct {
	Error string `json:"error"`
	Title string `json:"-"`
}

func (s *server) fail(w http.ResponseWriter, r request, err error) {
	status, f := http.StatusBadRequest, failure{err.Error(), "That was not done"}
	switch _, refused := errors.AsType[board.Refusal](err); {
	case refused:
	case errors.Is(err, board.ErrForbidden):
		status = http.StatusForbidden
	case errors.Is(err, board.ErrNotFound):
		status, f.Title = http.StatusNotFound, "Not found"
	default:
		if r.Context().Err() == nil {
			s.log.Error("the dashboard cannot answer", "route", r.Pattern, "error", err)
		}
		if errors.Is(err, errCut) {
			panic(http.ErrAbortHandler) // Half an export must not pass for a whole one.
		}
		status, f = http.StatusServiceUnavailable, failure{"nothing can be said of any repository just now; the log has the cause", "No answer"}
	}
	_ = answer(w, r, status, "failure", f) // It fails only if the sender has gone.
}

func (r request) fromProgram() bool { return strings.HasPrefix(r.URL.Path, signin.APIPrefix) }

// answer sends data as a page, or under /api as JSON.
func answer(w http.ResponseWriter, r request, status int, template string, data any) error {
	if !r.fromProgram() {
		return render(w, r, status, template, data)
	}
	body, err := json.Marshal(data)
	if err == nil && status == http.StatusOK && r.Method != http.MethodPost {
		body, err = withProblems(body, r.view.Problems)
	}
	if err == nil {
		send(w, status, "application/json", string(body)+"\n")
	}
	return err
}

// withProblems gives a JSON object, which has members, what each page has in its banner.
func withProblems(object []byte, problems []string) ([]byte, error) {
	list, err := json.Marshal(problems)
	return fmt.Appendf(nil, `{"problems":%s,%s`, list, object[1:]), err
}

func send(w http.ResponseWriter, status int, contentType, body string) {
	w.Header().Set("Content-Type", contentType)
	w.WriteHeader(status)
	_, _ = w.Write([]byte(body)) // It fails only if the sender has gone.
}
