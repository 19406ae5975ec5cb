package traffic

import (
	"net/http"
	"strings"

	"github.com/ocsnap/ocsnap/internal/traffic/recorded"
)

// curl returns a POSIX shell line that repeats a redacted request against
// $OPENCODE_URL.
func curl(req recorded.Request, uri string, cred credential) string {
	// -g keeps the brackets of location[directory] literal; -N shows a stream as it comes.
	words := []string{"curl", "-sSigN"}
	switch req.Method {
	case http.MethodGet:
	case http.MethodHead:
		words = append(words, "-I")
	default:
		words = append(words, "-X", req.Method)
	}
	if strings.Contains(uri, "/..") {
		words = append(words, "--path-as-is")
	}
	switch {
	case cred.right && cred.user == User:
		words = append(words, "-u", `"`+User+`:$OPENCODE_PASSWORD"`)
	case cred.right:
		words = append(words, "-u", quote(cred.user+":")+`"$OPENCODE_PASSWORD"`)
	case cred.sent:
		words = append(words, "-u", quote(cred.user+":"+Redacted))
	}
	for _, h := range req.Headers {
		if h.Name != "Authorization" || !cred.sent {
			words = append(words, "-H", quote(h.Name+": "+h.Value))
		}
	}
	switch body := req.Body; {
	case body == nil:
	case body.Base64:
		words = append([]string{"printf %s", quote(body.Text), "| base64 -d |"}, append(words, "--data-binary", "@-")...)
	default:
		words = append(words, "--data-raw", quote(body.Text))
	}
	return strings.Join(append(words, `"$OPENCODE_URL"`+quote(uri)), " ")
}

func quote(s string) string {
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}
