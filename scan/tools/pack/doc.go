// Package pack holds secrev's own Semgrep rules. docs/scanners.md says what they
// find, and docs/detection.md how well.
//
// # Writing a rule
//
// Rules are in rules/LANGUAGE, whose shared.yml has the anchors for sources and
// sanitisers. Write them yourself: the registry's may not be shipped.
//
//	rules:
//	  - id: python-temporary-name   # starts with its folder's name
//	    <<: *search
//	    message: A temporary name is chosen without creating the file   # one line, no metavariable
//	    severity: LOW               # CRITICAL and HIGH block; MEDIUM and LOW are listed
//	    metadata:
//	      cwe: CWE-377
//	      fix: Use tempfile.mkstemp.   # add "secret: true" if the match must be masked
//	    pattern: tempfile.mktemp(...)
//
// Each rule needs a case that must match and one that must not, in
// testdata/LANGUAGE/*.txtar. Any match without a "must:" fails the test.
//
//	# must: python-temporary-name
//	tempfile.mktemp()
//	# never: python-temporary-name
//	tempfile.mkstemp()
//
// Block only on what is nearly always right: the bar is one wrong block in 50,000
// lines. Give a blocking rule a listed twin with wider sources and fewer
// sanitisers. The two must share their CWE and line, which makes them one finding.
//
// A call that an exact sanitiser matches hides its own arguments from sinks. In
// JavaScript and Go every unknown call is such a sanitiser, so add a new blocking
// sink's name to the exceptions of opaque in shared.yml.
//
// A whole-file pattern-regex, such as (?s)\A(?=.*?WORDS).*, lets semgrep skip the
// files that cannot match. That is most of the pack's speed, so give one to any
// rule that matches by metavariable-regex.
package pack
