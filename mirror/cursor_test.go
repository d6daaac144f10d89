package mirror_test

import (
	"errors"
	"fmt"
	"io"
	"strings"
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
		cursor := snapshot.Cursor()
		cursor.Expect(items)
		got := readInOrder(t, cursor, items, order)
		gittest.Same(t, "in the order "+order, got, want)
	}
}

// A long list goes to a process of its own, which damage or a change of order may end.
func TestCursorThroughALongList(t *testing.T) {
	t.Parallel()
	r := gittest.New(t)
	r.Commit("files", gittest.Files{"a": "A", "b": "B", "c": "C", "d": "D"})
	r.Lose(r.ID("HEAD:b"))
	r.Swap(r.ID("HEAD:c"), r.ID("HEAD:a"))
	repo, err := mirror.Open(t.Context(), r.Dir)
	gittest.Check(t, err)
	defer repo.Close()
	snapshot, err := repo.Tree(t.Context(), "HEAD")
	gittest.Check(t, err)
	files := snapshot.Steps[0].After
	expected := "0012" + strings.Repeat("03", 200) + "210"
	var items []mirror.Item
	for _, digit := range expected {
		items = append(items, files[digit-'0'])
	}
	for i, order := range []string{expected + "3", "03" + expected[1:], "00"} {
		cursor := snapshot.Cursor()
		cursor.Expect(items)
		got := readInOrder(t, cursor, files, order)
		gittest.Same(t, fmt.Sprint("in order ", i), got, strings.NewReplacer("0", "A", "1", "!", "2", "!", "3", "D").Replace(order))
	}
}

// readInOrder joins the contents, with "!" for a failure, and closes the cursor.
func readInOrder(t *testing.T, cursor *mirror.Cursor, items []mirror.Item, order string) (got string) {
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
	return got
}
