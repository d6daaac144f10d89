package tools

import (
	"strings"

	"secrev/decide"
)

// checkovFlaws rates checkov's checks, which have no severity offline. Where
// one of our own (SECREV_, in checkov_checks.py) passes, it overrules the rest.
var checkovFlaws = []flaw{
	{"public-bucket", decide.High, "CWE-284", "storage is open to everyone",
		"make it private, and serve public files through a CDN or signed URLs",
		"CKV_AWS_57 CKV_AWS_20 CKV2_AWS_43 CKV_GCP_28 CKV_AZURE_34 CKV_OCI_10 CKV_ALI_1 CKV_DIO_3 SECREV_BUCKET_ACL"},
	{"public-policy", decide.High, "CWE-284", "a policy lets anyone in",
		"name the principals that need it, or add a condition such as the source account",
		"CKV_AWS_70 CKV_AWS_32 CKV_AWS_167 CKV_AWS_168 CKV_AWS_169 CKV_GCP_15 CKV_GCP_98 CKV_GCP_99 CKV_GCP_100 CKV_GCP_112 SECREV_BUCKET_POLICY"},
	{"public-snapshot", decide.High, "CWE-284", "a database snapshot is shared with every account",
		"share it with named accounts only", "CKV_AWS_302"},
	{"public-database", decide.High, "CWE-668", "a database can be reached from the internet",
		"give it a private address, and reach it through the private network",
		"CKV_AWS_17 CKV_AWS_102 CKV_GCP_11"},
	{"open-ssh", decide.High, "CWE-284", "SSH, or a range of ports that holds it, is open to the internet",
		"allow your own addresses only, or use a bastion service", "CKV_AWS_24 CKV_AWS_277 CKV_GCP_2 CKV_AZURE_10 SECREV_SSH_PORT"},
	{"open-admin-port", decide.High, "CWE-284", "RDP or another admin port is open to the internet",
		"allow your own addresses only, or use a bastion service", "CKV_AWS_25 CKV_GCP_3 CKV_AZURE_9 SECREV_ADMIN_PORT"},
	{"open-data-port", decide.High, "CWE-284", "a database or file-sharing port is open to the internet",
		"allow only the networks or security groups of its clients", "CKV_GCP_88 SECREV_DATA_PORT"},
	{"wildcard-iam", decide.High, "CWE-269", "a policy allows every action on every resource",
		"list the actions and resources that are needed", "CKV_AWS_62 CKV_AWS_1"},
	{"privileged-container", decide.High, "CWE-250", "a container is privileged, and so root on its host",
		"remove privileged, and add only the capabilities that it needs", "CKV_K8S_16 CKV_AWS_210 SECREV_PRIVILEGED_TASK"},
	{"docker-socket", decide.High, "CWE-250", "a pod mounts the Docker socket, and so is root on its host",
		"remove the mount, and build images with a tool that needs no daemon", "CKV_K8S_27"},

	{"broad-iam", decide.Medium, "CWE-269", "a role has very broad rights",
		"list the actions and resources that are needed",
		"CKV_AWS_63 CKV_AWS_49 CKV_AWS_274 CKV_AWS_275 CKV2_AWS_40 CKV2_AWS_56 CKV_AWS_286 CKV_AWS_110 CKV_AWS_287 CKV_AWS_107 CKV_AWS_288 CKV_AWS_108 CKV_K8S_49 CKV_K8S_157 CKV_K8S_158 CKV_GCP_117 CKV_AZURE_39"},
	{"loose-trust", decide.Medium, "CWE-863", "a policy may trust callers that are not yours",
		"name the account, or the repository and branch, that it should trust",
		"CKV_AWS_60 CKV_AWS_283 CKV_AWS_358 CKV_AWS_393 CKV_GCP_125 CKV_AZURE_249"},
	{"host-access", decide.Medium, "CWE-250", "a pod shares its host's namespaces or has SYS_ADMIN",
		"remove hostPID, hostIPC, hostNetwork and SYS_ADMIN unless it is a node agent",
		"CKV_K8S_17 CKV_K8S_18 CKV_K8S_19 CKV_K8S_39"},
	{"unverified-download", decide.Medium, "CWE-494", "an image is built with certificate or signature checks off",
		"turn the check back on, and add the certificate or key that is missing",
		"CKV2_DOCKER_2 CKV2_DOCKER_3 CKV2_DOCKER_4 CKV2_DOCKER_5 CKV2_DOCKER_6 CKV2_DOCKER_7 CKV2_DOCKER_8 CKV2_DOCKER_9 CKV2_DOCKER_10 CKV2_DOCKER_11 CKV2_DOCKER_12 CKV2_DOCKER_13 CKV2_DOCKER_14 CKV2_DOCKER_15 CKV2_DOCKER_16"},
	{"unencrypted-data", decide.Low, "CWE-311", "data is not encrypted at rest",
		"turn encryption on; for most services that means a new resource",
		"CKV_AWS_3 CKV_AWS_5 CKV_AWS_16 CKV_AWS_29 CKV_AWS_42 CKV_AWS_44 CKV_AWS_64 CKV_AWS_74 CKV_AWS_96"},
}

// checkovNoise are the checks that fail on nearly every ordinary resource, that
// are not about security, or whose result depends on other Kubernetes files.
const checkovNoise = `
CKV2_K8S_* CKV_K8S_8 CKV_K8S_9 CKV_K8S_10 CKV_K8S_11 CKV_K8S_12 CKV_K8S_13 CKV_K8S_14 CKV_K8S_15 CKV_K8S_20 CKV_K8S_21 CKV_K8S_22 CKV_K8S_23 CKV_K8S_28 CKV_K8S_29 CKV_K8S_30
CKV_K8S_31 CKV_K8S_35 CKV_K8S_37 CKV_K8S_38 CKV_K8S_40 CKV_K8S_43
CKV_DOCKER_2 CKV_DOCKER_3 CKV_DOCKER_4 CKV_DOCKER_5 CKV_DOCKER_6 CKV_DOCKER_7 CKV_DOCKER_9 CKV_DOCKER_10 CKV_DOCKER_11 CKV2_DOCKER_1 CKV_TF_1 CKV_TF_2
CKV_AWS_8 CKV_AWS_26 CKV_AWS_27 CKV_AWS_33 CKV_AWS_53 CKV_AWS_54 CKV_AWS_55 CKV_AWS_56 CKV_AWS_79 CKV_AWS_109 CKV_AWS_111 CKV_AWS_117 CKV_AWS_130 CKV_AWS_161
CKV_AWS_162 CKV_AWS_173 CKV_AWS_211 CKV_AWS_260 CKV_AWS_272 CKV_AWS_273 CKV_AWS_289 CKV_AWS_290 CKV_AWS_304 CKV_AWS_326 CKV_AWS_355 CKV_AWS_356 CKV_AWS_379 CKV_AWS_382
CKV2_AWS_5 CKV2_AWS_6 CKV2_AWS_12 CKV2_AWS_19 CKV2_AWS_32 CKV2_AWS_41 CKV2_AWS_69
CKV_AZURE_13 CKV_AZURE_16 CKV_AZURE_17 CKV_AZURE_50 CKV_AZURE_59 CKV_AZURE_65 CKV_AZURE_71 CKV_AZURE_78 CKV_AZURE_88 CKV_AZURE_160 CKV_AZURE_190 CKV2_AZURE_31 CKV2_AZURE_40 CKV2_AZURE_47
CKV_GCP_13 CKV_GCP_32 CKV_GCP_39 CKV_GCP_61 CKV_GCP_64 CKV_GCP_65 CKV_GCP_66 CKV_GCP_68 CKV_GCP_69 CKV_GCP_70 CKV_GCP_74 CKV_GCP_106 CKV_GCP_114`

var checkovChores = pattern(`(?i)\b(log(s|ging|ged|_\w+)?|pgaudit|threat detection|pricing|dedicated|acceleration|ephemeral|minimum number|repair|content_type|recoverable|throttling|audit\w*|monitor\w*|trac(ing|e)|x-ray|insights|alerts?|notifications?|emails?|contact|defender|` +
	`back-?ups?|recovery|retention|versioning|replicat\w+|redundan\w+|zones?|multi-az|availab\w+|fail ?over|(auto.?)?scaling|` +
	`delet\w+|purge|lifecycle|upgrades?|latest|tags?|labels?|descriptions?|probe|health ?check|concurren\w+|dead letter|optimized|cach(e|ing)|sku|sla|` +
	`cmks?|csek|kms|customer.(managed|supplied)|hsm|double|waf\w*|private (endpoint|link)s?|rotation|expiration)\b`)

// checkovFlaw rates a check by its id and name. One that the table lacks is
// listed under its own name, unless it is a chore.
func checkovFlaw(id, name string) (f flaw, kept bool) {
	if f, rated := flawOf(checkovFlaws, id); rated {
		return f, true
	}
	f = flaw{name: id, severity: decide.Low, title: "fails the check: " + name, rules: id}
	return f, !strings.HasPrefix(id, "SECREV_") && !checkovChores().MatchString(name)
}
