package scenario

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/terminal/plain"
	"github.com/ocsnap/ocsnap/internal/userfile/limit"
)

// readBody returns nothing for a body that cannot be read, which is then not the expected one.
func readBody(r *http.Request) []byte {
	body, _ := limit.Message.Read(r.Body)
	return body
}

// faultIn says how a request differs from the call. Any right way of escaping will do.
func (s *server) faultIn(r *http.Request, body []byte, a answer) string {
	if path := s.BasePath + s.path(); r.Method != s.op.Method || r.URL.Path != path {
		return fmt.Sprintf("asks for %s, not %s %s", plain.Clip(r.Method+" "+r.URL.Path, 200), s.op.Method, path)
	}
	wanted := s.Input.Query.values()
	if a.Query != nil {
		wanted = a.Query.values()
	}
	if sent, err := url.ParseQuery(r.URL.RawQuery); err != nil || !maps.EqualFunc(sent, wanted, slices.Equal) {
		return fmt.Sprintf("sends the query %q, not %q", plain.Clip(r.URL.RawQuery, 200), wanted.Encode())
	}
	if user, password, _ := r.BasicAuth(); !wanted.Has("ticket") && (user != "opencode" || password != s.password) {
		return "does not log in with Basic, as opencode with the password"
	}
	for name, value := range s.Input.Headers {
		if r.Header.Get(name) != value {
			return fmt.Sprintf("does not send the header %s: %s", name, value)
		}
	}
	if s.Input.Body == nil {
		return ""
	}
	if sent := r.Header.Get("Content-Type"); !api.IsJSON(sent) {
		return fmt.Sprintf("sends JSON as %q", plain.Clip(sent, 80))
	}
	sent, _ := contract.ParseValue(body)
	given, _ := contract.ParseValue(s.Input.Body)
	// A typed client may add null, or a default, for what the call leaves out.
	for key, value := range given.Members() {
		if !bytes.Equal(canonical(sent.Get(key)), canonical(value)) {
			return fmt.Sprintf("sends the body %s, not %s", plain.Clip(string(body), 200), canonical(given))
		}
	}
	return ""
}

// path returns the call's path, unescaped.
func (s *scenario) path() string {
	path := strings.Replace(s.op.Path, "*", "{path}", 1)
	for name, value := range s.Input.Path {
		path = strings.Replace(path, "{"+name+"}", value, 1)
	}
	return path
}

// values spells an object in the style deepObject.
func (q query) values() url.Values {
	values := url.Values{}
	for name, raw := range q {
		value, _ := contract.ParseValue(raw)
		if value.Kind() == contract.String {
			values.Set(name, value.Text())
		}
		for key, member := range value.Members() {
			values.Set(name+"["+key+"]", member.Text())
		}
	}
	return values
}

// canonical gives null for no value.
func canonical(n *contract.Node) json.RawMessage {
	if n != nil {
		if text, err := n.Canonical(); err == nil {
			return text
		}
	}
	return json.RawMessage("null")
}
