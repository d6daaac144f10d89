package decide

import (
	"bytes"
	"encoding/json"
	"io"
	"slices"
	"strconv"
)

// WriteJSON renders the result for programs.
func (r Result) WriteJSON(w io.Writer) error {
	out := json.NewEncoder(w)
	out.SetIndent("", "  ")
	return out.Encode(r.ForJSON())
}

// ForJSON returns the value that WriteJSON encodes. Lists are never null.
func (r Result) ForJSON() any {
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
	return struct {
		Verdict   Verdict        `json:"verdict"`
		Scope     string         `json:"scope"`
		Coverage  []Coverage     `json:"coverage"`
		Partial   []Shortfall    `json:"partial"`
		Unclaimed map[string]int `json:"unclaimed"`
		Counts    Counts         `json:"counts"`
		Findings  []flat         `json:"findings"`
		Policy    PolicyReport   `json:"policy"`
	}{r.Verdict, r.Scope, append([]Coverage{}, r.Coverage...), append([]Shortfall{}, r.Partial...), r.Unclaimed, Count(r.Findings), findings, r.Policy}
}

type field struct {
	name  string
	value *int
}

// fields names every number of c, in the order that reports use.
func (c *Coverage) fields() (fields [len(Buckets) + 3]field) {
	fields[0] = field{"expected", &c.Expected}
	for i, b := range Buckets {
		fields[1+i] = field{string(b), &c.Counts[i]}
	}
	fields[len(fields)-2], fields[len(fields)-1] = field{"unexpected", &c.Unexpected}, field{"cached", &c.Cached}
	return fields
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
		out = strconv.AppendInt(append(out, `,"`+f.name+`":`...), int64(*f.value), 10)
	}
	return append(out, '}'), err
}

// UnmarshalJSON reads what MarshalJSON wrote, even if it has since been indented or reordered.
func (c *Coverage) UnmarshalJSON(data []byte) error {
	rest, cut := c.cutNumbers(data)
	if !cut {
		var object map[string]any
		if err := json.Unmarshal(data, &object); err != nil {
			return err
		}
		for _, f := range c.fields() {
			n, _ := object[f.name].(float64)
			*f.value = int(n)
		}
		rest = data
	}
	var texts coverageTexts
	err := json.Unmarshal(rest, &texts)
	c.Scanner, c.Within, c.Basis, c.Install = texts.Scanner, texts.Within, texts.Basis, texts.Install
	return err
}

// cutNumbers reads the numbers if they end the object just as MarshalJSON put them, and
// returns it without them. An export can read a million, and this is ten times as quick.
func (c *Coverage) cutNumbers(data []byte) (rest []byte, cut bool) {
	rest, fields := bytes.TrimSuffix(data, []byte("}")), c.fields()
	for _, f := range slices.Backward(fields[:]) {
		digits := rest[bytes.LastIndexByte(rest, ':')+1:]
		n, err := strconv.Atoi(string(digits))
		if rest, cut = bytes.CutSuffix(rest[:len(rest)-len(digits)], []byte(`,"`+f.name+`":`)); err != nil || !cut {
			return nil, false
		}
		*f.value = n
	}
	return append(slices.Clip(rest), '}'), true
}
