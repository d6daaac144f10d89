package dashboard

import (
	"fmt"

	"secrev/app/board"
	"secrev/scan/model"
)

// A rect is one of an SVG whose view box is 100 by 100.
type rect struct {
	X, Y, W, H   float64
	Class, Title string
}

// leastShare keeps one in thousands visible.
const leastShare = 0.8

func share(part, whole float64) float64 {
	if part <= 0 || whole <= 0 {
		return 0
	}
	return max(leastShare, 100*part/whole)
}

// meter divides a bar among the reaches. What is not covered is drawn over what is, from the right.
func meter(o board.Overview) []rect {
	rects, x := []rect{{W: share(float64(o.Reach[board.Covered]), float64(o.Reach[board.Covered])), H: 100, Class: string(board.Covered)}}, 100.0
	for _, reach := range []board.Reach{board.Skipped, board.Behind, board.Gaps} {
		w := share(float64(o.Reach[reach]), float64(o.Repositories))
		x -= w
		rects = append(rects, rect{X: x, W: w, H: 100, Class: string(reach)})
	}
	return rects
}

// bar is a part of a whole. It is full only if the part is.
func bar(part, whole int) []rect {
	if whole == 0 {
		return nil
	}
	return []rect{{W: 100 - share(float64(whole-part), float64(whole)), H: 100, Class: string(board.Covered)}}
}

// A chart has a column for each day. A day without a value has none, and so is not taken for a zero.
type chart struct {
	Title, Latest, Top, From, To string
	Rects                        []rect
}

// A column is a day's value. Its lower part stands on the axis, and its upper part on that.
type column struct {
	lower, upper float64
	says         string
}

func newChart(title string, days []board.Day, lower, upper string, top func(float64) string, value func(board.Day) (column, bool)) chart {
	c, most := chart{Title: title, Latest: "No night yet", From: days[0].Date, To: days[len(days)-1].Date}, 0.0
	for _, day := range days {
		col, _ := value(day)
		most = max(most, col.lower+col.upper)
	}
	c.Top = top(most)
	step := 100 / float64(len(days))
	for i, day := range days {
		col, known := value(day)
		if !known {
			continue
		}
		if c.Latest = col.says; i < len(days)-2 {
			c.Latest += " on " + day.Date
		}
		x, w, title := (float64(i)+0.14)*step, 0.72*step, day.Date+": "+col.says
		low, high := share(col.lower, most), share(col.upper, most)
		c.Rects = append(c.Rects, rect{x, 100 - low, w, low, lower, title}, rect{x, max(0, 100-low-high), w, high, upper, title})
		if low+high == 0 {
			c.Rects = append(c.Rects, rect{x, 98, w, 2, "zero", title})
		}
	}
	return c
}

func charts(days []board.Day) []chart {
	count := func(n float64) string { return number(int(n)) }
	return []chart{
		newChart("Coverage, each night", days, "covered", "gaps", count, func(d board.Day) (column, bool) {
			return column{float64(d.Covered), float64(d.Repositories - d.Covered), number(d.Covered) + " of " + number(d.Repositories) + " covered"}, d.Night
		}),
		newChart("Open findings, each night", days, "blocking", "gaps", count, func(d board.Day) (column, bool) {
			return column{float64(d.Blocking), float64(d.Gaps), fmt.Sprintf("%s blocking, %s", number(d.Blocking), plural(d.Gaps, "gap"))}, d.Night
		}),
		newChart("Spend on models, each day", days, "spend", "spend", func(n float64) string { return model.Money(n).String() }, func(d board.Day) (column, bool) {
			return column{float64(d.Spent), 0, d.Spent.String()}, true
		}),
	}
}
