package report

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/conform/scenario"
	"github.com/ocsnap/ocsnap/internal/traffic/recorded"
)

// These follow HAR 1.2. Names that start with an underscore are extensions:
// the WebSocket ones are spelt as Chromium exports them.
type (
	harFile struct {
		Log harLog `json:"log"`
	}
	harLog struct {
		Version string     `json:"version"`
		Creator harCreator `json:"creator"`
		Comment string     `json:"comment"`
		Entries []harEntry `json:"entries"`
	}
	harCreator struct {
		Name    string `json:"name"`
		Version string `json:"version"`
	}
	harEntry struct {
		Started      time.Time    `json:"startedDateTime"`
		Time         float64      `json:"time"`
		Request      harRequest   `json:"request"`
		Response     harResponse  `json:"response"`
		Cache        struct{}     `json:"cache"`
		Timings      harTimings   `json:"timings"`
		OperationID  string       `json:"_operationId"`
		Operation    string       `json:"_operation"`
		ResourceType string       `json:"_resourceType"`
		Messages     []harMessage `json:"_webSocketMessages,omitempty"`
		// Truncated is set if a body was cut or frames were left out.
		Truncated bool `json:"_truncated,omitempty"`
	}
	harTimings struct {
		Send    float64 `json:"send"`
		Wait    float64 `json:"wait"`
		Receive float64 `json:"receive"`
	}
	harCommon struct {
		HTTPVersion string            `json:"httpVersion"`
		Cookies     []recorded.Header `json:"cookies"`
		Headers     []recorded.Header `json:"headers"`
		HeadersSize int               `json:"headersSize"`
		BodySize    int               `json:"bodySize"`
	}
	harRequest struct {
		Method string `json:"method"`
		URL    string `json:"url"`
		harCommon
		Query []recorded.Header `json:"queryString"`
		Body  *harPostData      `json:"postData,omitempty"`
	}
	harPostData struct {
		MimeType string `json:"mimeType"`
		Text     string `json:"text"`
		Encoding string `json:"_encoding,omitempty"`
	}
	harResponse struct {
		Status     int    `json:"status"`
		StatusText string `json:"statusText"`
		harCommon
		Content  harContent `json:"content"`
		Redirect string     `json:"redirectURL"`
	}
	harContent struct {
		Size     int    `json:"size"`
		MimeType string `json:"mimeType"`
		Text     string `json:"text"`
		Encoding string `json:"encoding,omitempty"`
	}
	harMessage struct {
		Type   string  `json:"type"`
		Time   float64 `json:"time"` // seconds since 1970
		Opcode int     `json:"opcode"`
		Data   string  `json:"data"` // base64 for a binary frame
		Code   int     `json:"code,omitempty"`
	}
)

func newHAR(toolVersion string, run *runfile.Run) harFile {
	log := harLog{"1.2", harCreator{"ocsnap", toolVersion}, "opencode " + run.Server.Version + ", redacted", []harEntry{}}
	if run.ValuesWithheld {
		log.Comment += ". " + valuesWithheld
	}
	steady := scenario.NewSteady(run.Started)
	// What a stream held depends on timing, so it must not number the ids of the rest.
	for _, streams := range []bool{false, true} {
		for _, op := range run.Operations {
			for _, x := range op.Examples {
				if x.Response != nil && (len(x.Frames) > 0) == streams {
					log.Entries = append(log.Entries, newHAREntry(op, steady.Exchange(x)))
				}
			}
		}
	}
	return harFile{log}
}

func newHAREntry(op recorded.Operation, x recorded.Exchange) harEntry {
	e := harEntry{
		Started: x.Started, Time: x.Millis, Timings: harTimings{Wait: x.Millis},
		OperationID: op.ID, Operation: route(op), ResourceType: "fetch", Truncated: x.FramesOmitted > 0,
		Request: harRequest{
			Method: x.Request.Method, URL: x.Request.URL, harCommon: newHARCommon(x.Request.Headers), Query: queryOf(x.Request.URL),
		},
		Response: harResponse{
			Status: x.Response.Status, StatusText: http.StatusText(x.Response.Status),
			harCommon: newHARCommon(x.Response.Headers), Redirect: recorded.Value(x.Response.Headers, "Location"),
		},
	}
	if x.Request.Body != nil {
		body := e.content(x.Request.Headers, x.Request.Body)
		e.Request.Body, e.Request.BodySize = &harPostData{body.MimeType, body.Text, body.Encoding}, body.Size
	}
	e.Response.Content = e.content(x.Response.Headers, cmp.Or(x.Response.Body, new(recorded.Body)))
	if x.Response.Status == http.StatusSwitchingProtocols {
		e.ResourceType = "websocket"
	}
	for _, f := range x.Frames {
		e.addFrame(f)
	}
	e.Response.BodySize = e.Response.Content.Size
	return e
}

func newHARCommon(headers []recorded.Header) harCommon {
	return harCommon{"HTTP/1.1", []recorded.Header{}, append([]recorded.Header{}, headers...), -1, 0}
}

func (e *harEntry) content(headers []recorded.Header, body *recorded.Body) harContent {
	e.Truncated = e.Truncated || body.Truncated
	c := harContent{Size: body.Size, MimeType: recorded.Value(headers, "Content-Type"), Text: body.Text}
	if body.Base64 {
		c.Encoding = "base64"
	}
	return c
}

// addFrame puts an event stream back together as the body, so that a HAR
// replayer can serve it, and lists a WebSocket's frames.
func (e *harEntry) addFrame(f recorded.Frame) {
	e.Truncated = e.Truncated || f.Data.Truncated
	opcode, isMessage := map[recorded.FrameKind]int{recorded.TextFrame: 1, recorded.BinaryFrame: 2, recorded.CloseFrame: 8}[f.Kind]
	if !isMessage {
		e.ResourceType = "eventsource"
		e.Response.Content.Text += eventStreamText(f)
		e.Response.Content.Size = len(e.Response.Content.Text)
		return
	}
	m := harMessage{Type: "receive", Time: (float64(e.Started.UnixMilli()) + f.Millis) / 1000, Opcode: opcode, Data: f.Data.Text, Code: f.Code}
	if f.Sent {
		m.Type = "send"
	}
	if f.Kind == recorded.BinaryFrame && !f.Data.Base64 {
		m.Data = base64.StdEncoding.EncodeToString([]byte(f.Data.Text))
	}
	e.Messages = append(e.Messages, m)
}

func eventStreamText(f recorded.Frame) string {
	var b strings.Builder
	field := "data"
	if f.Kind == recorded.CommentFrame {
		field = ""
	}
	if f.Event != "" {
		fmt.Fprintf(&b, "event: %s\n", f.Event)
	}
	for line := range strings.SplitSeq(f.Data.Text, "\n") {
		fmt.Fprintf(&b, "%s: %s\n", field, line)
	}
	return b.String() + "\n"
}

func queryOf(address string) []recorded.Header {
	pairs := []recorded.Header{}
	if u, err := url.Parse(address); err == nil {
		query := u.Query()
		for _, name := range slices.Sorted(maps.Keys(query)) {
			for _, value := range query[name] {
				pairs = append(pairs, recorded.Header{Name: name, Value: value})
			}
		}
	}
	return pairs
}
