package deep

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"secrev/decide"
	"secrev/scan"
	"secrev/scan/deep/shown"
)

// The bounds of what one request shows. A longer file is sent in parts, and each
// repeats up to overlap lines of the one before.
const (
	batchBytes = 32 << 10
	batchFiles = 8
	overlap    = 20
)

// entrySigns are what common frameworks write where they take a request, an event or a message.
var entrySigns = strings.Fields(`.route( @app. @router. .get("/ .get('/ .post("/ .post('/ .put("/ .put('/ .delete("/ .delete('/ (req,
	urlpatterns (request) (request, (request: lambda_handler exports.handler NextRequest http.ResponseWriter *gin.Context echo.Context
	[HttpGet [HttpPost [ApiController .MapGet( .MapPost( @GetMapping @PostMapping @RequestMapping @Controller HttpServletRequest
	$_GET $_POST $_REQUEST ApplicationController pull_request_target`)

// rankOf is higher for a file that should be read sooner. One that has changed
// since it was read goes before one that never was.
func rankOf(u *unit, readBefore bool) int {
	rank := 0
	for _, sign := range []struct {
		holds  bool
		weight int
	}{
		{!u.aside, 100},
		{slices.ContainsFunc(entrySigns, func(sign string) bool { return strings.Contains(u.Text, sign) }), 4},
		{scan.Area(u.Item) != "", 3},
		{slices.ContainsFunc(u.hints, func(f decide.Finding) bool { return f.Severity.Serious() }), 2},
		{len(u.hints) > 0, 1},
		{readBefore, 1},
	} {
		if sign.holds {
			rank += sign.weight
		}
	}
	return rank
}

// A batch is neighbouring files that are sent together, or one long file.
type batch []*unit

func (b batch) rank() int {
	return slices.MaxFunc(b, func(x, y *unit) int { return cmp.Compare(x.rank, y.rank) }).rank
}

// batches returns the units that are not yet detected, the highest rank first.
// All units are packed, in their order, so that a review that resumes has the
// same batches, and finds its saved answers.
func batches(units []*unit) []batch {
	var all []batch
	size := 0
	for i, u := range units {
		if i == 0 || !all[len(all)-1].takes(u, size) {
			all, size = append(all, nil), 0
		}
		all[len(all)-1], size = append(all[len(all)-1], u), size+len(u.Text)
	}
	for i, b := range all {
		all[i] = slices.DeleteFunc(b, func(u *unit) bool { return u.detected })
	}
	all = slices.DeleteFunc(all, func(b batch) bool { return len(b) == 0 })
	slices.SortStableFunc(all, func(a, b batch) int { return cmp.Compare(b.rank(), a.rank()) })
	return all
}

// takes reports whether u joins a batch of size bytes. One that is half full ends with its folder.
func (b batch) takes(u *unit, size int) bool {
	last, share := b[len(b)-1], 1
	if path.Dir(last.Name) != path.Dir(u.Name) {
		share = 2
	}
	return last.aside == u.aside && len(b) < batchFiles/share && size+len(u.Text) <= batchBytes/share
}

// A piece is a part of a unit.
type piece struct {
	shown.Part
	unit *unit
}

// requests returns what each request of a pass shows. Together they hold every line.
func (b batch) requests() [][]piece {
	if u := b[0]; len(u.Text) > batchBytes {
		var all [][]piece
		for first, lines := 1, len(u.Lines()); ; {
			part := u.From(first, batchBytes)
			if all = append(all, []piece{{part, u}}); part.Last >= lines {
				return all
			}
			first = part.Last + 1 - min(overlap, (part.Last-part.First)/4)
		}
	}
	var pieces []piece
	for _, u := range b {
		pieces = append(pieces, piece{u.Whole(), u})
	}
	return [][]piece{pieces}
}

// halve splits a request that a model finds too large, or returns nil if it is too small for that.
func halve(pieces []piece) [][]piece {
	if n := len(pieces); n > 1 {
		return [][]piece{pieces[:n/2], pieces[n/2:]}
	}
	front, back := pieces[0], pieces[0]
	lines := front.Last - front.First + 1
	if lines < 2*overlap {
		return nil
	}
	front.Last = front.First + lines/2
	back.First = front.Last - overlap/4
	return [][]piece{{front}, {back}}
}
