package main

const dashboard = "handlers/dashboard"

var ofTheDashboard = []mutation{
	{"board-shows-all", "the dashboard shows only the viewer's repositories",
		"app/board/board.go", "if viewer.Reads(repo.ID) {", "if true {",
		dashboard, "TestNothingOfAHiddenRepositoryShows", "names the hidden repository"},
	{"board-keeps-verdict", "the dashboard judges a changed repository again",
		"app/watch/status.go", "now.stamp == then.stamp && ", "",
		dashboard, "TestVerdictFollowsEveryChangeAsStatusDoes", "after a delivery"},
	{"board-misses-finding", "a new finding changes its repository's revision",
		"app/store/findings.go", "tx.revise(f.Repo)\n\tf.Blocking", "f.Blocking",
		dashboard, "TestVerdictFollowsEveryChangeAsStatusDoes", "after a leak"},
	{"board-raw-text", "a page shows a direction mark as its escape",
		"handlers/dashboard/render.go", "decide.Printable(html.String())", `decide.Printable("")+html.String()`,
		dashboard, "TestOutsideTextStaysText", "has it raw"},
}
