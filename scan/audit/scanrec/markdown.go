package scanrec

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"secrev/decide"
)

// maxRows bounds each list that a person reads. The JSON has all.
const maxRows = 200

// Markdown renders the record. All that a repository or a command wrote is in a Block or Inline.
func (r Record) Markdown() string {
	var out strings.Builder
	out.WriteString("# SCANREC\n\nNo model took part. A check that shows no command ran inside secrev, or not at all.\n\n## Checks\n")
	for _, c := range r.Checks {
		fmt.Fprintf(&out, "\n### %s: %s\n\n%s\n", Inline(c.Name), c.Status, Inline(c.Detail))
		if c.Run == nil {
			continue
		}
		fmt.Fprintf(&out, "\nCommand: %s\n\nExit code: %d\n\n", Inline(c.Run.Command), c.Run.Exit)
		switch {
		case c.Run.Output == "":
			out.WriteString("It printed nothing.\n")
		case c.Run.Cut:
			out.WriteString("The end of its output:\n\n" + Block(c.Run.Output))
		default:
			out.WriteString("Its output:\n\n" + Block(c.Run.Output))
		}
	}
	list := func(title string, rows []string, most int) {
		fmt.Fprintf(&out, "\n## %s (%d)\n", title, len(rows))
		for i, row := range rows[:min(len(rows), most)] {
			if i == 0 {
				out.WriteString("\n")
			}
			out.WriteString("- " + row + "\n")
		}
		if len(rows) > most {
			fmt.Fprintf(&out, "- and %d more, in the JSON\n", len(rows)-most)
		}
	}
	list("Rules that fired", each(r.Rules, Inline), len(r.Rules))
	list("Findings and gaps of tier 1", each(r.Findings, findingRow), maxRows)
	if r.Lockfiles.Previous != "" {
		list("Packages added, removed or changed", each(r.Lockfiles.Changes, changeRow), maxRows)
	}
	if len(r.Lockfiles.Unread) > 0 {
		list("Dependency files not fully read", each(r.Lockfiles.Unread, Inline), maxRows)
	}
	list("Statements of the repository's own licence", each(r.Licences.Own, func(s Statement) string { return Inline(s.File) + ": " + Inline(s.Licence) }), maxRows)
	list("Licences of packages", each(slices.Sorted(maps.Keys(r.Licences.Stated)), r.Licences.row), maxRows)
	fmt.Fprintf(&out, "\nNo file states the licence of %d of %s.\n", r.Licences.Unknown, decide.Plural(r.Licences.Packages, "package"))
	return out.String()
}

func each[T any](items []T, row func(T) string) (rows []string) {
	for _, item := range items {
		rows = append(rows, row(item))
	}
	return rows
}

func findingRow(f decide.Finding) string {
	row := fmt.Sprintf("%s %s %s %s", Inline(f.ID), f.Severity, Inline(f.Rule), Inline(f.Title))
	if len(f.Places) > 0 {
		row += " at " + Inline(f.Where())
	}
	if f.Suppression != nil {
		row += ", suppressed: " + Inline(f.Suppression.Justification)
	}
	return row
}

func changeRow(c Change) string {
	sides := slices.DeleteFunc([]string{strings.Join(c.From, ", "), strings.Join(c.To, ", ")}, func(side string) bool { return side == "" })
	return fmt.Sprintf("%s %s %s in %s", c.Kind, Inline(c.Name), strings.Join(each(sides, Inline), " to "), Inline(c.File))
}

func (l Licences) row(licence string) string {
	const few = 5
	packages := l.Stated[licence]
	return fmt.Sprintf("%s: %s, such as %s", Inline(licence), decide.Plural(len(packages), "package"), Inline(strings.Join(packages[:min(len(packages), few)], ", ")))
}
