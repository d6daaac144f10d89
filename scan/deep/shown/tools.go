package shown

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"secrev/scan/model"
	"secrev/scan/proof"
)

// The bounds on what one call returns.
const (
	maxRead    = 16 << 10
	maxNames   = 200
	maxMatches = 50
	maxRow     = 240
)

// Tools describes what Run can do.
var Tools = []model.Tool{{
	Name: "read", Description: "Returns a file's lines, from the first or from a given one, up to 16 KB.",
	Schema: json.RawMessage(`{"type":"object","properties":{"path":{"type":"string"},"line":{"type":"integer"}},"required":["path"]}`),
}, {
	Name: "list", Description: "Lists the files and folders in a folder. The path of the root is empty.",
	Schema: json.RawMessage(`{"type":"object","properties":{"path":{"type":"string"}},"required":["path"]}`),
}, {
	Name: "search", Description: "Finds the lines that hold a text, in any case, in all files or under a path. The text is no pattern.",
	Schema: json.RawMessage(`{"type":"object","properties":{"text":{"type":"string"},"path":{"type":"string"}},"required":["text"]}`),
}}

// Run answers a call from redacted text and names alone, so that no answer
// depends on a secret. It never repeats the model's input.
func (t *Tree) Run(call model.Call) model.Result { return t.Watch(call, func(Part) {}) }

// Watch is Run, and tells saw of the lines that a read shows.
func (t *Tree) Watch(call model.Call, saw func(Part)) model.Result {
	text, err := t.run(call, saw)
	if err != nil {
		return model.Result{ID: call.ID, Text: err.Error(), Failed: true}
	}
	return model.Result{ID: call.ID, Text: text}
}

func (t *Tree) run(call model.Call, saw func(Part)) (string, error) {
	var in struct {
		Path, Text string
		Line       int
	}
	if json.Unmarshal([]byte(call.Input), &in) != nil {
		return "", errors.New("the input does not follow the tool's schema")
	}
	name := proof.Citation{Path: "/" + in.Path}.File()[1:]
	switch call.Name {
	case "read":
		return t.read(name, in.Line, saw)
	case "list":
		return t.list(name)
	case "search":
		return t.search(name, in.Text)
	}
	return "", errors.New("there is no such tool; there are read, list and search")
}

func (t *Tree) read(name string, line int, saw func(Part)) (string, error) {
	f := t.Named(name)
	if f == nil {
		return "", proof.ErrNoFile
	} else if f.Err != nil {
		return "", errors.New("the file is too large, is not text, or cannot be read")
	}
	part := f.From(line, maxRead)
	if text := part.String(); len(text) <= 2*maxRead {
		saw(part)
		return text, nil
	}
	return "", errors.New("that line is too long to show; search shows a piece of it")
}

// under reports whether a file is at a path or below it, and what follows the path.
func (f *File) under(path string) (rest string, inside bool) {
	if path == "" || f.Name == path {
		return f.Name, true
	}
	return strings.CutPrefix(f.Name, path+"/")
}

func (t *Tree) list(folder string) (string, error) {
	var rows []string
	for _, f := range t.files {
		rest, inside := f.under(folder)
		row := Row("", strings.SplitAfter(rest, "/")[0])
		if inside && (len(rows) == 0 || rows[len(rows)-1] != row) {
			rows = append(rows, row)
		}
	}
	if len(rows) == 0 {
		return "", errors.New("there is no such folder")
	}
	return listing("names", rows, maxNames), nil
}

func (t *Tree) search(folder, text string) (string, error) {
	if text = strings.ToLower(text); strings.TrimSpace(text) == "" {
		return "", errors.New("the text is empty")
	}
	var rows []string
	for _, f := range t.files {
		if _, inside := f.under(folder); !inside || len(rows) > maxMatches || !strings.Contains(strings.ToLower(f.Text), text) {
			continue
		}
		for i, line := range f.Lines() {
			if at := strings.Index(strings.ToLower(line), text); at >= 0 && len(rows) <= maxMatches {
				from := max(min(at-maxRow/2, len(line)-maxRow), 0)
				rows = append(rows, Row(fmt.Sprintf("%s:%d", f.Name, i+1), strings.ToValidUTF8(line[from:min(from+maxRow, len(line))], "")))
			}
		}
	}
	if len(rows) == 0 {
		return "No line holds it.", nil
	}
	return listing("matches", rows, maxMatches), nil
}

func listing(label string, rows []string, most int) string {
	if len(rows) > most {
		return Fence(label, strings.Join(rows[:most], "")) + "There are more. Ask for less.\n"
	}
	return Fence(label, strings.Join(rows, ""))
}

// In reports whether a file is at a path or below it. The path of the root is empty.
func (f *File) In(path string) bool {
	_, inside := f.under(path)
	return inside
}
