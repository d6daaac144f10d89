package main

const sandbox = "scan/audit/sandbox"

var ofTheSandbox = []mutation{
	{"shared-network", "a sandboxed command has no network",
		sandbox + "/host_linux.go", `"--unshare-all",`, `"--unshare-all", "--share-net",`,
		sandbox, "TestAListenerOutsideCannotBeReached", "Connection refused"},
	{"blank-file-counts", "a command that only notices a missing file is no oracle",
		sandbox + "/reproduce.go", "range controls(cited.Text, scan.Classify(cited.Item))", "range controls(cited.Text, scan.Classify(cited.Item))[:0]",
		sandbox, "TestOnlyWhatAFileDoesIsAnOracle/ls;_echo_vulnerable", "only notices that the file is there"},
	{"import-counts", "a command that only loads the cited file is no oracle",
		sandbox + "/reproduce.go", "err == nil && r.Reach != Missed", "err == nil",
		audit, "TestEchoVulnerableIsNoProof", "the evidence of . auth/can.sh && type -t"},
}
