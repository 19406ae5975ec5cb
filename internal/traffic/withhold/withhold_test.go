package withhold_test

import (
	"encoding/json"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/traffic/withhold"
)

const document = `{"openapi":"3.1.0","paths":{"/api/session/{sessionID}":{"get":{"responses":{},
	"parameters":[{"name":"order","in":"query"}]}}},"components":{"schemas":{"S":{"description":"prose of the document",
	"required":["size"],"additionalProperties":false,"properties":{
	"id":{"pattern":"^ses"},"title":{"type":"string"},"type":{"enum":["local","remote"]},"size":{"minimum":5000},"mcp":{
	"additionalProperties":{"properties":{"command":{"items":{"type":"string"}},"enabled":{"type":"boolean"}}}}}}}}}`

func vocabulary(t testing.TB) (*withhold.Vocabulary, *contract.Document) {
	doc, err := contract.Parse("doc", []byte(document))
	if err != nil {
		t.Fatal(err)
	}
	v := withhold.New()
	v.AllowDocument(doc)
	if err := v.AllowSource(fstest.MapFS{
		"a/case.go":      {Data: []byte(`package a; /* a comment */ var _ = f("the session is in %s, not at home", "status %d", "hello", "{\"", 1006)`)},
		"a/case_test.go": {Data: []byte(`package a; var _ = "canary"`)},
	}); err != nil {
		t.Fatal(err)
	}
	return v, doc
}

func check(t *testing.T, withheld func(string) string, tests map[string]string) {
	t.Helper()
	for text, want := range tests {
		if got := withheld(text); got != strings.ReplaceAll(want, "W", withhold.Placeholder) {
			t.Errorf("%s:\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestLine(t *testing.T) {
	v, _ := vocabulary(t)
	check(t, v.Line, map[string]string{
		"the session is in /srv/acme/q3, not at home": "the session is in /W, not at home",
		"at home the comment canary prose":            "W",
		`got "hello", want "hello there"`:             `got "hello", want "W"`,
		`got "local or remote`:                        `got "W"`,
		`got "a\" local", want "local"`:               `got "W", want "local"`,
		"status 404, want 1006 or 55555.":             "status 404, want 1006 or W.",
		`got {"size":42,"pin":[7,8],"enabled":true}`:  `got {"size":0,"W":[0,W],"enabled":true}`,
		"got [122 113 99], want 1":                    "got [W], want 1",
		"ses_* or ses_0123 or key_0123":               "ses_* or ses_W or W",
		"dial tcp 10.0.0.5:4097: connection refused":  "dial tcp W: connection refused",
		"title-local title.local title+local 密码":      "W",
	})
}

func TestLineKeepsWhatTheValidatorSays(t *testing.T) {
	v, doc := vocabulary(t)
	got := ""
	for _, value := range []string{`{"id":"canary","title":1,"type":"canary","canary":1,"mcp":{"canary":{"command":[1]}}}`, `{"size":4321}`} {
		found, err := doc.Validate("/components/schemas/S", []byte(value))
		if err != nil {
			t.Fatal(err)
		}
		for _, violation := range found {
			got += v.Line(violation.String()) + "\n"
		}
	}
	want := `/WITHHELD: is not a property that the schema allows
/id: got "WITHHELD", want a match of ^ses
/mcp/WITHHELD/command/WITHHELD: got number, want string
/size: is required but missing
/title: got number, want string
/type: got "WITHHELD", want "local" or "remote"
/size: got WITHHELD, want at least 5000
`
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestShape(t *testing.T) {
	v, _ := vocabulary(t)
	check(t, func(s string) string { return v.Received(s, false) }, map[string]string{
		`{"id":"ses_1","title":"hello","type":"local","size":12.5}`:                      `{"id":"ses_W","title":"W","type":"local","size":0}`,
		`{"mcp":{"a":{"command":["x","y"]},"b":{"command":["z"]},"c":{"enabled":true}}}`: `{"mcp":{"W-1":{"command":["W"]},"W-2":{"enabled":true}}}`,
		`[null,"",[],{}]`: `[null,"",[],{}]`,
		`{"title":"a"} b`: `W`,
		`hello`:           `W`,
	})
	check(t, func(s string) string { return v.Received(s, true) }, map[string]string{
		`[{"size":1,"title":"cut sh`: `[{"size":0}]`,
		`<!doctype`:                  `W`,
	})
	check(t, func(s string) string { return v.Sent(s, false) }, map[string]string{
		`{"title":"hello","id":"ses_1","hello":[7,7,98765],"x":"ses_ocsnapabcdefghij"}`: `{"title":"hello","id":"ses_W","hello":[7,7,0],"W-1":"ses_ocsnapabcdefghij"}`,
		`{"`: `{"`,
	})
}

func TestHTTP(t *testing.T) {
	v, _ := vocabulary(t)
	check(t, v.URI, map[string]string{
		"/api/session/ses_1/a%20b?order=hello&q=%2Fsrv&order=20": "/api/session/ses_W/W?order=hello&W=W&order=20",
	})
	check(t, withhold.Address, map[string]string{
		"http://127.0.0.1:4096/": "http://127.0.0.1:4096", "https://u:p@corp.example:8443/team/a": "https://W/W",
	})
	check(t, func(line string) string {
		name, value, _ := strings.Cut(line, ": ")
		name, value = v.Header(name, value)
		return name + ": " + value
	}, map[string]string{
		"Content-Type: text/plain; charset=utf-8": "Content-Type: text/plain; charset=utf-8",
		"Content-Type: text/plain; name=a.txt":    "Content-Type: text/plain; W",
		"Location: /srv/acme":                     "Location: W",
		"X-Acme-User: hello":                      "W: W",
	})
}

func FuzzNoValueStays(f *testing.F) {
	f.Add(`{"title":"`, `"}`)
	f.Add(`{"`, `":[1]}`)
	f.Add(`got "local\`, `" or ses_`)
	f.Add(strings.Repeat("[", 100)+`"`, ``)
	v, _ := vocabulary(f)
	f.Fuzz(func(t *testing.T, before, after string) {
		text := before + "canary" + after
		name, value := v.Header("Location", text)
		shape := v.Received(text, true)
		for _, shown := range []string{v.Line(text), shape, v.Sent(text, true), v.URI(text), name, value} {
			if strings.Contains(shown, "canary") {
				t.Errorf("%q is shown as %q", text, shown)
			}
		}
		if shape != withhold.Placeholder && !json.Valid([]byte(shape)) {
			t.Errorf("the shape of %q is not JSON: %s", text, shape)
		}
	})
}
