package main

const signIn = "handlers/signin"

var ofSignIn = []mutation{
	{"anyone-acts", "only an admin acts",
		"handlers/signin/guard.go", "!reads(r) && !v.Admin", "false",
		signIn, "TestPeopleSeeWhatTheyReadAndOnlyAdminsAct", "status 200, want 403"},
	{"cross-site", "another site cannot act",
		"handlers/signin/guard.go", "g.csrf.Check(r) != nil", "false",
		signIn, "TestOtherSitesCannotAct", "status 200, want 403"},
	{"old-access", "access that is taken away ends",
		"app/access/sessions.go", "age < trustFor", "true",
		signIn, "TestOldWordIsNotTrustedWhileGitHubIsDown", "status 200, want 503"},
	{"taken-login", "the right to act does not pass on with a login",
		"app/access/viewer.go", "user == firstOwner && ", "",
		signIn, "TestRightToActDoesNotFollowALogin", "status 200, want 403"},
}
