package mirror

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
)

// ErrOversize is wrapped by the error for a file, tree or message that is past its limit.
var ErrOversize = errors.New("it is too large")

// readAll closes the content, and returns it if it has at most limit bytes.
func (c Content) readAll(limit int64) ([]byte, error) {
	if c.Size > limit {
		_ = c.Close() // Nothing was read.
		return nil, fmt.Errorf("%w: the limit is %d MiB", ErrOversize, limit>>20)
	}
	data := make([]byte, c.Size)
	_, err := io.ReadFull(c, data)
	if closeErr := c.Close(); err == nil {
		err = closeErr
	}
	return data, err
}

// maxMessage is the largest commit or tag object that is read.
const maxMessage = 64 << 20

// parsed is a commit or tag object.
type parsed struct{ kind, header, message string }

func (r *Repo) parse(ctx context.Context, id string) (parsed, error) {
	c := r.cursor()
	defer c.Close()
	return c.parse(ctx, id)
}

func (c *Cursor) parse(ctx context.Context, id string) (parsed, error) {
	obj, err := c.load(ctx, id, maxMessage)
	if errors.Is(err, ErrOversize) {
		// This is no limit that a whole tree could be read in place of.
		err = fmt.Errorf("the message of %s is larger than %d MiB", id, maxMessage>>20)
	}
	header, message, _ := strings.Cut(string(obj.Data), "\n\n")
	return parsed{obj.Kind, header, message}, err
}

// fields returns the value of each header line with this name.
func (p parsed) fields(name string) []string {
	var values []string
	for line := range strings.SplitSeq(p.header, "\n") {
		if key, value, _ := strings.Cut(line, " "); key == name {
			values = append(values, value)
		}
	}
	return values
}

func (p parsed) field(name string) string { return append(p.fields(name), "")[0] }

// kinds returns the type of each id that the repository has.
func (g git) kinds(ctx context.Context, ids []string) (map[string]string, error) {
	kinds := make(map[string]string, len(ids))
	if len(ids) == 0 {
		return kinds, nil
	}
	out, err := g.run(ctx, ids, "cat-file", "--batch-check=%(objectname) %(objecttype)", "--buffer")
	for _, line := range out.records("\n") {
		if id, kind, _ := strings.Cut(line, " "); kind != "missing" {
			kinds[id] = kind
		}
	}
	return kinds, err
}
