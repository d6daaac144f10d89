package local

import (
	"compress/flate"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"

	"secrev/scan/osv"
)

// maxRecord is far above the largest real record.
const maxRecord = 64 << 20

// A place is the part of a file that holds one record, with its checksum.
type place struct {
	file         string
	offset, size int64
	sum          uint32
	deflated     bool
}

func (p *place) content() ([]byte, error) {
	file, err := os.Open(p.file)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	section := io.NewSectionReader(file, p.offset, p.size)
	if p.deflated {
		return readAll(flate.NewReader(section), nil)
	}
	return readAll(io.NopCloser(section), nil)
}

func (p *place) read() (r osv.Record, err error) {
	data, err := p.content()
	if err == nil && crc32.ChecksumIEEE(data) != p.sum {
		err = errors.New("it changed while it was in use")
	}
	if err == nil {
		err = json.Unmarshal(data, &r)
	}
	if err != nil {
		return r, fmt.Errorf("%s cannot be read: %w", p.file, err)
	}
	return r, nil
}

// readAll takes the results of an Open.
func readAll(content io.ReadCloser, err error) ([]byte, error) {
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(content, maxRecord))
	return data, errors.Join(err, content.Close())
}
