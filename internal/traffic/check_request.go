package traffic

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/document/api"
)

// CheckRequest says how a request breaks the document. It judges the bytes that
// are sent: the number 0 in a query is also the string "0".
func (s *Spec) CheckRequest(req *Request) []Finding {
	at := Finding{Side: ClientSide, Operation: req.Operation.String()}
	var found []Finding
	unknown := maps.Clone(req.Query)
	for _, p := range req.Operation.Parameters() {
		name, in := p.Get("name").Text(), p.Get("in").Text()
		var readings [][]byte
		switch in {
		case "path":
			i := slices.Index(req.Operation.Slots(), name)
			if i < 0 || i >= len(req.Values) {
				continue
			}
			readings = readingsOf(req.Values[i : i+1])
		case "header":
			readings = readingsOf(req.Header.Values(name))
		case "query":
			readings = readingsOf(req.Query[name])
			delete(unknown, name)
			// opencode reads every object this way, even where it declares no style.
			if IsObject(p.Get("schema")) {
				readings = append(readings, takeDeepObject(unknown, name)...)
			}
		}
		found = append(found, s.checkParameter(at.in(Part(in), name), p, readings)...)
	}
	for _, name := range slices.Sorted(maps.Keys(unknown)) {
		found = append(found, at.in(InQuery, short(name)).about(RuleUndeclared, "is not declared"))
	}
	return append(found, s.checkRequestBody(at.in(InContent, ""), req)...)
}

// checkParameter passes a parameter if any reading of it is valid, and else judges the first.
func (s *Spec) checkParameter(at Finding, p *contract.Node, readings [][]byte) []Finding {
	if len(readings) == 0 && p.Get("required").IsTrue() {
		return []Finding{at.about(RuleRequired, "is required")}
	}
	var first []Finding
	for _, reading := range readings {
		found := s.checkValue(at, p.Get("schema"), reading)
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

func (s *Spec) checkRequestBody(at Finding, req *Request) []Finding {
	declared := req.Operation.RequestBody()
	sent := api.Essence(req.MediaType)
	media := api.Media(declared.Get("content"), req.MediaType)
	switch {
	case req.MediaType == "" && len(req.Body) == 0:
		if declared.Get("required").IsTrue() {
			return []Finding{at.about(RuleRequired, "a body is required")}
		}
	case declared == nil:
		return []Finding{at.about(RuleUndeclared, "no body is declared")}
	case media == nil:
		return []Finding{at.about(RuleMediaType, "the body is %s, not %s", orNone(sent), mediaTypes(declared.Get("content")))}
	case api.IsJSON(sent):
		return s.checkValue(at.in(InBody, ""), media.Get("schema"), req.Body)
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
