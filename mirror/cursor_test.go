package mirror_test

import (
	"errors"
	"io"
	"testing"

	"secrev/internal/gittest"
	"secrev/mirror"
)

func TestCursorGivesEachItemItsOwnContent(t *testing.T) {
	t.Parallel()
	r := gittest.New(t)
	r.Commit("files", gittest.Files{"a": "A", "b": "B", "c": "C", "d": "D", "e": "E"})
	r.Lose(r.ID("HEAD:b"))
	r.Swap(r.ID("HEAD:c"), r.ID("HEAD:a"))
	repo, err := mirror.Open(t.Context(), r.Dir)
	gittest.Check(t, err)
	defer repo.Close()
	snapshot, err := repo.Tree(t.Context(), "HEAD")
	gittest.Check(t, err)
	items := snapshot.Steps[0].After

	// Each order leaves the repository's processes to the next.
	for order, want := range map[string]string{"01234": "A!!DE", "043": "AED", "0": "A", "3": "D", "000": "AAA"} {
		cursor, got := snapshot.Cursor(), ""
		cursor.Expect(items)
		for _, digit := range order {
			var data []byte
			content, err := cursor.Open(t.Context(), items[digit-'0'])
			if err == nil {
				data, err = io.ReadAll(content)
				err = errors.Join(err, content.Close())
			}
			if err != nil {
				data = []byte("!")
			}
			got += string(data)
		}
		cursor.Close()
		gittest.Same(t, "in the order "+order, got, want)
	}
}
