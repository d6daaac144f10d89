package dashboard

import (
	"cmp"
	"fmt"
	"html/template"
	"reflect"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"secrev/app/alarm"
	"secrev/app/board"
	"secrev/app/night"
	"secrev/app/store"
	"secrev/decide"
)

var helpers = template.FuncMap{
	"number": number, "plural": plural, "label": label, "sentence": sentence, "clip": clip, "ago": ago, "date": date,
	"stamp":   func(t time.Time) string { return t.UTC().Format("2006-01-02 15:04 UTC") },
	"short":   decide.Short,
	"page":    alarm.Page,
	"add":     func(a, b int) int { return a + b },
	"lines":   func(text string) []string { return strings.Split(strings.TrimSpace(text), "\n") },
	"untab":   func(line string) string { return strings.ReplaceAll(line, "\t", "    ") },
	"options": options, "meter": meter, "charts": charts, "bar": bar,

	"state":   func(s string) board.State { return board.State(s) },
	"reach":   func(s string) board.Reach { return board.Reach(s) },
	"reading": func(s string) board.Reading { return board.Reading(s) },

	"reaches":      func() []board.Reach { return []board.Reach{board.Covered, board.Gaps, board.Behind, board.Skipped} },
	"readings":     func() []board.Reading { return board.Readings },
	"buckets":      func() []decide.Bucket { return decide.Buckets[:] },
	"nightBuckets": func() []night.Bucket { return night.Buckets },
	"verdicts":     func() []decide.Verdict { return verdicts },
	"kinds":        func() []decide.Kind { return board.Kinds },
	"severities":   func() []decide.Severity { return board.Severities },
	"evidences":    func() []decide.Evidence { return []decide.Evidence{decide.Oracle, decide.Model} },
	"tabs": func() []board.State {
		return append(append([]board.State{board.Unsuppressed}, board.States...), board.AnyState)
	},
}

// labels has the words for a person, where they are not simply a value's own.
var labels = map[any]string{
	board.Gaps: "Has gaps", board.Read: "Read in full", board.Partly: "In part", board.Gapped: "Has gaps", board.Absent: "Not installed",
	board.Needless: "Nothing to read", board.Off: "Not run", board.Uncounted: "Not counted", board.Resolved: "Rotated",
	decide.Dependency: "Dependency", decide.Infrastructure: "Infrastructure", decide.OptOut: "Opt-out", decide.Gap: "Coverage gap",
	decide.Oracle: "A scanner's rule", decide.Model: "A model's judgment",
	night.Skipped: "Skipped centrally", night.Marked: "Skipped by marker", store.EventResolved: "Rotated",
}

func label(value any) string { return cmp.Or(labels[value], capital(fmt.Sprint(value))) }

func capital(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if size == 0 || strings.HasPrefix(text, "secrev") {
		return text
	}
	return string(unicode.ToUpper(first)) + text[size:]
}

// sentence makes one of a clause.
func sentence(clause string) string { return strings.TrimSuffix(capital(clause), ".") + "." }

// clip bounds outside text in a list. Its own page has all of it.
func clip(most int, text string) string {
	if runes := []rune(text); len(runes) > most {
		return string(runes[:most/2]) + " … " + string(runes[len(runes)-most/2:])
	}
	return text
}

// number groups the digits of a count.
func number(n int) string {
	digits := strconv.Itoa(n)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

func plural(n int, noun string) string {
	return number(n) + strings.TrimPrefix(decide.Plural(n, noun), strconv.Itoa(n))
}

func date(t time.Time) string { return t.UTC().Format(time.DateOnly) }

func ago(then time.Time) string { return decide.Age(then, time.Now()) }

type option struct {
	Value, Label string
	Chosen       bool
}

// options returns those of a select element. values is any slice of strings.
func options(values any, chosen string) []option {
	list := reflect.ValueOf(values)
	options := make([]option, list.Len())
	for i := range options {
		value := list.Index(i)
		options[i] = option{value.String(), label(value.Interface()), value.String() == chosen}
		if value.Type() == reflect.TypeFor[string]() {
			options[i].Label = value.String() // A scanner's name stays as it is.
		}
	}
	return options
}
