package explore

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/conform/casefile"
	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/document/jsontree"
	"github.com/ocsnap/ocsnap/internal/testrig/testdocs"
	"github.com/ocsnap/ocsnap/spec"
)

func catalogOf(source []byte) *catalog {
	doc, err := contract.Parse("document", source)
	if err != nil {
		panic(err)
	}
	return newCatalog(api.Of(doc), func(string) bool { return true })
}

var builtin = sync.OnceValue(func() *catalog { return catalogOf(spec.Document()) })

// What is safe is stated here anew, and not read from allow.go.
var (
	safeWrite = regexp.MustCompile(`^\w+ /api(/experimental)?/(permission/saved/\{id\}|session(/\{sessionID\}(/(fork|agent|model|move|prompt|synthetic|compact|wait|` +
		`view|interrupt|background|revert(/stage|/commit)?|inbox/\{inboxID\}|instructions/entries/\{key\}|(form|permission)(/\{\w+\}(/reply)?)?))?)?)$`)
	ownRead     = regexp.MustCompile(`^GET /api(/experimental)?/(session|agent|provider|project)\b`)
	unsafeRead  = regexp.MustCompile(`find|usage|voice|connect$|terminal|fs/read`)
	unsafeField = regexp.MustCompile(`^(command|commands|cwd|path|subpath|url|location|variables|env|config|skills|base|context|share)$`)
	// No mention, command, variable, path, URL or option.
	harmless = regexp.MustCompile("^([^-@!`$/\\\\:~;|&<>.(){}*][^@!`$/\\\\:~;|&<>.(){}*]*)?$")
	aName    = regexp.MustCompile(`^(\$[a-z]+_\d+|[a-z]+_\$\{unique\}[ab])$`)
	// fixed has the only values of the fields that name a place or a tool.
	fixed = map[string][]string{
		"directory": {"$dir"}, "uri": {"data:text/plain;base64,YQ=="}, "action": {"read", "question", "probe"},
		"resource": {"*", "a"}, "resources": {"a", "b", "README.md"}, "save": {"*", "a"}, "name": {"a.txt", "plan"}, "providerID": {"mock"},
	}
	safeTool = regexp.MustCompile(`^\{"name":"(question|subagent|absent)"|^\{"name":"(read|write)","arguments":\{"path":"\w+\.md"(,"content":"\w+")?\}\}$`)
)

func requireSafe(t *testing.T, s *jsontree.Value) {
	t.Helper()
	unsafe := func(what string) { t.Fatalf("%q is not safe in %s", what, s.Append(nil)) }
	call := step{Value: s}.call()
	read := strings.HasPrefix(call, "GET ")
	if call != "" && (read && unsafeRead.MatchString(call) || !read && !safeWrite.MatchString(call)) {
		unsafe(call)
	}
	var walk func(field string, v *jsontree.Value)
	walk = func(field string, v *jsontree.Value) {
		switch only, isFixed := fixed[field]; {
		case unsafeField.MatchString(field):
			unsafe(field)
		case field == "calls" && v.Kind == jsontree.Object:
			if !safeTool.Match(v.Append(nil)) {
				unsafe("the tool")
			}
			return
		case v.Kind != jsontree.String:
		case isFixed && !slices.Contains(only, v.Text):
			unsafe(v.Text)
		case read && !ownRead.MatchString(call) && slices.Contains(texts, v.Text):
			unsafe(v.Text) // such a read may hand its text to git
		case !isFixed && !aName.MatchString(v.Text) && !harmless.MatchString(v.Text) && v.Text != "-Infinity":
			unsafe(v.Text)
		}
		for _, item := range v.Items {
			walk(field, item)
		}
		for _, m := range v.Members {
			walk(m.Key, m.Value)
		}
	}
	for _, m := range s.Members {
		switch m.Key {
		case "path", "query", "body", "replies":
			walk("", m.Value)
		case "call", "status", "keep", "together", "of", "release", "quiet":
		default:
			unsafe(m.Key)
		}
	}
}

func TestNothingUnsafeIsGenerated(t *testing.T) {
	for _, c := range []*catalog{builtin(), catalogOf(testdocs.Read(t, "served-2.2.5")), catalogOf(testdocs.Read(t, "npm-2.3.0"))} {
		called, plain := map[string]bool{}, 0
		for n := range 80 {
			q := c.sequence(7, n)
			for _, s := range q.written() {
				requireSafe(t, s)
				called[step{Value: s}.call()] = true
			}
			if n >= 6 {
				continue
			}
			for _, s := range q {
				for simple := range simplerSteps(s) {
					requireSafe(t, simple.Value)
				}
			}
			cases, err := casefile.Parse("c.yaml", q.file(head("a/b", "c")))
			if err == nil {
				err = cases[0].Vet([]*api.Model{c.spec}, nil)
			}
			if err != nil {
				t.Fatalf("%v\n%s", err, q.file(object()))
			}
			if cases[0].Runnable().Reach == "" {
				plain++
			}
		}
		if plain < 3 {
			t.Errorf("only %d of 6 sequences need no confined seal", plain)
		}
		for _, target := range c.targets {
			if target.Method != "GET" && !called[target.String()] {
				t.Errorf("%s is never called", target)
			}
		}
	}
}

func TestWhatShipsLater(t *testing.T) {
	doc := literal(string(spec.Document()))
	const answer = `"responses":{"204":{"description":"done"}}`
	const session = `{"name":"sessionID","in":"path","required":true,"schema":{"type":"string"}}`
	doc.Get("paths").Set("/api/session/{sessionID}/todo", literal(`{"post":{"parameters":[`+session+`],`+answer+`},"get":{"parameters":[`+session+
		`,{"name":"state","in":"query","schema":{"enum":["open"]}},{"name":"search","in":"query","schema":{"type":"string"}}],`+answer+`}}`))
	doc.At("/paths/~1api~1session~1{sessionID}~1prompt/post/requestBody/content/application~1json/schema/properties").Set("share", literal(`{"type":"boolean"}`))
	c := catalogOf(doc.Append(nil))
	var all []byte
	for n := range 100 {
		for _, s := range c.sequence(1, n).written() {
			requireSafe(t, s)
			if strings.HasSuffix(step{Value: s}.call(), "/todo") {
				all = s.Append(all)
			}
		}
	}
	if !bytes.Contains(all, []byte(`"state":"open"`)) || bytes.Contains(all, []byte("search")) {
		t.Errorf("want the new read, with its listed words and no text: %s", all)
	}
}

func TestASeedGivesItsOwnSequences(t *testing.T) {
	text := func(c *catalog, seed uint64, n int) string { return string(c.sequence(seed, n).file(object())) }
	again := catalogOf(spec.Document())
	for n := range 8 {
		if text(builtin(), 5, n) != text(again, 5, n) {
			t.Errorf("sequence %d is not the same twice", n)
		}
		if own := text(builtin(), 5, n); own == text(builtin(), 6, n) || own == text(builtin(), 5, n+1) {
			t.Errorf("sequence %d is that of another seed or number", n)
		}
	}
}
