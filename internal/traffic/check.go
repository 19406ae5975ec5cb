package traffic

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/document/api"
)

const (
	jsonType = "application/json"
	// maxError bounds a body that is held against each of the document's errors in turn.
	maxError = 1 << 20
)

// checkAnswer says how an answer differs from the document. Each of its status,
// headers and body is judged whatever is wrong with the others, since a
// tolerance for one must not excuse the rest.
func (c *Checker) checkAnswer(op *api.Operation, a Answer) []Finding {
	at := Finding{Side: ServerSide, Operation: op.String(), Status: a.Status, In: InContent}
	declared := op.Response(a.Status)
	if declared == nil {
		return append([]Finding{at.in(InStatus, "").about(RuleUndeclared, "is not declared")}, c.checkUndeclared(at, op, a)...)
	}
	if declared.Get(api.FaultKey).IsTrue() {
		return append([]Finding{at.about(RuleFault, "is a known fault of the server")}, c.checkUndeclared(at, op, a)...)
	}
	var found []Finding
	if op.Method != http.MethodHead {
		found = checkContent(c.Model.Document, at, declared.Get("content"), a)
	}
	for name, header := range declared.Get("headers").Members() {
		if header.Resolve().Get("required").IsTrue() && a.Header.Get(name) == "" {
			found = append(found, at.in(InHeader, name).about(RuleRequired, "lacks the required header %s", name))
		}
	}
	return found
}

func checkContent(doc *contract.Document, at Finding, content *contract.Node, a Answer) []Finding {
	got := a.MediaType()
	media, declaredJSON := api.Media(content, a.Header.Get("Content-Type")), api.Media(content, jsonType)
	schema := media.Get("schema").Resolve()
	onlyEmpty := schema.Get("maxLength").Text() == "0"
	if onlyEmpty && !a.empty() {
		media = nil
	}
	var found []Finding
	switch {
	case content.Len() == 0 && a.empty(), onlyEmpty && a.empty():
		return nil
	case schema.Get("format").Text() == "binary":
		return nil // a file may be JSON, or claim to be
	case content.Len() == 0:
		found = append(found, at.about(RuleUndeclared, "has a body of type %s, the document declares none", orNone(got)))
	case a.empty() && (media == nil || api.IsJSON(got)):
		return []Finding{at.about(RuleRequired, "has an empty body, the document declares %s", mediaTypes(content))}
	case media == nil && got == "text/html" && declaredJSON != nil:
		found = append(found, at.about(RuleMediaType, "is text/html, which looks like the web page fallback; the document declares %s", mediaTypes(content)))
	case media == nil:
		found = append(found, at.about(RuleMediaType, "has media type %s, the document declares %s", orNone(got), mediaTypes(content)))
	}
	isJSON := api.IsJSON(got)
	if media == nil {
		// JSON under another name still has to keep the schema.
		media, isJSON = declaredJSON, isJSON || declaredJSON != nil && json.Valid(a.Body)
	}
	if isJSON && a.Status != http.StatusPartialContent {
		found = append(found, checkValue(doc, at.in(InBody, ""), media.Get("schema"), a.Body)...)
	}
	return found
}

// checkUndeclared judges a body for which the document has no response. A
// success is held to the operation's own, and anything else to the errors of the whole document.
func (c *Checker) checkUndeclared(at Finding, op *api.Operation, a Answer) []Finding {
	if a.empty() {
		return nil
	}
	if success := cmp.Or(op.Response(http.StatusOK), op.Response(http.StatusCreated), op.Response(http.StatusNoContent)); a.Status/100 == 2 {
		return checkContent(c.Model.Document, at, success.Get("content"), a)
	}
	got := a.MediaType()
	// This is how a framework refuses a request before any handler sees it.
	if a.Status/100 == 4 && got == "text/plain" && !bytes.ContainsAny(bytes.TrimSpace(a.Body), "\r\n") {
		return nil
	}
	if !api.IsJSON(got) {
		return []Finding{at.about(RuleErrorShape, "has a body of type %s, unlike the errors that the document declares", orNone(got))}
	}
	at = at.in(InBody, "")
	found := checkValue(c.Model.Document, at, nil, a.Body)
	fits := func(schema *contract.Node) bool {
		return len(a.Body) <= maxError && checkValue(c.Model.Document, at, schema, a.Body) == nil
	}
	if errors := c.errors(); found == nil && len(errors) > 0 && !slices.ContainsFunc(errors, fits) {
		return []Finding{at.about(RuleErrorShape, "is none of the errors that the document declares")}
	}
	return found
}

// errorSchemas returns each error of the document, once: those that an operation
// answers with, and those that it only names so, as 1.x does the body of its 500.
func errorSchemas(model *api.Model) []*contract.Node {
	var all []*contract.Node
	add := func(schema *contract.Node) {
		for _, arm := range api.Arms(schema) {
			if !slices.Contains(all, arm) {
				all = append(all, arm)
			}
		}
	}
	for _, op := range model.Operations() {
		for status, response := range op.Responses() {
			if status >= "4" {
				add(api.Media(response.Get("content"), jsonType).Get("schema"))
			}
		}
	}
	for name, schema := range model.Document.At("/components/schemas").Members() {
		if strings.HasSuffix(name, "Error") && schema.Get("required").Len() > 0 {
			add(schema)
		}
	}
	return all
}

func mediaTypes(content *contract.Node) string {
	var names []string
	for name := range content.Members() {
		names = append(names, name)
	}
	return strings.Join(names, " or ")
}

func orNone(mediaType string) string {
	if mediaType == "" {
		return "none"
	}
	return short(mediaType)
}
