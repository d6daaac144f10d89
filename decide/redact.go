package decide

import "slices"

// Redacted returns r with redact applied to all text that came from a
// repository, a person or a program's error. Scanners redact their own excerpts.
func (r Result) Redacted(redact func(string) string) Result {
	r.Scope = redact(r.Scope)
	r.Findings = slices.Clone(r.Findings)
	for i, f := range r.Findings {
		f.Note = redact(f.Note)
		f.Places = slices.Clone(f.Places)
		for j := range f.Places {
			f.Places[j].Path, f.Places[j].Within = redact(f.Places[j].Path), redact(f.Places[j].Within)
		}
		if f.Suppression != nil {
			f.Suppression = new(f.Suppression.redacted(redact))
		}
		r.Findings[i] = f
	}
	r.Policy.File, r.Policy.Shadows = redact(r.Policy.File), slices.Clone(r.Policy.Shadows)
	for i, file := range r.Policy.Shadows {
		r.Policy.Shadows[i] = redact(file)
	}
	r.Policy.Exclude = redactExclusions(r.Policy.Exclude, redact)
	r.Policy.Problems = slices.Clone(r.Policy.Problems)
	for i := range r.Policy.Problems {
		r.Policy.Problems[i].Entry = redact(r.Policy.Problems[i].Entry)
	}
	return r
}

// Redacted returns p in a form that is safe to store.
func (p Policy) Redacted(redact func(string) string) Policy {
	p.Broken = redact(p.Broken)
	p.Exclude = redactExclusions(p.Exclude, redact)
	p.Suppressions = slices.Clone(p.Suppressions)
	for i, s := range p.Suppressions {
		p.Suppressions[i] = s.redacted(redact)
	}
	return p
}

// redacted covers the id too, where people paste the secret itself by mistake.
func (s Suppression) redacted(redact func(string) string) Suppression {
	if !IsID(s.ID) {
		s.ID = redact(s.ID)
	}
	s.Justification, s.Expires = redact(s.Justification), redact(s.Expires)
	return s
}

func redactExclusions(list []Exclusion, redact func(string) string) []Exclusion {
	list = slices.Clone(list)
	for i, e := range list {
		list[i] = Exclusion{redact(e.Path), redact(e.Justification)}
	}
	return list
}
