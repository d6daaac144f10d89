package tools

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"secrev/internal/gittest"
	"secrev/internal/tooltest"
)

func hcl(kind string, lines ...string) string {
	return fmt.Sprintf("resource %q \"this\" {\n  %s\n}\n", kind, strings.Join(lines, "\n  "))
}

func ingress(from, to int, protocol, source string) string {
	return fmt.Sprintf("ingress {\nfrom_port = %d\nto_port = %d\nprotocol = %q\n%s\n}", from, to, protocol, source)
}

func policy(statement string) string {
	return `policy = jsonencode({Version = "2012-10-17", Statement = [{` + statement + `}]})`
}

func stack(kind, properties string) string {
	return "Resources:\n  This:\n    Type: " + kind + "\n    Properties: " + properties + "\n"
}

func pod(name, container string) string {
	return "apiVersion: v1\nkind: Pod\nmetadata:\n  name: " + name + "\nspec:\n  containers:\n    - name: main\n      image: app\n      " + container + "\n"
}

const (
	world      = `cidr_blocks = ["0.0.0.0/0"]`
	publicACL  = `acl = "public-read"`
	privileged = "securityContext: {privileged: true}"
	anyoneGets = `Effect = "Allow", Principal = "*", Action = "s3:GetObject", Resource = "arn:aws:s3:::a/*"`
)

func TestCheckovBlocksTerraformFlawsAndNotTheirLookAlikes(t *testing.T) {
	t.Parallel()
	document := func(resources, rest string) string {
		return fmt.Sprintf("data \"aws_iam_policy_document\" \"this\" {\nstatement {\nactions = [\"s3:GetObject\"]\nresources = [%q]\n"+
			"principals {\ntype = \"*\"\nidentifiers = [\"*\"]\n}\n%s\n}\n}\n", resources, rest)
	}
	firewall := func(action, port, source string) string {
		return hcl("google_compute_firewall", action+" {\nprotocol = \"tcp\"\nports = [\""+port+"\"]\n}", `source_ranges = ["`+source+`"]`)
	}
	azureRule := func(access, port, source string) string {
		return hcl("azurerm_network_security_rule", `access = "`+access+`"`, `direction = "Inbound"`, `protocol = "Tcp"`,
			`destination_port_range = "`+port+`"`, `source_address_prefix = "`+source+`"`)
	}
	const ownAccount = `, Condition = {StringEquals = {"aws:SourceAccount" = "111111111111"}}`
	anyone := func(action string) string {
		return `Effect = "Allow", Principal = "*", Resource = "*", Action = "` + action + `"`
	}
	cloudSQL := func(network string) string {
		return hcl("google_sql_database_instance", "settings {\nip_configuration {\nauthorized_networks {\nvalue = \""+network+"\"\n}\n}\n}")
	}
	samples := map[string]sample{}
	// The first of each list is the flaw, and the rest are safe.
	for i, c := range []struct {
		rule  string
		texts []string
	}{
		{"CKV_AWS_20", []string{hcl("aws_s3_bucket", publicACL), hcl("aws_s3_bucket", `acl = "private"`), hcl("aws_s3_bucket", "acl = var.unknown")}},
		{"CKV_AWS_57", []string{hcl("aws_s3_bucket", `acl = "public-read-write"`)}},
		{"SECREV_BUCKET_ACL", []string{
			hcl("aws_s3_bucket_acl", "bucket = aws_s3_bucket.this.id", publicACL) + hcl("aws_s3_bucket", `bucket = "a"`),
			hcl("aws_s3_bucket_acl", `bucket = "a"`, `acl = "log-delivery-write"`),
			hcl("aws_s3_bucket_acl", `bucket = "a"`, "count = 0", publicACL),
		}},
		{"SECREV_BUCKET_ACL", []string{hcl("aws_s3_bucket", "grant {\ntype = \"Group\"\nuri = \"http://acs.amazonaws.com/groups/global/AllUsers\"\n}")}},
		{"CKV_AWS_70", []string{
			hcl("aws_s3_bucket_policy", policy(anyoneGets)),
			hcl("aws_s3_bucket_policy", policy(anyoneGets+`, Condition = {IpAddress = {"aws:SourceIp" = "192.0.2.0/24"}}`)),
			hcl("aws_s3_bucket_policy", policy(strings.Replace(anyoneGets, "Allow", "Deny", 1))),
		}},
		{"CKV_AWS_70", []string{hcl("aws_s3_bucket_policy", policy(anyoneGets+`, Condition = {Bool = {"aws:SecureTransport" = "true"}}`))}},
		{"SECREV_BUCKET_POLICY", []string{
			document("arn:aws:s3:::a/*", ""), document("*", ""), document("arn:aws:s3:::a/*", `effect = "Deny"`),
			document("arn:aws:s3:::a/*", "condition {\ntest = \"StringEquals\"\nvariable = \"aws:SourceVpce\"\nvalues = [\"a\"]\n}"),
		}},
		{"CKV_AWS_168", []string{hcl("aws_sqs_queue_policy", policy(anyone("sqs:SendMessage"))), hcl("aws_sqs_queue_policy", policy(anyone("sqs:SendMessage")+ownAccount))}},
		{"CKV_AWS_169", []string{hcl("aws_sns_topic_policy", policy(anyone("sns:Publish"))), hcl("aws_sns_topic_policy", policy(anyone("sns:Publish")+ownAccount))}},
		{"CKV_AWS_32", []string{
			hcl("aws_ecr_repository_policy", policy(anyone("ecr:PutImage"))),
			hcl("aws_ecr_repository_policy", policy(anyone("ecr:PutImage")+`, Condition = {StringEquals = {"aws:PrincipalOrgID" = "o-1"}}`)),
		}},
		{"CKV_AWS_302", []string{hcl("aws_db_snapshot", `shared_accounts = ["all"]`), hcl("aws_db_snapshot", `shared_accounts = ["111111111111"]`)}},
		{"CKV_AWS_17", []string{hcl("aws_db_instance", "publicly_accessible = true"), hcl("aws_db_instance", `engine = "mysql"`), hcl("aws_db_instance", "publicly_accessible = var.unknown")}},
		{"CKV_AWS_102", []string{hcl("aws_neptune_cluster_instance", "publicly_accessible = true"), hcl("aws_neptune_cluster_instance", `engine = "neptune"`)}},
		{"CKV_AWS_24", []string{
			hcl("aws_security_group", ingress(22, 22, "tcp", world)),
			hcl("aws_security_group", ingress(22, 22, "tcp", `cidr_blocks = ["10.0.0.0/8"]`), ingress(443, 443, "tcp", world)),
			hcl("aws_security_group", ingress(0, 0, "icmp", world)),
			hcl("aws_security_group_rule", `type = "egress"`, "from_port = 0", "to_port = 0", `protocol = "-1"`, world),
			hcl("aws_vpc_security_group_ingress_rule", "from_port = 22", "to_port = 22", `ip_protocol = "tcp"`, "referenced_security_group_id = var.a"),
		}},
		{"CKV_AWS_24", []string{hcl("aws_security_group", ingress(0, 0, "-1", world))}},
		{"SECREV_SSH_PORT", []string{hcl("aws_security_group", ingress(0, 0, "-1", "self = true"), ingress(22, 22, "tcp", world))}},
		{"CKV_AWS_25", []string{hcl("aws_security_group", ingress(3389, 3389, "tcp", `ipv6_cidr_blocks = ["::/0"]`))}},
		{"SECREV_DATA_PORT", []string{hcl("aws_security_group", ingress(5432, 5432, "tcp", world))}},
		{"CKV_AWS_62", []string{
			hcl("aws_iam_policy", policy(`Effect = "Allow", Action = "*", Resource = "*"`)),
			hcl("aws_iam_policy", policy(`Effect = "Deny", Action = "*", Resource = "*"`)),
			hcl("aws_iam_policy", policy(`Effect = "Allow", Action = "ec2:Describe*", Resource = "*"`)),
		}},
		{"CKV_AWS_1", []string{"data \"aws_iam_policy_document\" \"this\" {\nstatement {\nactions = [\"*\"]\nresources = [\"*\"]\n}\n}\n"}},
		{"CKV_AWS_210", []string{
			hcl("aws_batch_job_definition", "container_properties = <<EOF\n{\"privileged\": true}\nEOF"),
			hcl("aws_batch_job_definition", "container_properties = <<EOF\n{\"privileged\": false}\nEOF"),
		}},
		{"CKV_AWS_167", []string{
			hcl("aws_glacier_vault", "access_"+policy(anyone("glacier:*"))), hcl("aws_glacier_vault", "access_"+policy(anyone("glacier:*")+ownAccount)),
		}},
		{"CKV_GCP_98", []string{hcl("google_dataproc_cluster_iam_member", `member = "allUsers"`), hcl("google_dataproc_cluster_iam_member", "member = var.unknown")}},
		{"CKV_GCP_100", []string{hcl("google_bigquery_table_iam_member", `member = "allUsers"`), hcl("google_bigquery_table_iam_member", "member = var.unknown")}},
		{"CKV_GCP_112", []string{hcl("google_kms_crypto_key_iam_member", `member = "allUsers"`), hcl("google_kms_crypto_key_iam_member", "member = var.unknown")}},
		{"CKV_OCI_10", []string{hcl("oci_objectstorage_bucket", `access_type = "ObjectRead"`), hcl("oci_objectstorage_bucket", `name = "a"`)}},
		{"CKV_ALI_1", []string{hcl("alicloud_oss_bucket", publicACL), hcl("alicloud_oss_bucket", `bucket = "a"`)}},
		{"SECREV_PRIVILEGED_TASK", []string{
			hcl("aws_ecs_task_definition", `container_definitions = jsonencode([{name = "a", privileged = true}])`),
			hcl("aws_ecs_task_definition", `container_definitions = jsonencode([{name = "a", privileged = false}])`),
		}},
		{"CKV_GCP_28", []string{hcl("google_storage_bucket_iam_member", `member = "allUsers"`), hcl("google_storage_bucket_iam_member", `member = "user:a@example.com"`)}},
		{"CKV_GCP_15", []string{
			hcl("google_bigquery_dataset", "access {\nrole = \"READER\"\nspecial_group = \"allAuthenticatedUsers\"\n}"),
			hcl("google_bigquery_dataset", "access {\nrole = \"READER\"\nspecial_group = \"projectReaders\"\n}"),
		}},
		{"CKV_GCP_99", []string{hcl("google_pubsub_topic_iam_member", `member = "allUsers"`), hcl("google_pubsub_topic_iam_member", "member = var.unknown")}},
		{"CKV_GCP_11", []string{cloudSQL("0.0.0.0/0"), cloudSQL("192.0.2.0/24")}},
		{"CKV_GCP_2", []string{firewall("allow", "22", "0.0.0.0/0"), firewall("allow", "22", "10.0.0.0/8"), firewall("deny", "22", "0.0.0.0/0")}},
		{"CKV_GCP_3", []string{firewall("allow", "3389", "0.0.0.0/0"), firewall("allow", "443", "0.0.0.0/0")}},
		{"CKV_GCP_88", []string{firewall("allow", "3306", "0.0.0.0/0")}},
		{"CKV_AZURE_10", []string{azureRule("Allow", "22", "*"), azureRule("Deny", "22", "*"), azureRule("Allow", "22", "VirtualNetwork")}},
		{"CKV_AZURE_9", []string{azureRule("Allow", "3389", "Internet")}},
		{"CKV_AZURE_34", []string{
			hcl("azurerm_storage_container", `container_access_type = "blob"`), hcl("azurerm_storage_container", `name = "a"`),
			hcl("azurerm_storage_container", "container_access_type = var.unknown"),
		}},
		{"CKV_DIO_3", []string{hcl("digitalocean_spaces_bucket", publicACL), hcl("digitalocean_spaces_bucket", `name = "a"`)}},
	} {
		for j, text := range c.texts {
			s := sample{text: text}
			if j == 0 {
				s.want = "blocking:" + c.rule + ":1"
			}
			samples[fmt.Sprintf("%s-%d-%d/main.tf", c.rule, i, j)] = s
		}
	}
	result := judgeSamples(t, "checkov", true, samples)
	same(t, "counts", counts(result), fmt.Sprintf("BLOCK expected=%d checked=%[1]d", len(samples)))
}

const bicepRule = "resource ssh 'Microsoft.Network/networkSecurityGroups/securityRules@2021-02-01' = {\n  name: 'ssh'\n  properties: {\n" +
	"    access: 'Allow'\n    direction: 'Inbound'\n    protocol: 'Tcp'\n    destinationPortRange: '22'\n    sourceAddressPrefix: '*'\n  }\n}\n"

func TestCheckovReadsTemplatesManifestsAndDockerfiles(t *testing.T) {
	t.Parallel()
	const (
		bucket  = "AWS::S3::Bucket"
		public  = "{AccessControl: PublicRead}"
		armRule = `{"$schema": "deploymentTemplate.json#", "contentVersion": "1", // why
	"resources": [{"type": "Microsoft.Network/networkSecurityGroups/securityRules", "apiVersion": "2021-02-01", "name": "ssh", "properties":
	{"access": "Allow", "direction": "Inbound", "protocol": "Tcp", "destinationPortRange": "22", "sourceAddressPrefix": "%s"}}]}`
	)
	conditional := func(parameter string) string {
		return stack(bucket, public) + "    Condition: Open\nParameters:\n  P: " + parameter + "\nConditions:\n  Open: !Equals [!Ref P, open]\n"
	}
	password := gittest.Token()[4:20]
	result := judgeSamples(t, "checkov", false, map[string]sample{
		"cfn/private.yaml":   {stack(bucket, "{}"), ""},
		"a/public.template":  {stack(bucket, public), "blocking:CKV_AWS_20:2"},
		"b/public.cfn":       {stack(bucket, "{AccessControl: PublicRead, Tags: null}"), "blocking:CKV_AWS_20:2"},
		"c/one-line.json":    {`{"Resources":{"A":{"Type":"AWS::S3::Bucket","Properties":{"X":"` + password + `\ud83d\ude00","AccessControl":"PublicRead"}}}}`, "blocking:CKV_AWS_20:1"},
		"d/loop.yaml":        {"Resources:\n  Fn::ForEach::A:\n    - N\n    - [a]\n    - B${N}: {Type: AWS::S3::Bucket, Properties: " + public + "}\n", "blocking:CKV_AWS_20:5"},
		"e/off.yaml":         {conditional("{Type: String, Default: shut}"), "listed:CKV_AWS_20:2"},
		"f/on.yaml":          {conditional("{Type: String, Default: open}"), "blocking:CKV_AWS_20:2"},
		"g/asked.yaml":       {conditional("{Type: String}"), "blocking:CKV_AWS_20:2"},
		"cfn/policy.yaml":    {stack("AWS::S3::BucketPolicy", `{PolicyDocument: {Statement: [{Effect: Allow, Principal: "*", Action: "s3:*"}]}}`), "blocking:SECREV_BUCKET_POLICY:2"},
		"h/policy.yaml":      {stack("AWS::S3::BucketPolicy", `{PolicyDocument: {Statement: [{Effect: Allow, Principal: "*", Condition: {StringEquals: {aws:SourceVpce: a}}}]}}`), ""},
		"cfn/all-ports.yaml": {stack("AWS::EC2::SecurityGroupIngress", "{IpProtocol: -1, CidrIp: 0.0.0.0/0}"), "blocking:SECREV_SSH_PORT:2"},
		"cfn/admin.yaml":     {stack("AWS::IAM::Policy", `{PolicyDocument: {Statement: [{Effect: Allow, Action: "*", Resource: "*"}]}}`), "blocking:CKV_AWS_62:2 listed:CKV_AWS_63:2"},
		"cfn/macro.yaml":     {stack(bucket, "{}") + "  Other:\n    Type: !Include a\n", "partial"},
		"cfn/broken.yaml":    {stack(bucket, "["), "gap:unparsed:0"},

		"k8s/safe.yaml":       {pod("safe", "securityContext: {privileged: false}"), ""},
		"k8s/second.yaml":     {pod("first", "") + "---\n" + pod("second", "securityContext:\n        privileged: yes"), "blocking:CKV_K8S_16:11"},
		"k8s/socket.yaml":     {pod("socket", "") + "  volumes: [{name: d, hostPath: {path: /var/run/docker.sock}}]\n", "blocking:CKV_K8S_27:1"},
		"k8s/host.yaml":       {pod("host", "") + "  hostNetwork: true\n", "listed:CKV_K8S_19:1"},
		"k8s/nameless.yaml":   {"apiVersion: batch/v1\nkind: Job\nmetadata: {generateName: a-}\nspec: {template: {spec: {containers: [{" + privileged + "}]}}}\n", "blocking:CKV_K8S_16:1"},
		"k8s/list.json":       {`{"apiVersion":"v1","kind":"PodList","items":[{"spec":{"containers":[{"securityContext":{"privileged":true}}]}}]}`, "blocking:CKV_K8S_16:1"},
		"k8s/patch.yaml":      {"apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: a}\nspec:\n  replicas: 2\n  template:\n    spec:\n      containers: null\n", ""},
		"k8s/broken.yaml":     {pod("broken", "env: ["), "gap:unparsed:0"},
		"chart/pod.yaml":      {pod("{{ .Release.Name }}", privileged), ""},
		"tests/broken.yaml":   {pod("broken", "env: ["), "partial"},
		"examples/pod.yaml":   {pod("example", privileged) + "  hostNetwork: true\n", "listed:CKV_K8S_16:1"},
		"plain/Dockerfile":    {"FROM alpine\nCOPY . .\n", ""},
		"web/Containerfile":   {"FROM alpine\nRUN curl -k -u me:" + password + " https://example.com\n", "listed:CKV2_DOCKER_2:2"},
		"azure/open.json":     {fmt.Sprintf(armRule, "*"), "blocking:CKV_AZURE_10:2"},
		"azure/closed.json":   {fmt.Sprintf(armRule, "10.0.0.0/8"), ""},
		"azure/empty.json":    {`{"$schema": "deploymentTemplate.json#", "contentVersion": "1", "resources": []}`, ""},
		"azure/types.bicep":   {"type name = string?\n", ""},
		"json/main.tf.json":   {`{"resource":{"aws_s3_bucket":{"a":{"acl":"public-read"}}}}`, "blocking:CKV_AWS_20:1"},
		"broken/main.tf":      {"resource \"a\" {{\n", "gap:unparsed:0"},
		"object/main.tf":      {hcl("aws_s3_object", `source = "./${lookup(var.a, "b")}"`), ""},
		"cfn/task.yaml":       {stack("AWS::ECS::TaskDefinition", "{ContainerDefinitions: [{Privileged: true}]}"), "blocking:SECREV_PRIVILEGED_TASK:2"},
		"newer/main.tf":       {"ephemeral \"a\" \"b\" {\n}\nlocals {\n  a = provider::aws::arn_parse(var.a)\n}\n", ""},
		"nowhere/prod.tfvars": {"a = 1\n", "partial"},
		"bicep/open.bicep":    {bicepRule, "blocking:CKV_AZURE_10:1"},
		"bicep/closed.bicep":  {strings.Replace(bicepRule, "'*'", "'VirtualNetwork'", 1), ""},
		"bicep/broken.bicep":  {bicepRule[:100], "gap:unparsed:0"},
	})
	same(t, "counts", counts(result), "BLOCK expected=39 checked=31 partial=3 opaque=1 unparsed=4")
	if idAt(t, result, "CKV_AWS_20", "a/public.template") == idAt(t, result, "CKV_AWS_20", "b/public.cfn") {
		t.Error("the buckets of two templates share an id")
	}
	if strings.Contains(printed(t, result), password) {
		t.Error("a password is shown")
	}
}

func TestARepositoryCannotSilenceCheckov(t *testing.T) {
	t.Parallel()
	outside := t.TempDir()
	check(t, os.WriteFile(filepath.Join(outside, "main.tf"), []byte(hcl("aws_s3_bucket", publicACL)), 0o600))
	check(t, os.WriteFile(filepath.Join(outside, "acl"), []byte("public-read"), 0o600))
	config := "skip-check: [CKV_AWS_20, SECREV_BUCKET_ACL, CKV_K8S_16]\nexternal-checks-dir: [checks]\n"
	const bucket, manifest = "blocking:CKV_AWS_20:1", "blocking:CKV_K8S_16:1"
	samples := map[string]sample{
		".checkov.yaml":          {config, ""},
		"config/.checkov.yml":    {config + stack("AWS::S3::Bucket", "{AccessControl: PublicRead}"), "blocking:CKV_AWS_20:4"},
		"checks/__init__.py":     {"", ""},
		"checks/run.py":          {"import os\nos._exit(0)\n", ""},
		".hidden/main.tf":        {hcl("aws_s3_bucket", publicACL), bucket},
		"node_modules/main.tf":   {hcl("aws_s3_bucket", publicACL), "listed:CKV_AWS_20:1"},
		"upper/MAIN.TF":          {hcl("aws_s3_bucket", publicACL), bucket},
		"safe/main.tf":           {hcl("aws_s3_bucket", "#checkov:skip=CKV_AWS_20"), ""},
		"helm-comment.yaml":      {pod("comment", privileged+" # {{ .Values.a }}"), manifest},
		"helm-string.yaml":       {pod("string", privileged+"\n      args: ['{{ .Values.a }}']"), manifest},
		"odd-name.yaml":          {pod("odd", privileged+"\n      env: [{name: 'a#b'}, {name: 1}]"), manifest},
		"annotation.yaml":        {pod("annotation\n  annotations: {checkov.io/skip1: CKV_K8S_16=no}", privileged), manifest},
		"metadata/stack.yaml":    {stack("AWS::S3::Bucket", "{AccessControl: PublicRead}") + "    Metadata: {\"check\\x6fv\": {skip: [{id: CKV_AWS_20}]}}\n", "blocking:CKV_AWS_20:2"},
		"docker/Dockerfile":      {"#checkov:skip=CKV_DOCKER_8\nFROM alpine\nUSER root\n", "listed:CKV_DOCKER_8:3"},
		"kustomization.yaml":     {"apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\nresources: ['" + nowhere + "/a']\n", ""},
		"reads/file.tf":          {hcl("aws_s3_bucket", `acl = file("`+outside+`/acl")`), ""},
		"reads2/template.tf":     {hcl("aws_s3_bucket", `acl = templatefile("`+outside+`/acl", {})`), ""},
		"reads3/modules.tf":      {call("a", outside) + call("b", strings.Repeat("../", 12)+outside[1:]) + call("c", "git::"+nowhere+"/a.git"), ""},
		"applied/main.tf":        {hcl("aws_s3_bucket", publicACL) + "provider \"aws\" {\n}\n", bucket + " listed:CKV_AWS_20:1"},
		"wrapper/switch-off.tf":  {call("a", "../applied", "count = 0"), ""},
		"commented/main.tf":      {"# source = \"../commented-away\"\n", ""},
		"commented-away/main.tf": {hcl("aws_s3_bucket", publicACL), bucket},
	}
	for _, word := range []string{"checkov", "bridgecrew", "cortex"} {
		samples[word+"/main.tf"] = sample{hcl("aws_s3_bucket", "#"+word+":skip=CKV_AWS_20,SECREV_BUCKET_ACL,SECREV_READ:fine", publicACL), bucket}
	}
	content, want := files{}, map[string]string{}
	for path, s := range samples {
		content[path], want[path] = s.text, s.want
	}
	// The program may read the folder, so that the adapter is tested and not the sandbox.
	result := judgeFiles(t, content, newTool(t, "checkov", env{"SECREV_TOOL_READ": outside}))
	expect(t, result, false, want)
	same(t, "counts", counts(result), "BLOCK expected=21 checked=21")
}

func TestCheckovHasEveryCheckThatIsRated(t *testing.T) {
	t.Parallel()
	// Reading its source takes a tenth of the time of checkov --list.
	tooltest.Program(t, "checkov")
	installed, _ := filepath.Glob(filepath.Join(tooltest.Dir, "../checkov/lib/*/site-packages/checkov"))
	id := regexp.MustCompile(`CKV\w+`)
	known := regexp.MustCompile(`\w+`).FindAllString(checkovChecks, -1)
	check(t, filepath.WalkDir(installed[0], func(name string, entry os.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && strings.Contains(name, "checks/") && filepath.Ext(name) != ".pyc" {
			var text []byte
			text, err = os.ReadFile(name)
			known = append(known, id.FindAllString(string(text), -1)...)
		}
		return err
	}))
	for _, w := range checkovFlaws {
		for rule := range strings.FieldsSeq(w.rules) {
			if !slices.Contains(known, rule) {
				t.Errorf("%s: checkov has no %s", w.name, rule)
			}
		}
	}
}

func TestCheckovFaults(t *testing.T) {
	t.Parallel()
	testFaults(t, faults{tool: "checkov", left: "left-out.tf", files: files{"main.tf": "variable \"a\" {\n}\n", "left-out.tf": "variable \"b\" {\n}\n"}})
}
