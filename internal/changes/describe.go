package changes

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/document/jsontree"
	"github.com/ocsnap/ocsnap/internal/document/openapi"
)

// describe says where a pointer leads in a reviewer's words, such as
// "Session.Info.time.created" or "GET /api/event query parameter types".
func describe(doc *contract.Document, pointer string) string {
	tokens, _ := jsontree.Tokens(pointer)
	w := pointerWalk{node: doc.Root(), tokens: tokens}
	var words []string
	for len(w.tokens) > 0 {
		if len(w.tokens) > 2 && w.tokens[0] == "components" && w.tokens[1] == "schemas" {
			w.next()
			w.next()
			return w.next() + w.inSchema()
		}
		word, isSchema := w.outsideSchema()
		if isSchema {
			word = strings.TrimSpace(word + " " + strings.TrimPrefix(w.inSchema(), "."))
		}
		if word != "" {
			words = append(words, word)
		}
	}
	return strings.Join(words, " ")
}

type pointerWalk struct {
	node   *contract.Node
	tokens []string
}

func (w *pointerWalk) next() string {
	if len(w.tokens) == 0 {
		return ""
	}
	token := w.tokens[0]
	w.node, w.tokens = w.node.At("/"+jsontree.Escape(token)), w.tokens[1:]
	return token
}

func (w *pointerWalk) outsideSchema() (word string, isSchema bool) {
	switch token := w.next(); token {
	case "paths":
		path := w.next()
		if len(w.tokens) == 0 || w.tokens[0] == "parameters" {
			return path, false
		}
		if method := w.next(); method != openapi.MoreMethodsKey {
			return strings.ToUpper(method) + " " + path, false
		}
		return w.next() + " " + path, false
	case "parameters":
		w.next()
		return spellParameter(w.node), false
	case "responses":
		return "response " + w.next(), false
	case "headers":
		return "header " + w.next(), false
	case "webhooks":
		return "webhook " + w.next(), false
	case "requestBody", "requestBodies":
		return "request body", false
	case "content":
		if mediaType := w.next(); mediaType != "application/json" {
			return mediaType, false
		}
		return "", false
	case "components":
		return "", false
	case "schema":
		return "", true
	case "causeSchema", "errorSchema":
		return token, true
	default:
		return token, false
	}
}

func spellParameter(n *contract.Node) string {
	return n.Get("in").Text() + " parameter " + n.Get("name").Text()
}

func (w *pointerWalk) inSchema() string {
	var b strings.Builder
	for len(w.tokens) > 0 {
		switch token := w.next(); token {
		case "properties", "$defs", "definitions":
			b.WriteString("." + w.next())
		case "patternProperties":
			w.next()
			b.WriteString(".*")
		case "additionalProperties":
			b.WriteString(".*")
		case "items":
			b.WriteString("[]")
		case "prefixItems":
			b.WriteString("[" + w.next() + "]")
		case "anyOf", "oneOf", "allOf":
			w.next()
			b.WriteString(writtenTag(w.node))
		default:
			b.WriteString("." + token)
		}
	}
	return b.String()
}

// writtenTag tells an inline branch from its siblings by its first constant.
func writtenTag(branch *contract.Node) string {
	for name, property := range branch.Get("properties").Members() {
		value := property.Get("const")
		if property.Get("enum").Len() == 1 {
			value = property.At("/enum/0")
		}
		if value.Kind() == contract.String {
			return "(" + name + "=" + value.Text() + ")"
		}
	}
	return ""
}

// transition says how an optional thing changed.
func transition(texts two[string]) string {
	switch {
	case texts[was] == "":
		return texts[now] + " added"
	case texts[now] == "":
		return texts[was] + " removed"
	}
	return "was " + texts[was] + ", now " + texts[now]
}

const maxListed = 12

// list joins names. Past a dozen a digest stands for the rest, since two
// changes are the same only if their words are.
func list(names []string) string {
	if len(names) <= maxListed {
		return strings.Join(names, ", ")
	}
	rest := sha256.Sum256([]byte(strings.Join(names[maxListed:], "\x00")))
	return fmt.Sprintf("%s and %d more (%x)", strings.Join(names[:maxListed], ", "), len(names)-maxListed, rest[:3])
}

func plural(n int, noun string) string {
	if n == 1 {
		return noun
	}
	return noun + "s"
}

// distinct joins lists and drops repeats.
func distinct(lists ...[]string) []string {
	var all []string
	seen := map[string]bool{}
	for _, list := range lists {
		for _, name := range list {
			if !seen[name] {
				seen[name] = true
				all = append(all, name)
			}
		}
	}
	return all
}
