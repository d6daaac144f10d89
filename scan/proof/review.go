// Package proof checks a model's findings against the code. A model's word
// settles nothing: a finding stands or falls only on quotes that are found in
// the files it names.
package proof

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"

	"github.com/google/jsonschema-go/jsonschema"

	"secrev"
	"secrev/decide"
)

// A Review is what a model read and what it claims, in the form of finding.schema.json.
type Review struct {
	Read     []string
	Findings []Claim
}

// A Claim is a finding as the model gave it.
type Claim struct {
	Title, CWE              string
	Severity                decide.Severity
	Status                  decide.Status
	Source, Sink, Guard     Citation
	Input, Consequence, Fix string
}

// A Citation quotes a place in the code.
type Citation struct {
	Path, Quote string
	// Line is a float because JSON Schema lets an integer be written as 4.0.
	Line float64
}

// RelativeTo turns each absolute path inside root, as an agent's tools give
// them, into the one that git has. root has no links in it.
func (r *Review) RelativeTo(root string) {
	shorten := func(name *string) {
		dir, err := filepath.EvalSymlinks(filepath.Dir(*name))
		if err != nil || !filepath.IsAbs(*name) {
			return
		}
		if inside, err := filepath.Rel(root, filepath.Join(dir, filepath.Base(*name))); err == nil && filepath.IsLocal(inside) {
			*name = inside
		}
	}
	for i := range r.Read {
		shorten(&r.Read[i])
	}
	for i := range r.Findings {
		c := &r.Findings[i]
		shorten(&c.Source.Path)
		shorten(&c.Sink.Path)
		shorten(&c.Guard.Path)
	}
}

// maxReview is far above what a model can write.
const maxReview = 16 << 20

// ReadFile reads a review, and refuses one that does not follow the schema.
func ReadFile(name string) (*Review, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // It is only read.
	data, err := io.ReadAll(io.LimitReader(file, maxReview+1))
	if err != nil {
		return nil, err
	}
	review, err := Parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return review, nil
}

// Parse reads a review, and refuses one that does not follow the schema.
func Parse(data []byte) (*Review, error) {
	if len(data) > maxReview {
		return nil, fmt.Errorf("it is larger than %d MiB", maxReview>>20)
	}
	text, err := decide.Text(data)
	if err != nil {
		return nil, err
	}
	var document any
	if err := json.Unmarshal(text, &document); err != nil {
		return nil, decide.LocateJSON(text, err)
	}
	var schema jsonschema.Schema
	if err := json.Unmarshal(secrev.FindingSchema, &schema); err != nil {
		return nil, err
	}
	resolved, err := schema.Resolve(nil)
	if err != nil {
		return nil, err
	}
	if err := resolved.Validate(document); err != nil {
		// The library names every schema on the way down; the last one is the place.
		cause := regexp.MustCompile(`^(?:validating \S+: )*validating (?:\S*/)?(\S+): `).ReplaceAllString(err.Error(), "$1: ")
		return nil, fmt.Errorf("it does not follow finding.schema.json: %s", cause)
	}
	var review Review
	return &review, json.Unmarshal(text, &review)
}
