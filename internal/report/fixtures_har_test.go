package report

import (
	"strconv"
	"strings"
	"testing"

	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/traffic/recorded"
)

func TestHARMeasuresWhatItHolds(t *testing.T) {
	const redacted = `{"ticket":"REDACTED","é":1}`
	run := &runfile.Run{Operations: []recorded.Operation{{Examples: []recorded.Exchange{{
		Request: recorded.Request{Method: "POST", URL: "http://127.0.0.1:41234/a", Body: &recorded.Body{Text: "AP8=", Base64: true, Size: 2}},
		Response: &recorded.Response{
			Status: 200, Headers: []recorded.Header{{Name: "Content-Length", Value: "99"}}, Body: &recorded.Body{Text: redacted, Size: 99},
		},
	}}}}}
	e := newHAR("", run).Log.Entries[0]
	if res := e.Response; res.Headers[0].Value != strconv.Itoa(len(redacted)) || res.Content.Size != len(redacted) || res.BodySize != len(redacted) {
		t.Errorf("%+v", res)
	}
	request := strings.Join(strings.Fields(render(t, JSON(e.Request))), "")
	wantInOrder(t, request, `127.0.0.1:4096/a"`, `"bodySize":2`, `"postData":{"mimeType":"","text":"AP8=","_encoding":"base64"}`)
}
