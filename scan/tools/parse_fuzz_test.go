package tools

import (
	"bytes"
	"encoding/json"
	"regexp"
	"testing"

	"secrev/decide"
	"secrev/mirror"
	"secrev/scan"
)

// What is not YAML never reaches checkov, and a refusal quotes nothing of the file.
func FuzzTemplates(f *testing.F) {
	f.Add([]byte("Resources:\n  A: &a\n    Type: AWS::S3::Bucket\n    Properties: {Name: !Ref B}\n  C:\n    <<: *a\n  Fn::ForEach::D: [x, [y], {E: *a}]\n"), false)
	f.Add([]byte("apiVersion: v1\nkind: List\nitems:\n- &p {apiVersion: v1, kind: Pod, metadata: {name: a}}\n- *p\n---\n{\"a\": \"{{\"}\n"), true)
	refusal := regexp.MustCompile(`^it (is not valid YAML or JSON(, near line \d+)?|is not one document with a mapping of Resources|cannot be written as YAML)$`)
	f.Fuzz(func(t *testing.T, text []byte, manifest bool) {
		in := &file{item: mirror.Item{Path: "a.yaml"}, kinds: scan.CloudFormation, text: text}
		if manifest {
			in.kinds = scan.Kubernetes
		}
		_, resources, err := rewriteDocuments(in)
		if err != nil && (!refusal.MatchString(err.Error()) || resources != nil) {
			t.Errorf("got %v", err)
		}
		if _, unparsed := yamlDocuments(text); unparsed != nil && err == nil {
			t.Error("what is not YAML is passed on")
		}
	})
}

// Taking the comments out of ARM's JSON moves no line, and changes nothing that was JSON already.
func FuzzComments(f *testing.F) {
	f.Add([]byte("{\"a\": \"https://example.com/\\\"/*\", /* one\ntwo */\t\"b\": 1 // three\n}"))
	f.Add([]byte(`{"a": "// /* \\"}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		got := withoutComments(text)
		var before, after bytes.Buffer
		if bytes.Count(got, []byte("\n")) != bytes.Count(text, []byte("\n")) ||
			json.Compact(&before, text) == nil && (json.Compact(&after, got) != nil || before.String() != after.String()) {
			t.Errorf("got %q", got)
		}
	})
}

// Whatever place gitleaks reports, it leads to the secret itself or to an error.
func FuzzGitleaksReport(f *testing.F) {
	f.Add([]byte("one\r\nkey = word word\n"), []byte(`{"Secret":"word","StartLine":3,"EndLine":3}`))
	f.Fuzz(func(t *testing.T, text, report []byte) {
		var l leak
		if json.Unmarshal(report, &l) != nil || bytes.Contains([]byte(l.Secret), []byte(sentinel)) {
			return
		}
		places := 0
		err := l.each(&file{text: text}, func(from, to int) {
			if places++; string(text[from:to]) != l.Secret {
				t.Errorf("%q is not the secret", text[from:to])
			}
		})
		if (places == 0) != (err != nil) {
			t.Errorf("%d places, and %v", places, err)
		}
	})
}

// No report of checkov's makes a template checked unless it names the template.
func FuzzCheckovReport(f *testing.F) {
	f.Add([]byte(`{"check_type":"cloudformation","results":{"failed_checks":[{"check_id":"CKV_AWS_20","file_path":"/0/a.yaml",`+
		`"resource":"AWS::S3::Bucket.A","file_line_range":[2,3]}],"parsing_errors":["0/b"]}}`), []byte("Failed to run check CKV_1 on /0/a"))
	f.Fuzz(func(t *testing.T, data, log []byte) {
		var report checkovReport
		if json.Unmarshal(data, &report) != nil || report.Results == nil {
			return
		}
		in := &file{item: mirror.Item{Path: "a.yaml"}, name: "a.yaml", kinds: scan.CloudFormation, text: []byte("Resources:\n  A:\n    Type: AWS::S3::Bucket\n")}
		views := viewsOf([]*file{in})
		sheets := map[string]*sheet{}
		for _, s := range views[0].sheets {
			sheets["0/a.yaml"] = s
		}
		r := newReadings(&batch{dir: "/copy", strays: map[string]bool{}}, sheets)
		r.add(report)
		r.addCrashes(log)
		r.settle(views)
		if in.bucket == decide.Checked && !bytes.Contains(data, []byte("a.yaml")) && !bytes.Contains(data, []byte(`\u`)) {
			t.Error("the template is checked")
		}
	})
}
