package scanrec

import (
	"strings"

	"secrev/decide"
)

// Block returns outside text as a fenced block of Markdown that ends in a
// newline. Each line stands behind a margin, so that none can close the fence
// or, in the raw file, pass for one of ours.
func Block(text string) string {
	var out strings.Builder
	for line := range strings.SplitSeq(strings.TrimSuffix(text, "\n"), "\n") {
		cells := strings.Split(strings.TrimSuffix(line, "\r"), "\t")
		for i, cell := range cells {
			cells[i] = decide.Printable(cell)
		}
		out.WriteString("| " + strings.Join(cells, "\t") + "\n")
	}
	return "```text\n" + out.String() + "```\n"
}

// Inline returns outside text as a code span on one line. It is not for a table's cell.
func Inline(text string) string {
	text = decide.Printable(text)
	longest, run := 0, 0
	for _, r := range text {
		if run++; r != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	if longest > 0 || text == "" {
		text = " " + text + " "
	}
	ticks := strings.Repeat("`", longest+1)
	return ticks + text + ticks
}
