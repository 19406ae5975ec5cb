package traffic

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/ocsnap/ocsnap/internal/document/api"
)

// Request is a call of an operation, or of a path outside the document.
type Request struct {
	Operation *api.Operation
	// Values fill the operation's path template in order, a final * included.
	Values []string
	// Method and Path are used as they are when Operation is nil. With an
	// operation, Path stands in for the filled template.
	Method, Path string

	Query     url.Values
	Header    http.Header
	MediaType string
	Body      []byte

	// Login replaces the client's credential; NoAuth sends none.
	Login  *url.Userinfo
	NoAuth bool
	// Invalid marks a request that breaks the document on purpose.
	Invalid bool
	// Case is the id of the case that sends it.
	Case string
}

// credential is what a curl line has to know of a request's authentication.
type credential struct {
	sent, right bool // right: with the server's password
	user        string
}

// Check says how a request for an operation would break the document.
func (r *Request) Check(model *api.Model) []Finding {
	header, _ := r.header("")
	return checkRequest(model.Document, r.Operation, r.Values, Sent{URI: "?" + r.Query.Encode(), Header: header, Body: r.Body})
}

func (r *Request) method() string {
	if r.Operation != nil {
		return r.Operation.Method
	}
	return r.Method
}

func (r *Request) uri() (string, error) {
	path := r.Path
	if r.Operation != nil && path == "" {
		if want := len(r.Operation.Slots()); want != len(r.Values) {
			return "", fmt.Errorf("%s takes %d path values, got %d", r.Operation, want, len(r.Values))
		}
		path = r.Operation.Fill(r.Values)
	}
	if len(r.Query) == 0 {
		return path, nil
	}
	separator := "?"
	if strings.Contains(path, "?") {
		separator = "&"
	}
	return path + separator + readable.Replace(r.Query.Encode()), nil
}

// readable undoes the escapes that a query does not need.
var readable = strings.NewReplacer("%5B", "[", "%5D", "]", "%2F", "/")

func (r *Request) header(password string) (http.Header, credential) {
	header := r.Header.Clone()
	if header == nil {
		header = http.Header{}
	}
	if r.MediaType != "" && header.Get("Content-Type") == "" {
		header.Set("Content-Type", r.MediaType)
	}
	user, sent := User, password
	if r.Login != nil {
		user = r.Login.Username()
		sent, _ = r.Login.Password()
	}
	if r.NoAuth || header.Get("Authorization") != "" || r.Login == nil && password == "" {
		return header, credential{}
	}
	header.Set("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(user+":"+sent)))
	return header, credential{sent: true, right: sent == password, user: user}
}

// BadRequest is the error for a request that was not sent, since it breaks the document.
type BadRequest struct{ Findings []Finding }

func (b *BadRequest) Error() string {
	return fmt.Sprintf("our request to %s breaks the document: %s", b.Findings[0].Operation, messages(b.Findings))
}
