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
	"slices"
	"sync"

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
	Title    string          `json:"title"`
	CWE      string          `json:"cwe"`
	Severity decide.Severity `json:"severity"`
	Status   decide.Status   `json:"status"`
	Source   Citation        `json:"source,omitzero"`
	// Steps is the path from Source to Sink.
	Steps       []Citation `json:"steps,omitempty"`
	Sink        Citation   `json:"sink,omitzero"`
	Guard       Citation   `json:"guard,omitzero"`
	Input       string     `json:"input,omitempty"`
	Consequence string     `json:"consequence,omitempty"`
	Fix         string     `json:"fix,omitempty"`
}

// Citations returns those that the claim has, from the sink back to the source, and then the guard.
func (c Claim) Citations() []Citation {
	all := slices.Concat([]Citation{c.Guard, c.Source}, c.Steps, []Citation{c.Sink})
	slices.Reverse(all)
	return slices.DeleteFunc(all, func(cited Citation) bool { return cited.Path == "" })
}

// A Citation quotes a place in the code.
type Citation struct {
	Path string `json:"path"`
	// Line is a float because JSON Schema lets an integer be written as 4.0.
	Line  float64 `json:"line,omitempty"`
	Quote string  `json:"quote,omitempty"`
}

// File returns the tidied path. It is looked up among git's names, never opened.
func (c Citation) File() string { return cleanPath(c.Path) }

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
		for j := range c.Steps {
			shorten(&c.Steps[j].Path)
		}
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
func Parse(data []byte) (*Review, error) { return parse(data, reviewSchema) }

// ParseClaims reads a review that need not say what was read, for a caller who knows.
func ParseClaims(data []byte) ([]Claim, error) {
	review, err := parse(data, claimsSchema)
	if err != nil {
		return nil, err
	}
	return review.Findings, nil
}

var reviewSchema, claimsSchema = schemaWithout(""), schemaWithout("read")

// schemaWithout returns finding.schema.json, in which one member is not required.
func schemaWithout(optional string) func() (*jsonschema.Resolved, error) {
	return sync.OnceValues(func() (*jsonschema.Resolved, error) {
		var schema jsonschema.Schema
		if err := json.Unmarshal(secrev.FindingSchema, &schema); err != nil {
			return nil, err
		}
		schema.Required = slices.DeleteFunc(schema.Required, func(name string) bool { return name == optional })
		return schema.Resolve(nil)
	})
}

func parse(data []byte, schema func() (*jsonschema.Resolved, error)) (*Review, error) {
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
	resolved, err := schema()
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
