package decide

// A Bucket says what became of one item that a scanner was expected to read.
type Bucket string

// Every expected item lands in exactly one of these.
const (
	Checked     Bucket = "checked"     // examined now, or earlier with the same inputs
	Partial     Bucket = "partial"     // examined; the tool could not parse all of it
	Excluded    Bucket = "excluded"    // left out by a justified rule
	Opaque      Bucket = "opaque"      // nothing to read: submodule, LFS pointer, encrypted archive
	Deferred    Bucket = "deferred"    // left, by name, to a later trigger
	Unavailable Bucket = "unavailable" // the tool is not installed; a gap if it is required
	Unparsed    Bucket = "unparsed"    // gap: could not be read
	Oversize    Bucket = "oversize"    // gap: past a stated limit
	Failed      Bucket = "failed"      // gap: error, crash, time-out or refusal
	Missing     Bucket = "missing"     // gap: the scanner said nothing of it
)

// Buckets lists the buckets in the order that reports use, the worst last.
var Buckets = [...]Bucket{Checked, Partial, Excluded, Opaque, Deferred, Unavailable, Unparsed, Oversize, Failed, Missing}

// IsGap reports whether an item in this bucket is always a gap.
func (b Bucket) IsGap() bool {
	return b == Unparsed || b == Oversize || b == Failed || b == Missing
}
