package traffic

import (
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/document/api"
)

// checkRequest says how a request breaks the document. It judges the bytes that
// are sent: the number 0 in a query is also the string "0". values are those of the path's slots.
func checkRequest(doc *contract.Document, op *api.Operation, values []string, sent Sent) []Finding {
	at := Finding{Side: ClientSide, Operation: op.String()}
	var found []Finding
	_, rawQuery, _ := strings.Cut(sent.URI, "?")
	// Servers split at & only, and Go refuses a semicolon lest others differ.
	query, err := url.ParseQuery(strings.ReplaceAll(rawQuery, ";", "%3B"))
	if err != nil {
		found = append(found, at.in(InQuery, "").about(RuleSyntax, "the query cannot be read: %s", short(err.Error())))
	}
	unknown := maps.Clone(query)
	for _, p := range op.Parameters() {
		name, in := p.Get("name").Text(), p.Get("in").Text()
		var readings [][]byte
		switch in {
		case "path":
			i := slices.Index(op.Slots(), name)
			if i < 0 || i >= len(values) {
				continue
			}
			readings = readingsOf(values[i : i+1])
		case "header":
			readings = readingsOf(sent.Header.Values(name))
		case "query":
			readings = readingsOf(query[name])
			delete(unknown, name)
			// opencode reads every object this way, even where it declares no style.
			if IsObject(p.Get("schema")) {
				readings = append(readings, takeDeepObject(unknown, name)...)
			}
		}
		found = append(found, checkParameter(doc, at.in(Part(in), name), p, readings)...)
	}
	for _, name := range slices.Sorted(maps.Keys(unknown)) {
		found = append(found, at.in(InQuery, short(name)).about(RuleUndeclared, "is not declared"))
	}
	return append(found, checkRequestBody(doc, at.in(InContent, ""), op.RequestBody(), sent)...)
}

// checkParameter passes a parameter if any reading of it is valid, and else judges the first.
func checkParameter(doc *contract.Document, at Finding, p *contract.Node, readings [][]byte) []Finding {
	if len(readings) == 0 && p.Get("required").IsTrue() {
		return []Finding{at.about(RuleRequired, "is required")}
	}
	var first []Finding
	for _, reading := range readings {
		found := checkValue(doc, at, p.Get("schema"), reading)
		if len(found) == 0 {
			return nil
		}
		if first == nil {
			first = found
		}
	}
	return first
}

// readingsOf returns each JSON value that a parameter's texts can stand for.
func readingsOf(texts []string) [][]byte {
	if len(texts) == 0 {
		return nil
	}
	var readings [][]byte
	if len(texts) == 1 {
		quoted, _ := json.Marshal(texts[0])
		readings = append(readings, quoted)
		if json.Valid([]byte(texts[0])) {
			readings = append(readings, []byte(texts[0]))
		}
	}
	list, _ := json.Marshal(texts)
	readings = append(readings, list)
	if literals := []byte("[" + strings.Join(texts, ",") + "]"); json.Valid(literals) {
		readings = append(readings, literals)
	}
	return readings
}

// takeDeepObject removes the keys name[member] from a query, and returns them as an object.
func takeDeepObject(query map[string][]string, name string) [][]byte {
	members := map[string]string{}
	for key, values := range query {
		if member, ok := strings.CutPrefix(key, name+"["); ok && strings.HasSuffix(member, "]") && len(values) > 0 {
			members[strings.TrimSuffix(member, "]")] = values[0]
			delete(query, key)
		}
	}
	if len(members) == 0 {
		return nil
	}
	object, _ := json.Marshal(members)
	return [][]byte{object}
}

func checkRequestBody(doc *contract.Document, at Finding, declared *contract.Node, sent Sent) []Finding {
	contentType := sent.Header.Get("Content-Type")
	media := api.Media(declared.Get("content"), contentType)
	switch {
	// Many clients name JSON on every request, and only a file can be empty.
	case len(sent.Body) == 0 && (media == nil || contentType == "" || api.IsJSON(contentType)):
		if declared.Get("required").IsTrue() {
			return []Finding{at.about(RuleRequired, "a body is required")}
		}
	case declared == nil:
		return []Finding{at.about(RuleUndeclared, "no body is declared")}
	case media == nil:
		return []Finding{at.about(RuleMediaType, "the body is %s, not %s", orNone(api.Essence(contentType)), mediaTypes(declared.Get("content")))}
	case api.IsJSON(contentType):
		return checkValue(doc, at.in(InBody, ""), media.Get("schema"), sent.Body)
	}
	return nil
}

// IsObject reports whether a schema is an object, or a union with one among its branches.
func IsObject(schema *contract.Node) bool {
	schema = schema.Resolve()
	for branch := range schema.Get("anyOf").Items() {
		if branch.Resolve().Get("type").Text() == "object" {
			return true
		}
	}
	return schema.Get("type").Text() == "object"
}
