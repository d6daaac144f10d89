package dashboard

import (
	"bufio"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"secrev/app/board"
	"secrev/app/store"
	"secrev/decide"
)

// download streams a file.
func download(w http.ResponseWriter, name, contentType string, write func(io.Writer) error) error {
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("Content-Disposition", `attachment; filename="secrev-`+name+`"`)
	out := bufio.NewWriterSize(w, 64<<10)
	if err := errors.Join(write(out), out.Flush()); err != nil {
		return fmt.Errorf("%w: %w", errCut, err)
	}
	return nil
}

// exportResults sends head, which is not empty, with one more member: a list that has an entry for each repository.
func exportResults(w http.ResponseWriter, r request, extension, contentType string, head map[string]any, list string,
	entry func(*board.Repo, decide.Result, []string) any,
) error {
	q := r.query()
	filter := q.filter(r.view)
	start, err := json.Marshal(head)
	if err := errors.Join(q.err, err); err != nil {
		return err
	}
	return download(w, "findings-"+date(r.view.Now)+extension, contentType, func(out io.Writer) error {
		fmt.Fprintf(out, "%s,%q:[\n", start[:len(start)-1], list)
		encoder, comma := json.NewEncoder(out), ""
		err := r.view.Results(filter, func(repo *board.Repo, result decide.Result, doubts []string) error {
			fmt.Fprint(out, comma)
			comma = ","
			return encoder.Encode(entry(repo, result, doubts))
		})
		if err == nil {
			fmt.Fprintln(out, "]}")
		}
		return err
	})
}

func (s *server) exportSARIF(w http.ResponseWriter, r request) error {
	return exportResults(w, r, ".sarif", "application/sarif+json", decide.SARIFHead(), "runs",
		func(repo *board.Repo, result decide.Result, doubts []string) any {
			result.Unclaimed = map[string]int{}
			run := result.SARIFRun(s.version, doubts)
			run["automationDetails"] = map[string]string{"id": "secrev/" + repo.Name + "/"}
			if repo.URL != "" {
				run["versionControlProvenance"] = []map[string]string{{"repositoryUri": repo.URL}}
			}
			return run
		})
}

func exportJSON(w http.ResponseWriter, r request) error {
	head := map[string]any{"verdict": r.view.Verdict, "problems": r.view.Problems, "exported_at": r.view.Now.UTC()}
	return exportResults(w, r, ".json", "application/json", head, "repositories",
		func(repo *board.Repo, result decide.Result, doubts []string) any {
			return map[string]any{"id": repo.ID, "name": repo.Name, "doubts": doubts, "result": result.ForJSON()}
		})
}

// formula matches where a spreadsheet could begin one. Some trim a cell first, some
// take the full-width signs as well, and some start a new cell after each semicolon.
var formula = regexp.MustCompile(`(^|;)([\pZ"]*[-=+@－＝＋＠])`)

// cell keeps outside text on one line, and from running as a formula.
func cell(text string) string {
	text = decide.Printable(text)
	if first, _ := utf8.DecodeRuneInString(text); text == "" || (unicode.IsLetter(first) || unicode.IsDigit(first)) && !strings.Contains(text, ";") {
		return text // Most are, and this is far quicker.
	}
	return formula.ReplaceAllString(text, "$1'$2")
}

// exportCSV sends what rows writes of the request's period.
func exportCSV(w http.ResponseWriter, r request, name string, header []string, rows func(store.Period, func([]string) error) error) error {
	q := r.query()
	period := q.period(r.view.Now)
	if q.err != nil {
		return q.err
	}
	return download(w, name+"-"+date(period.From)+"-to-"+date(period.To)+".csv", "text/csv; charset=utf-8", func(out io.Writer) error {
		table := csv.NewWriter(out)
		err := errors.Join(table.Write(header), rows(period, table.Write))
		table.Flush()
		return errors.Join(err, table.Error())
	})
}

func exportEvents(w http.ResponseWriter, r request) error {
	header := strings.Fields("time repo_id repo finding event by reason expires source kind severity rule title path line commit")
	return exportCSV(w, r, "events", header, func(p store.Period, write func([]string) error) error {
		return r.view.Events(r.Context(), p, func(e board.Event) error {
			row := []string{e.At.UTC().Format(time.RFC3339), strconv.FormatInt(e.RepoID, 10)}
			for _, text := range []string{
				e.RepoName, e.Finding, string(e.What), e.By, e.Reason, e.Expires, e.Source,
				string(e.Kind), string(e.Severity), e.Rule, e.Title, e.Place.Path, strconv.Itoa(e.Place.Line), e.Place.Commit,
			} {
				row = append(row, cell(text))
			}
			return write(row)
		})
	})
}

func exportCoverage(w http.ResponseWriter, r request) error {
	header := strings.Fields("date repo_id repo night cause verdict blocking gaps suppressed scanner expected")
	for _, b := range decide.Buckets {
		header = append(header, string(b))
	}
	return exportCSV(w, r, "coverage", header, func(p store.Period, write func([]string) error) error {
		return r.view.Coverage(r.Context(), p, func(day string, repo store.RepoDay) error {
			start := []string{
				day, strconv.FormatInt(repo.ID, 10), cell(repo.Name), string(repo.Bucket), cell(repo.Cause), string(repo.Verdict),
				strconv.Itoa(repo.Counts.Blocking), strconv.Itoa(repo.Counts.Gaps), strconv.Itoa(repo.Counts.Suppressed),
			}
			if len(repo.Coverage) == 0 {
				repo.Coverage = []decide.Coverage{{}} // One that nothing read is the row that matters most.
			}
			row := make([]string, 0, len(header))
			for _, c := range repo.Coverage {
				row = append(append(row[:0], start...), c.Scanner, strconv.Itoa(c.Expected))
				for _, n := range c.Counts {
					row = append(row, strconv.Itoa(n))
				}
				if err := write(row); err != nil {
					return err
				}
			}
			return nil
		})
	})
}
