package tools

import (
	"fmt"
	"strings"
	"testing"

	"secrev/internal/gittest"
)

func call(name, source string, lines ...string) string {
	return fmt.Sprintf("module %q {\n  source = %q\n  %s\n}\n", name, source, strings.Join(lines, "\n  "))
}

func variable(name, value string) string {
	return fmt.Sprintf("variable %q {\n  default = %s\n}\n", name, value)
}

func TestCheckovJudgesAChangeWhereItTakesEffect(t *testing.T) {
	t.Parallel()
	bucket, private, public := hcl("aws_s3_bucket", "acl = var.acl"), variable("acl", `"private"`), variable("acl", `"public-read"`)
	optional := hcl("aws_s3_bucket", "count = var.on ? 1 : 0", publicACL)
	r := gittest.New(t)
	r.Commit("empty", files{"README": ""})
	r.Commit("base", files{
		"default/main.tf": bucket, "default/variables.tf": private, "default/old.tf": hcl("aws_db_instance", "publicly_accessible = true"),
		"shared modules/s3/main.tf": bucket + private,
		"dev/main.tf":               call("s3", "../shared modules/s3", publicACL),
		"prod/main.tf":              call("s3", "../shared modules/s3"),
		"auto/main.tf":              bucket + private,
		"named/main.tf":             bucket + private, "named/vars/prod.tfvars": "acl = \"private\"\n",
		"deleted/main.tf": bucket + public, "deleted/terraform.tfvars": "acl = \"private\"\n",
		"count/main.tf": optional, "count/variables.tf": variable("on", "false"),
		"outer/main.tf": call("a", "./a"), "outer/a/main.tf": call("b", "./b", "count = 0"), "outer/a/b/main.tf": hcl("aws_s3_bucket", publicACL),
		"library/main.tf": bucket + private, "library/examples/a/main.tf": call("a", "../.."),
		"renamed/a.tf": hcl("aws_s3_bucket", publicACL), "from/main.tf": hcl("aws_s3_bucket", `bucket = "site"`, publicACL),
		"from/pod.yaml": pod("a", privileged), "renamed/a.yaml": stack("AWS::S3::Bucket", "{AccessControl: PublicRead}"),
		"untouched/main.tf": hcl("aws_s3_bucket", publicACL),
	})
	for _, name := range []string{"deleted/terraform.tfvars", "renamed/a.tf", "renamed/a.yaml", "from/main.tf", "from/pod.yaml"} {
		r.Remove(name)
	}
	r.Commit("change", files{
		"default/variables.tf":       public,
		"prod/main.tf":               call("s3", "../shared modules/s3", publicACL),
		"auto/terraform.tfvars":      publicACL + "\n",
		"named/vars/prod.tfvars":     publicACL + "\n",
		"count/variables.tf":         variable("on", "true"),
		"outer/a/main.tf":            call("b", "./b", "count = 1"),
		"library/examples/a/main.tf": call("a", "../..", publicACL),
		"renamed/b.tf":               "\n" + hcl("aws_s3_bucket", `tags = {a = "b"}`, publicACL),
		"renamed/b.yaml":             "\n" + stack("AWS::S3::Bucket", "{AccessControl: PublicRead, Tags: []}"),
		"to/main.tf":                 hcl("aws_s3_bucket", `bucket = "site"`, publicACL),
		"to/pod.yaml":                "\n" + pod("a", privileged+"\n      args: [a]"),
	})
	g := gateOf(newTool(t, "checkov", nil))
	g.CacheDir = t.TempDir()
	// The base's results are in the cache, and must not answer for files whose context has changed.
	judge(t, g, r, "HEAD~2..HEAD~")
	const blocks = "blocking:CKV_AWS_20:1"
	result := judge(t, g, r, "HEAD~..HEAD")
	expect(t, result, true, map[string]string{
		"default/main.tf": blocks, "default/old.tf": "preexisting:CKV_AWS_17:1",
		"shared modules/s3/main.tf": blocks + " preexisting:CKV_AWS_20:1",
		"auto/main.tf":              blocks, "named/main.tf": blocks, "deleted/main.tf": blocks, "count/main.tf": blocks, "outer/a/b/main.tf": blocks,
		"renamed/b.tf": "preexisting:CKV_AWS_20:2", "renamed/b.yaml": "preexisting:CKV_AWS_20:3",
		"to/main.tf": "preexisting:CKV_AWS_20:1", "to/pod.yaml": "preexisting:CKV_K8S_16:2",
	})
	same(t, "counts", counts(result), "BLOCK expected=20 checked=20")
	if idAt(t, result, "CKV_AWS_20", "auto/main.tf") == idAt(t, result, "CKV_AWS_20", "default/main.tf") {
		t.Error("the buckets of two modules share an id")
	}
	// Users keep ids in their suppression files.
	same(t, "id", idAt(t, result, "CKV_AWS_20", "default/main.tf"), "infra-b73401162e8ef609")
}

func TestModuleGraph(t *testing.T) {
	g := newModuleGraph(map[string][]byte{
		"main.tf": []byte(call("a", "./a") + call("remote", "acme/a/aws") + call("out", "../a")), "envs/prod/terraform.tfvars": nil,
		"a/main.tf": nil, "examples/main.tf": []byte(call("top", "../")),
		"ring1/main.tf": []byte(call("a", "../ring2")), "ring2/main.tf": []byte(call("a", "../ring1")),
	})
	same(t, "roots", fmt.Sprint(g.roots), "[. examples ring1]")
	same(t, "var files", fmt.Sprint(g.varFiles), "map[.:[envs/prod/terraform.tfvars]]")
	same(t, "families", fmt.Sprint(g.families()), "[[a/main.tf envs/prod/terraform.tfvars main.tf] [examples/main.tf] [ring1/main.tf ring2/main.tf]]")
}
