package mirror

import (
	"bufio"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"io"
	"strconv"
	"strings"
)

// A header is the line with which cat-file announces an object, and the hash
// that the content is then written to.
type header struct {
	id   string
	size int64
	sum  hash.Hash
}

func parseHeader(line string) (header, error) {
	id, kindAndSize, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
	_, digits, found := strings.Cut(kindAndSize, " ")
	if !found {
		return header{}, fmt.Errorf("object %s is missing from the repository, or damaged", id)
	}
	size, err := strconv.ParseInt(digits, 10, 64)
	h := header{id, size, sha1.New()}
	if len(id) == 2*sha256.Size {
		h.sum = sha256.New()
	}
	h.sum.Write([]byte(kindAndSize + "\x00"))
	return h, err
}

// end reads the newline after the content, and compares the hash with the id.
func (h header) end(out *bufio.Reader) error {
	if _, err := out.ReadByte(); err != nil {
		return io.ErrUnexpectedEOF
	}
	if hex.EncodeToString(h.sum.Sum(nil)) != h.id {
		return fmt.Errorf("object %s is damaged: its content does not match its id", h.id)
	}
	return nil
}

// verify checks objects against their ids, in one stream. git lists a tree
// without doing so, and other content under its id would hide files.
func (g git) verify(ctx context.Context, names []string) error {
	if len(names) == 0 {
		return nil
	}
	b, err := g.stream(ctx, names)
	if err != nil {
		return err
	}
	buffer := make([]byte, 32<<10)
	for range names {
		line, err := b.out.ReadString('\n')
		var h header
		if err == nil {
			h, err = parseHeader(line)
		}
		if err == nil {
			_, err = io.CopyBuffer(h.sum, io.LimitReader(b.out, h.size), buffer)
		}
		if err == nil {
			err = h.end(b.out)
		}
		if err != nil {
			return b.end(err)
		}
	}
	_ = b.end(io.EOF) // All that it had to say has been read.
	return nil
}
