package standin

import (
	"bytes"
	"compress/gzip"
	"io"
	"net/http"
	"strings"
	"testing"
)

func startOSV(t *testing.T) *OSV {
	t.Parallel()
	o := NewOSV()
	t.Cleanup(o.Close)
	o.Add(Advisory("GHSA-1", "npm", "left", "1.2.0", CVSSMedium), Advisory("MAL-1", "npm", "left", "", ""))
	return o
}

func TestOSVAnswersAsTheAPIDoes(t *testing.T) {
	o := startOSV(t)
	const query = `{"package":{"ecosystem":"npm","name":"left"},"version":"1.0.0"}`
	batch := func(queries string) reply {
		return send(t, "POST", o.URL+"/v1/querybatch", "", `{"queries":[`+queries+`]}`)
	}
	batch(strings.Repeat(query+",", 1000)+query).want(t, 400, "Too many queries")
	batch(query+","+strings.Replace(query, "npm", "NPM", 1)).want(t, 400, "Invalid ecosystem")
	batch(query).want(t, 200, `Z"},{"id":"MAL-1","modified":"`)
	batch(strings.Replace(query, "left", "right", 1)).want(t, 200, `{"results":[{}]}`)
	send(t, "POST", o.URL+"/v1/query", "", query).want(t, 200, `"fixed":"1.2.0"`)
	o.Withdraw("GHSA-1")
	batch(query).want(t, 200, `"vulns":[{"id":"MAL-1"`)
	send(t, "GET", o.URL+"/v1/vulns/GHSA-1", "", "").want(t, 200, `"withdrawn":"`)
	send(t, "GET", o.URL+"/v1/vulns/ghsa-1", "", "").want(t, 404, "not found")
}

func TestOSVAnswersNpmWithGitHubsAdvisories(t *testing.T) {
	o := startOSV(t)
	var body bytes.Buffer
	packer := gzip.NewWriter(&body)
	_, _ = io.WriteString(packer, `{"left":["1.0.0","1.1.0"],"right":["1.0.0"]}`)
	_ = packer.Close()
	request, _ := http.NewRequest("POST", o.URL+"/-/npm/v1/security/advisories/bulk", &body)
	request.Header.Set("Content-Encoding", "gzip")
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	text, _ := io.ReadAll(response.Body)
	reply{response.StatusCode, response.Header, string(text)}.
		want(t, 200, `"severity":"moderate","title":"A made-up flaw","url":"https://github.com/advisories/GHSA-1","vulnerable_versions":"\u003c1.2.0"}]}`)
}
