package traffic

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/document/api"
)

// CheckRequest says how a request breaks the document. It judges the bytes that
// are sent: the number 0 in a query is also the string "0".
func (s *Spec) CheckRequest(req *Request) []string {
	var problems []string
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
		if problem := s.checkParameter(p, readings); problem != "" {
			problems = append(problems, fmt.Sprintf("%s parameter %s %s", in, name, problem))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(unknown)) {
		problems = append(problems, fmt.Sprintf("query parameter %s is not declared", name))
	}
	return append(problems, s.checkRequestBody(req)...)
}

func (s *Spec) checkParameter(p *contract.Node, readings [][]byte) string {
	if len(readings) == 0 {
		if p.Get("required").IsTrue() {
			return "is required"
		}
		return ""
	}
	var first []string
	for _, reading := range readings {
		found := s.violations(p.Get("schema"), reading)
		if len(found) == 0 {
			return ""
		}
		if first == nil {
			first = found
		}
	}
	return "is invalid: " + first[0]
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

func (s *Spec) checkRequestBody(req *Request) []string {
	declared := req.Operation.RequestBody()
	sent := api.Essence(req.MediaType)
	media := api.Media(declared.Get("content"), req.MediaType)
	switch {
	case req.MediaType == "" && len(req.Body) == 0:
		if declared.Get("required").IsTrue() {
			return []string{"a body is required"}
		}
	case declared == nil:
		return []string{"no body is declared"}
	case media == nil:
		return []string{fmt.Sprintf("the body is %s, not %s", orNone(sent), mediaTypes(declared.Get("content")))}
	case api.IsJSON(sent):
		problems := s.violations(media.Get("schema"), req.Body)
		for i, line := range problems {
			problems[i] = "body " + line
		}
		return problems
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
