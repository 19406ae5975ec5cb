package recorded

import (
	"regexp"
	"strings"
)

// ofOneRun matches what no other server has: a secret or value that was taken
// out, a seal's folder, a port, or an id.
var ofOneRun = regexp.MustCompile(`REDACTED|WITHHELD|ocsnap-seal-|(127\.0\.0\.1|localhost)(:|%3A)\d{5}|[0-9A-Za-z]{20}|_persistent_\d|[0-9a-f]{8}-[0-9a-f]{4}-`)

// StandsAlone reports whether the request means the same to a fresh server.
// One that names a thing in its path does not: an earlier step may have made it.
func (x *Exchange) StandsAlone() bool {
	texts := []string{x.Request.Target()}
	if body := x.Request.Body; body != nil {
		if body.Truncated {
			return false
		}
		texts = append(texts, body.Text)
	}
	for _, h := range x.Request.Headers {
		if h.Name != "Authorization" && h.Name != "Sec-Websocket-Key" {
			texts = append(texts, h.Value)
		}
	}
	return !strings.ContainsAny(x.Operation, "{*") && !ofOneRun.MatchString(strings.Join(texts, "\n"))
}

// Target returns the URL from its path on, escaped as it was sent.
func (r Request) Target() string {
	_, rest, _ := strings.Cut(r.URL, "://")
	_, path, _ := strings.Cut(rest, "/")
	return "/" + path
}
