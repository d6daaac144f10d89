package decide

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

// WriteJSON renders the result for programs. Lists are never null.
func (r Result) WriteJSON(w io.Writer) error {
	// flat repeats the first scanner and place, for readers that want only one.
	type flat struct {
		Finding
		Scanner string `json:"scanner"`
		Path    string `json:"path"`
		Line    int    `json:"line"`
		Commit  string `json:"commit"`
	}
	findings := make([]flat, len(r.Findings))
	for i, f := range r.Findings {
		at := f.First()
		findings[i] = flat{Finding: f, Path: at.Path, Line: at.Line, Commit: at.Commit}
		if len(f.Scanners) > 0 {
			findings[i].Scanner = f.Scanners[0]
		}
	}
	if r.Unclaimed == nil {
		r.Unclaimed = map[string]int{}
	}
	out := json.NewEncoder(w)
	out.SetIndent("", "  ")
	return out.Encode(struct {
		Verdict   Verdict        `json:"verdict"`
		Scope     string         `json:"scope"`
		Coverage  []Coverage     `json:"coverage"`
		Partial   []Shortfall    `json:"partial"`
		Unclaimed map[string]int `json:"unclaimed"`
		Counts    Counts         `json:"counts"`
		Findings  []flat         `json:"findings"`
		Policy    PolicyReport   `json:"policy"`
	}{r.Verdict, r.Scope, append([]Coverage{}, r.Coverage...), append([]Shortfall{}, r.Partial...), r.Unclaimed, Count(r.Findings), findings, r.Policy})
}

type field struct {
	name  string
	value *int
}

// fields names every number of c, in the order that reports use.
func (c *Coverage) fields() []field {
	fields := []field{{"expected", &c.Expected}}
	for i, b := range Buckets {
		fields = append(fields, field{string(b), &c.Counts[i]})
	}
	return append(fields, field{"unexpected", &c.Unexpected}, field{"cached", &c.Cached})
}

// coverageTexts are the members of a coverage's JSON that are not numbers.
type coverageTexts struct {
	Scanner string         `json:"scanner"`
	Within  map[string]int `json:"within,omitempty"`
	Basis   string         `json:"basis,omitempty"`
	Install string         `json:"install,omitempty"`
}

// MarshalJSON gives each bucket a key of its own.
func (c Coverage) MarshalJSON() ([]byte, error) {
	out, err := json.Marshal(coverageTexts{c.Scanner, c.Within, c.Basis, c.Install})
	out = bytes.TrimSuffix(out, []byte("}"))
	for _, f := range c.fields() {
		out = fmt.Appendf(out, ",%q:%d", f.name, *f.value)
	}
	return append(out, '}'), err
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (c *Coverage) UnmarshalJSON(data []byte) error {
	var texts coverageTexts
	var object map[string]any
	if err := errors.Join(json.Unmarshal(data, &texts), json.Unmarshal(data, &object)); err != nil {
		return err
	}
	c.Scanner, c.Within, c.Basis, c.Install = texts.Scanner, texts.Within, texts.Basis, texts.Install
	for _, f := range c.fields() {
		n, _ := object[f.name].(float64)
		*f.value = int(n)
	}
	return nil
}
