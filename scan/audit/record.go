package audit

import (
	"slices"

	"secrev/decide"
	"secrev/scan/audit/sandbox"
	"secrev/scan/proof"
)

// Advisory is the only verdict of an audit.
const Advisory = "ADVISORY"

// A Record is the final SECREC. Code assembles it, and no model writes in it
// but where a field says so. All its text is redacted, and none is escaped.
type Record struct {
	Verdict string `json:"verdict"`
	Scope   string `json:"scope"`
	// Subject names the repository or folder.
	Subject string `json:"subject"`
	// Scanned is tier 1's verdict line, and Read what the models were shown between them.
	Scanned string  `json:"scanned"`
	Read    Reading `json:"read"`
	// Paths is what a model took the scope to mean, with "" for the root. Unread has the files there that no step read whole.
	Paths      []string   `json:"scope_paths"`
	Unread     []Unread   `json:"unread"`
	Invariants Invariants `json:"invariants"`
	// NoSandbox says why some step could run no command, or is empty.
	NoSandbox string `json:"no_sandbox,omitempty"`
	// Findings has the whole register in its order, and then the appendix.
	Findings  []Outcome  `json:"findings"`
	WorkItems []WorkItem `json:"work_items"`
	Request   Request    `json:"decision_request"`
}

// Finding returns the outcome with an id.
func (r Record) Finding(id string) (Outcome, bool) {
	if i := slices.IndexFunc(r.Findings, func(o Outcome) bool { return o.ID == id }); i >= 0 {
		return r.Findings[i], true
	}
	return Outcome{}, false
}

// Invariants says what became of those that the threat model stated.
type Invariants struct {
	Stated  int `json:"stated"`
	NoCheck int `json:"no_check"`
	NotRun  int `json:"not_run"`
	Passed  int `json:"passed"`
	// Failed has the text of each whose command did not exit with 0, whether or not a lane reported it.
	Failed []string `json:"failed"`
}

// A Report is a finding in the words of one lane.
type Report struct {
	ID       string          `json:"id"`
	Lane     Step            `json:"lane"`
	Evidence decide.Evidence `json:"evidence"`
	// Rule is set only by a scanner.
	Rule     string          `json:"rule,omitempty"`
	Title    string          `json:"title"`
	CWE      string          `json:"cwe,omitempty"`
	ASI      string          `json:"asi,omitempty"`
	Severity decide.Severity `json:"severity"`
	// Confidence is a model's: high, medium or low.
	Confidence string `json:"confidence,omitempty"`
	Rating
	// Places has first the one where the harm is done.
	Places []decide.Place `json:"places"`
	Detail string         `json:"detail,omitempty"`
	Fix    string         `json:"fix,omitempty"`
	// Flaw says why its quote does not stand.
	Flaw         string        `json:"flaw,omitempty"`
	Reproduction *Reproduction `json:"reproduction,omitempty"`
}

// Place returns the first of the report's places.
func (r Report) Place() decide.Place { return decide.Finding{Places: r.Places}.First() }

// A Rating has two numbers from 1 to 5.
type Rating struct {
	Reachability int `json:"reachability"`
	Impact       int `json:"impact"`
}

// Score is their product.
func (r Rating) Score() int { return r.Reachability * r.Impact }

// A Reproduction is a command that a model offered as proof of something in a file.
type Reproduction struct {
	Command string `json:"command"`
	File    string `json:"file"`
	Line    int    `json:"line,omitempty"`
	// With and Without are the engine's runs with the file and without it, or nil if it made none.
	With    *sandbox.Run `json:"with,omitempty"`
	Without *sandbox.Run `json:"without,omitempty"`
	// Holds is set if the command is an oracle. Why gives the engine's reason either way.
	Holds bool   `json:"holds"`
	Why   string `json:"why"`
	// Reached is set if the engine saw it run Line.
	Reached bool `json:"line_reached"`
}

func (r *Reproduction) holds() bool { return r != nil && r.Holds }

// An Entry is one flaw in the register, with each report of it unchanged.
type Entry struct {
	ID       string          `json:"id"`
	Evidence decide.Evidence `json:"evidence"`
	Lanes    []Step          `json:"lanes"`
	// Rating is triage's.
	Rating
	// Appendix is set if it rests only on low confidence, or on quotes that are not there.
	Appendix bool `json:"appendix,omitempty"`
	// Reports has the best founded first.
	Reports []Report `json:"reports"`
}

// Lead returns the report that gives the entry its title, severity and place.
func (e Entry) Lead() Report { return e.Reports[0] }

// A Point is one statement in court, in a model's words, with the line that it rests on.
type Point struct {
	Text  string `json:"text"`
	Quote string `json:"quote,omitempty"`
	// At is where code found the quote. Flaw says why the point is not shown, or is empty.
	At   proof.Span `json:"at,omitzero"`
	Flaw string     `json:"flaw,omitempty"`
}

// A Prosecution is the case for a finding.
type Prosecution struct {
	Finding      string        `json:"finding"`
	Attacker     string        `json:"attacker"`
	Precondition string        `json:"precondition"`
	Steps        []Point       `json:"steps"`
	Consequence  string        `json:"consequence"`
	Reproduction *Reproduction `json:"reproduction,omitempty"`
	// Unproven is code's list of what the case lacks. It is empty if the case is made.
	Unproven []string `json:"unproven"`
}

// A Basis is what code found a defence to rest on.
type Basis string

// Only Evidenced can rebut a finding.
const (
	Evidenced Basis = "evidence"
	Asserted  Basis = "asserted"
	Conceded  Basis = "conceded"
)

// verb says what such a defence did.
func (b Basis) verb() string {
	return map[Basis]string{Evidenced: "has evidence", Asserted: "only asserted", Conceded: "conceded"}[b]
}

// A Defence is the case against a finding.
type Defence struct {
	Finding      string        `json:"finding"`
	Argument     string        `json:"argument"`
	Guards       []Point       `json:"guards"`
	Reproduction *Reproduction `json:"reproduction,omitempty"`
	Basis        Basis         `json:"basis"`
}

// An Outcome is what became of an entry. It has both cases if it went to court, and else neither.
type Outcome struct {
	Entry
	Status      decide.Status `json:"status"`
	Why         string        `json:"why"`
	Prosecution *Prosecution  `json:"prosecution,omitempty"`
	Defence     *Defence      `json:"defence,omitempty"`
	// ApproverRequired is set on a sensitive path, and Sensitive names the area or glob.
	ApproverRequired bool   `json:"human_approver_required"`
	Sensitive        string `json:"sensitive,omitempty"`
}

// A WorkItem proposes the mending of a confirmed finding.
type WorkItem struct {
	Kind    string       `json:"kind"`
	Finding string       `json:"finding"`
	Title   string       `json:"title"`
	Place   decide.Place `json:"place"`
	Fix     string       `json:"fix,omitempty"`
	// DoneWhen is in code's words.
	DoneWhen string `json:"done_when"`
}

// A Request is the DECISION-REQUEST. Without questions, nothing needs a decision.
type Request struct {
	Approver  string     `json:"approver"`
	Questions []Question `json:"questions"`
}

// A Question asks the approver about one finding. All its words are code's.
type Question struct {
	Finding        string   `json:"finding"`
	Question       string   `json:"question"`
	Options        []Option `json:"options"`
	Recommendation string   `json:"recommendation"`
	Irreversible   string   `json:"irreversible"`
}

// An Option is one answer: confirm or reject.
type Option struct {
	Answer   string `json:"answer"`
	Cost     string `json:"cost"`
	Evidence string `json:"evidence"`
}

// A Reading is the engine's own record of what the read tool returned.
type Reading struct {
	// Files counts all the files in the tree, and Excluded those of them that the policy hides.
	Files    int `json:"files"`
	Excluded int `json:"excluded"`
	// Whole and Partly name the files of which one step was shown every line, and only some.
	Whole  []string `json:"whole"`
	Partly []string `json:"partly"`
}

// An Unread is a file in scope that was not read whole, with the engine's reason.
type Unread struct {
	Path string `json:"path"`
	Why  string `json:"why"`
}
