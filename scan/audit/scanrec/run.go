package scanrec

import (
	"context"
	"errors"
)

// Run makes the record. A check that fails or cannot run is no error.
func Run(context.Context, Input) (Record, error) { return Record{}, errors.ErrUnsupported }

// Markdown renders the record.
func (r Record) Markdown() string { return "" }
