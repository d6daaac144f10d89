package tools

import (
	"strings"
	"testing"

	"secrev/internal/gittest"
)

func TestCfnLintKeepsWhatIsAboutSecurity(t *testing.T) {
	t.Parallel()
	password := gittest.Token()[4:20]
	database := stack("AWS::RDS::DBInstance", "\n      MasterUserPassword: "+password)
	const found = "listed:W2501:5"
	config := "ignore_checks: [W, E]\nappend_rules: [rules]\n"
	result := judgeSamples(t, "cfn-lint", false, map[string]sample{
		"style.yaml":         {stack("AWS::S3::Bucket", "{Unknown: 1}"), ""},
		"password.yaml":      {database, found},
		"echo.yaml":          {stack("AWS::S3::Bucket", "{}") + "Parameters:\n  P: {Type: String, NoEcho: true}\nOutputs:\n  P: {Value: !Ref P}\n", "listed:W2010:8"},
		"invoke.yaml":        {stack("AWS::Lambda::Permission", "{Action: lambda:InvokeFunction, FunctionName: a, Principal: s3.amazonaws.com, SourceArn: 'arn:aws:s3:::a'}"), "listed:W3663:4"},
		"broken.yaml":        {database + ": [" + password + "\n", "gap:unparsed:0"},
		"transform.yaml":     {stack("AWS::S3::Bucket", "{}") + "  Fn::ForEach::A: [only]\nTransform: AWS::LanguageExtensions\n", "gap:unparsed:0"},
		"tests/broken.yaml":  {database + ": [\n", "partial"},
		".cfnlintrc":         {config, ""},
		"a/.cfnlintrc.yaml":  {stack("AWS::S3::Bucket", "{}") + config, ""},
		"rules/run.py":       {"import os\nos._exit(0)\n", ""},
		"b/template.yaml":    {database + "Metadata: {cfn-lint: {config: {ignore_checks: [W, E], regions: [none]}}}\n", found},
		"c/resource.yaml":    {database + "    Metadata: {\"cfn\\x2dlint\": {config: {ignore_checks: [W2501]}}}\n", found},
		"d/escaped.yaml":     {database + "Metadata: {\"cfn\\x2dlint\": {config: {regions: [none]}}}\n", "gap:unparsed:0"},
		"e/[a-z]*.yaml":      {database, found},
		"--list-rules/a.yml": {database, found},
	})
	same(t, "counts", counts(result), "INCOMPLETE expected=13 checked=9 partial=1 unparsed=3")
	if strings.Contains(printed(t, result), password) {
		t.Error("the password is shown")
	}
}

func TestCfnLintFaults(t *testing.T) {
	t.Parallel()
	bucket := stack("AWS::S3::Bucket", "{}")
	testFaults(t, faults{tool: "cfn-lint", left: "left-out.yaml", files: files{"a.yaml": bucket, "left-out.yaml": bucket}})
}
