package traffic

import (
	"encoding/base64"
	"net/http"
	"strings"

	"github.com/ocsnap/ocsnap/internal/terminal/plain"
	"github.com/ocsnap/ocsnap/internal/traffic/recorded"
)

// curl returns a POSIX shell line that repeats a redacted request against
// $OPENCODE_URL, or "" if no line can.
func curl(x *recorded.Exchange, uri string, cred credential) string {
	if !x.StandsAlone() {
		return ""
	}
	req := x.Request
	// -g keeps the brackets of location[directory] literal; -N shows a stream as it comes.
	words := []string{"curl", "-sSigN"}
	switch req.Method {
	case http.MethodGet:
	case http.MethodHead:
		words = append(words, "-I")
	default:
		words = append(words, "-X", plain.Word(req.Method))
	}
	if strings.Contains(uri, "/..") {
		words = append(words, "--path-as-is")
	}
	switch {
	case cred.right && cred.user == User:
		words = append(words, "-u", `"`+User+`:$OPENCODE_PASSWORD"`)
	case cred.right:
		words = append(words, "-u", plain.Word(cred.user+":")+`"$OPENCODE_PASSWORD"`)
	case cred.sent:
		words = append(words, "-u", plain.Word(cred.user+":not-the-password"))
	}
	for _, h := range req.Headers {
		if h.Name != "Authorization" {
			words = append(words, "-H", plain.Word(h.Name+": "+h.Value))
		} else if !cred.sent {
			return "" // it is redacted
		}
	}
	switch body := req.Body; {
	case body == nil:
	case body.Base64 || !plain.Survives(body.Text):
		encoded := body.Text
		if !body.Base64 {
			encoded = base64.StdEncoding.EncodeToString([]byte(body.Text))
		}
		words = append([]string{"printf %s", plain.Word(encoded), "| base64 -d |"}, append(words, "--data-binary", "@-")...)
	default:
		words = append(words, "--data-raw", plain.Word(body.Text))
	}
	return strings.Join(append(words, `"$OPENCODE_URL"`+plain.Word(uri)), " ")
}
