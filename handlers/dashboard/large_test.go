package dashboard_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"secrev/app/board"
	"secrev/app/night"
	"secrev/app/store"
	"secrev/decide"
	"secrev/internal/gittest"
)

func TestPagesOfManyRepositoriesJoinUpToTheWholeList(t *testing.T) {
	const repos, each = 230, 4
	s := newSite(t)
	s.write(func(tx *store.Tx) {
		for id := int64(1); id <= repos; id++ {
			scanned(tx, id, fmt.Sprint("acme/r", id))
			for n := range int64(each) {
				tx.Now = tx.Now.Add(time.Duration(id*n%7-3) * time.Millisecond)
				found(tx, id, decide.Code, board.Severities[(id+n*n)%4], fmt.Sprintf("flaw %d of acme/r%d", n, id), "a.py")
			}
		}
	})
	whole := api[board.Findings](s, token, "/api/findings?per_page=1000").Items
	gittest.Same(t, "findings", len(whole), repos*each)
	for _, f := range whole {
		if !strings.HasSuffix(f.Title, " of "+f.RepoName) {
			t.Fatalf("%s has %q", f.RepoName, f.Title)
		}
	}
	for _, size := range []int{1, 7, 50} {
		for _, number := range []int{1, 2, 5, repos * each / size} {
			page := api[board.Findings](s, token, fmt.Sprintf("/api/findings?per_page=%d&page=%d", size, number))
			gittest.Same(t, fmt.Sprint("page ", number, " of size ", size), []any{page.Total, page.Items}, []any{len(whole), whole[(number-1)*size : number*size]})
		}
	}
}

func TestCoverageExportHasEachNightOnceAndInOrder(t *testing.T) {
	s := newSite(t)
	var want []string
	s.write(func(tx *store.Tx) {
		for age := 6; age > 0; age-- {
			began := tx.Now.UTC().AddDate(0, 0, -age)
			rows := []night.Repo{{ID: int64(age), Name: "acme/api", Bucket: night.Current}}
			tx.RecordNight(night.Judge(night.Facts{StartedAt: began, Expected: 1}, rows), rows)
			want = append(want, fmt.Sprint(began.Format(time.DateOnly), ",", age))
		}
	})
	var got []string
	for line := range strings.Lines(s.get(token, "/export/coverage.csv", 200)) {
		start, _, _ := strings.Cut(line, ",acme/api,")
		got = append(got, start)
	}
	gittest.Same(t, "nights", got[1:], want)
}

func TestADamagedFindingIsNoPass(t *testing.T) {
	s := newSite(t)
	s.write(func(tx *store.Tx) {
		scanned(tx, 1, "acme/api")
		found(tx, 1, decide.Secret, decide.Critical, "leak", "a.sh")
	})
	_, err := s.store.DB().ExecContext(t.Context(), `UPDATE findings SET data = '{'`)
	gittest.Check(t, err)
	s.get(token, "/api/overview", 503)
}
