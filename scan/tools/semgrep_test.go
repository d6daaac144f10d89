package tools

import "testing"

const flaskEval = `from flask import Flask, request
app = Flask(__name__)

@app.route("/")
def index():
    eval(request.args["x"])
`

func TestSemgrepFindsAFlaw(t *testing.T) {
	t.Parallel()
	result := judgeFiles(t, files{"app.py": flaskEval, "ok.py": "x = 1\n", "notes.txt": "eval"}, newTool(t, "semgrep", nil))
	same(t, "result", summary(result), "BLOCK expected=2 checked=2 blocking:python-code-injection@app.py:6")
}

func TestSemgrepFaults(t *testing.T) {
	t.Parallel()
	testFaults(t, faults{tool: "semgrep", files: files{"a.py": "x = 1\n", "left-out.py": "y = 2\n"}, left: "left-out.py"})
}
