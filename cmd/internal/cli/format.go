package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"secrev/decide"
)

// Formats are the values of --format.
var Formats = []string{"text", "json", "sarif"}

// CheckFormat refuses any other.
func CheckFormat(format string) error {
	if !slices.Contains(Formats, format) {
		return fmt.Errorf("--format: there is no format %q; choose from: %s", format, strings.Join(Formats, ", "))
	}
	return nil
}

// Write renders a result in one of Formats.
func Write(out io.Writer, result decide.Result, format string, style decide.Style) error {
	switch format {
	case "json":
		return result.WriteJSON(out)
	case "sarif":
		return result.WriteSARIF(out, Version)
	}
	return style.Write(result, out)
}
