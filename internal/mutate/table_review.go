package main

const deep = "scan/deep"

var ofTheReview = []mutation{
	{"unreserved-attempt", "an attempt's worst case is reserved before it is made",
		"scan/deep/caller.go", "c.reserve(ctx, stage, p.Name(), cost)", "c.reserve(ctx, stage, p.Name(), 0)",
		deep, "TestReviewGoesOnWhereTheBudgetEnded", "with no money:"},
	{"unchecked-quote", "a quote that is not in the code proves nothing",
		"scan/proof/judge.go", "j.Redact(join(flaws))", "j.Redact(join(flaws[:0]))",
		deep, "TestModelThatInventsAllItsQuotesConfirmsNothing", "confirmed@app.py"},
	{"unredacted-file", "no secret is sent to a model",
		"scan/deep/shown/tree.go", "return f, f.redact(data)", "return &File{Item: item, Text: string(data)}, nil",
		deep, "TestNoSecretIsSentOrKept", "was sent or kept"},
	{"clean-refusal", "a model's refusal is a gap",
		"scan/deep/conversation.go", `return spoiled("refused to answer")`, "return nil",
		deep, "TestRefusalIsNoCleanAnswer", "got PASS checked=1"},
	{"forgotten-finding", "a finding does not end because a detector misses it",
		"scan/deep/population.go", "return j, j.carry(ctx)", "return j, nil",
		deep, "TestFindingFollowsARenameAndAnotherModel", "got PASS checked=1"},
}
