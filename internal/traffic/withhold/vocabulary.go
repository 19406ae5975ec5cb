// Package withhold keeps the shapes of what somebody's own server said, and
// none of its values.
//
// No list of secret names can be complete, so this works the other way round.
// A Vocabulary holds the text that is public anyway: what a document declares,
// and the string literals of ocsnap's own source. All other text becomes
// Placeholder, wherever it stands and however it got there.
package withhold

import (
	"go/scanner"
	"go/token"
	"io/fs"
	"regexp"
	"strconv"
	"strings"

	"github.com/ocsnap/ocsnap/contract"
)

// Placeholder stands in for withheld text. It needs no escaping in JSON or a URL.
const Placeholder = "WITHHELD"

// Vocabulary is the text that may be shown. Once it is filled, it is safe for concurrent use.
type Vocabulary struct {
	properties map[string]bool // that a document declares
	constants  map[string]bool // of a document's enum and const
	idPrefixes map[string]bool // "ses", from the pattern ^ses
	// texts may stand as a whole value that ocsnap sent or quotes.
	texts map[string]bool
	// phrases are the runs of words in texts, by their first word.
	phrases map[string][][]string
}

// New returns a vocabulary of what HTTP, the network and the validator say.
func New() *Vocabulary {
	v := &Vocabulary{
		properties: map[string]bool{}, constants: map[string]bool{}, idPrefixes: map[string]bool{},
		texts: map[string]bool{}, phrases: map[string][][]string{},
	}
	v.Allow(Placeholder)
	v.Allow(strings.FieldsFunc(common, func(r rune) bool { return r == '|' || r == '\n' })...)
	return v
}

const common = `*|got|want|or|one of|more|a match of|at least|at most|more than|less than|null|boolean|number|integer|string|array|object|true|false
is required but missing|is not a property that the schema allows|is a value that the schema rules out|no value is allowed here|not JSON|duplicate key|keep one of the two
http|https|dial tcp|read tcp|write tcp|connect|connection refused|connection reset by peer|broken pipe|i/o timeout|no such host|EOF|unexpected EOF
context canceled|context deadline exceeded|no such file or directory|permission denied|json: cannot unmarshal|into Go struct field|into Go value|of type
Accept-Ranges|Access-Control-Allow-Headers|Access-Control-Allow-Methods|Access-Control-Max-Age|Cache-Control|Connection|Content-Encoding|Content-Length|Content-Range
Content-Security-Policy|Content-Type|Date|Etag|Last-Modified|Location|Set-Cookie|Upgrade|Vary|Www-Authenticate|X-Content-Type-Options
Keep-Alive|keep-alive|no-cache|nosniff|Accept-Encoding|Basic|Bearer|charset=utf-8|charset=UTF-8|application/json|application/octet-stream|text/event-stream|text/html|text/plain`

// hole is where a format string takes a value, or a literal quotes one.
var hole = regexp.MustCompile(`%[-+# .\d]*[a-zA-Z]|["\n]|\$\{\w+\}`)

// Allow adds texts that are ocsnap's own, format strings included.
func (v *Vocabulary) Allow(texts ...string) {
	for _, text := range texts {
		for _, piece := range hole.Split(text, -1) {
			v.allowPiece(piece)
		}
		v.texts[text] = true
	}
}

func (v *Vocabulary) allowPiece(piece string) {
	if v.texts[piece] {
		return
	}
	v.texts[piece] = true
	if words := word.FindAllString(piece, -1); len(words) > 0 {
		v.phrases[words[0]] = append(v.phrases[words[0]], words)
	}
	if strings.HasPrefix(piece, "/") {
		for segment := range strings.SplitSeq(piece, "/") {
			v.allowPiece(segment)
		}
	}
}

// AllowSource adds the string and integer literals of the Go files, other than tests, in a tree.
func (v *Vocabulary) AllowSource(tree fs.FS) error {
	return fs.WalkDir(tree, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.HasSuffix(path, "_test.go") {
			return err
		}
		source, err := fs.ReadFile(tree, path) //nolint:forbidigo // embedded
		var s scanner.Scanner
		s.Init(token.NewFileSet().AddFile(path, -1, len(source)), source, nil, 0)
		for _, kind, text := s.Scan(); kind != token.EOF; _, kind, text = s.Scan() {
			if kind == token.STRING {
				text, _ = strconv.Unquote(text) // it has compiled
			}
			if kind == token.STRING || kind == token.INT {
				v.Allow(text)
			}
		}
		return err
	})
}

var idPattern = regexp.MustCompile(`^\^([a-z]{2,12})`)

// AllowDocument adds the names and literals of a document.
func (v *Vocabulary) AllowDocument(doc *contract.Document) { v.allowNode(doc.Root(), "") }

// allowNode takes the name of the member that is or holds the node.
func (v *Vocabulary) allowNode(n *contract.Node, under string) {
	for name, member := range n.Members() {
		v.Allow(name)
		if under == "properties" {
			v.properties[name] = true
		}
		v.allowNode(member, name)
	}
	for item := range n.Items() {
		v.allowNode(item, under)
	}
	text := n.Text()
	switch under {
	case "enum", "const":
		v.constants[text] = true
	case "required":
		v.properties[text] = true
	case "pattern":
		if m := idPattern.FindStringSubmatch(text); m != nil {
			v.idPrefixes[m[1]] = true
		}
	case "name", "operationId", "minimum", "maximum":
	default:
		return
	}
	v.Allow(text)
}

// madeUp matches the words that derived cases draw from their seed.
var madeUp = regexp.MustCompile(`^ocsnap[a-z]{10}$`)

// own returns a value that ocsnap sent or quotes if it is ocsnap's own, and
// otherwise what stands in for it.
func (v *Vocabulary) own(value string) string {
	rest := value
	if prefix, after, ok := strings.Cut(value, "_"); ok && v.idPrefixes[prefix] {
		rest = after
	}
	if v.texts[value] || v.texts[rest] || madeUp.MatchString(rest) {
		return value
	}
	return v.standIn(value)
}

// standIn keeps the kind of an id, which is part of its shape.
func (v *Vocabulary) standIn(value string) string {
	if prefix, _, ok := strings.Cut(value, "_"); ok && v.idPrefixes[prefix] {
		return prefix + "_" + Placeholder
	}
	return Placeholder
}
