package client

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/traffic"
	"github.com/ocsnap/ocsnap/internal/userfile"
)

// The rules that hold for a client, beyond what makes a request valid.
const (
	ruleEncoding   traffic.Rule = "encoding"
	ruleRefused    traffic.Rule = "refused"
	ruleDeprecated traffic.Rule = "deprecated"
	ruleDeclined   traffic.Rule = "declined"
)

// A fault is a finding, with what may have been meant.
type fault struct {
	traffic.Finding
	// hint may be nil. It is costly, and so called once for all faults that are alike.
	hint func() string
}

// A judgement is what is wrong with one request.
type judgement struct {
	*traffic.Trace
	faults []fault
	// shape is the same for requests that differ only in free values.
	shape shape
	// json is set for a body of that type, and stray if it has a key that the document lacks.
	json, stray bool
}

// requested judges and tallies a request.
func (w *watcher) requested(request *http.Request, target string, content body) *exchange {
	sent := traffic.Sent{Method: request.Method, Base: "http://" + request.Host, URI: target, Header: request.Header, Body: content.data}
	j := judge(w.checker, sent, content.cut || content.unread != "")
	invalid := content.cut || slices.ContainsFunc(j.faults, func(f fault) bool { return f.Rule != ruleDeprecated })
	if op := j.Operation; op != nil {
		if content.unread != "" && !content.cut {
			j.faults = append(j.faults, fault{Finding: unchecked(traffic.ClientSide, op, content.unread)})
		}
		if reason := cmp.Or(w.declined[op.ID], w.declined[op.String()]); reason != "" {
			j.add(ruleDeclined, traffic.InRoute, "the project has declined this operation: %s", reason)
		}
	}
	for _, f := range j.faults {
		w.note(f, j.Record)
	}
	w.countRequest(j)
	if queryOf(target).Has(tokenParameter) {
		w.met(tokenInQuery, j.Trace)
	}
	if request.Header.Get(directoryHeader) != "" {
		w.met(directoryInHeader, j.Trace)
	}
	return &exchange{Trace: j.Trace, request: request, stray: j.stray, invalid: invalid, upgraded: make(chan bool, 1)}
}

// judge adds to the checker's findings what a document allows, but no author of a client means.
func judge(checker *traffic.Checker, sent traffic.Sent, partial bool) *judgement {
	trace, found := checker.Trace(sent)
	j := &judgement{Trace: trace, shape: shape{}}
	path, _, _ := strings.Cut(sent.URI, "?")
	op := trace.Operation
	if op == nil {
		if meant, _ := checker.Model.Match(sent.Method, strings.ReplaceAll(path, "%", "%25")); meant != nil {
			j.faults = []fault{{Finding: traffic.Finding{Side: traffic.ClientSide, Rule: ruleEncoding, Operation: meant.String(), In: traffic.InPath, Problem: unescaped}}}
		} else if !outsideTheDocument(sent, path) {
			j.faults = []fault{unknownRoute(checker.Model, sent.Method, path)}
		}
		return j
	}
	if partial {
		found = withoutBody(found)
	}
	for _, f := range found {
		if f.In != traffic.InQuery || f.Name != tokenParameter {
			j.faults = append(j.faults, fault{Finding: f})
		}
	}
	if op.Node.Get("deprecated").IsTrue() {
		j.add(ruleDeprecated, traffic.InRoute, "the operation is deprecated")
	}
	j.checkPath(checker.Model, sent.Method, path)
	j.checkParameters(queryOf(sent.URI), sent.Header)
	contentType := sent.Header.Get("Content-Type")
	j.shape.add("content", api.Essence(contentType), fmt.Sprint(partial))
	if j.json = api.IsJSON(contentType); j.json && !partial {
		if value, err := contract.ParseValue(sent.Body); err == nil {
			j.checkKeys(value, "", api.Media(op.RequestBody().Get("content"), contentType).Get("schema"))
		}
	}
	return j
}

func (j *judgement) add(rule traffic.Rule, in traffic.Part, format string, args ...any) {
	j.faults = append(j.faults, fault{Finding: traffic.Finding{
		Side: traffic.ClientSide, Rule: rule, Operation: j.Operation.String(), In: in, Problem: fmt.Sprintf(format, args...),
	}})
}

const unescaped = "the path has a % or a space that is not escaped"

func (j *judgement) checkPath(model *api.Model, method, path string) {
	if strings.Contains(path, " ") {
		j.add(ruleEncoding, traffic.InPath, "%s", unescaped)
	}
	_, values := model.Match(method, path)
	for i, slot := range j.Operation.Slots() {
		// Generators leave a wildcard as it stands in the document.
		if i < len(values) && (values[i] == api.Tail && slot == api.Tail || values[i] == "{"+slot+"}") {
			j.add(ruleEncoding, traffic.InPath, "the path still has the template's %s, where a value belongs", values[i])
		}
	}
}

// absent is how languages print a value that is not there, or not text.
var absent = []string{"null", "undefined", "None", "<nil>", "[object Object]"}

func (j *judgement) checkParameters(query url.Values, header http.Header) {
	var declared []string
	for _, p := range j.Operation.Parameters() {
		name, in := p.Get("name").Text(), traffic.Part(p.Get("in").Text())
		used := in == traffic.InHeader && header.Get(name) != ""
		if in == traffic.InQuery {
			members := j.checkMembers(p, query)
			if used = query.Has(name); len(members) == 0 {
				members = []string{name}
			}
			declared = append(declared, members...)
		}
		if used {
			j.shape.add(name, literal(cmp.Or(query.Get(name), header.Get(name)), p.Get("schema")))
		}
		if used && p.Get("deprecated").IsTrue() {
			j.add(ruleDeprecated, in, "%s parameter %s is deprecated", in, name)
		}
	}
	for name := range query {
		j.shape.add("?", name)
	}
	for i, f := range j.faults {
		if f.In == traffic.InQuery && f.Rule == traffic.RuleUndeclared && f.hint == nil {
			j.faults[i].hint = func() string { return userfile.DidYouMean(f.Name, declared) }
		}
	}
	if directory := query.Get("location[directory]"); slices.Contains(absent, directory) {
		j.add(ruleEncoding, traffic.InQuery, "query parameter location[directory] is the text %q; leave it out if there is no directory", directory)
	}
}

// checkMembers judges an object in the query, and returns the keys that its members go by.
func (j *judgement) checkMembers(p *contract.Node, query url.Values) (keys []string) {
	name, schema := p.Get("name").Text(), p.Get("schema")
	if !traffic.IsObject(schema) {
		return nil
	}
	forms := objectForms(schema)
	members := forms.keys()
	for _, member := range members {
		keys = append(keys, name+"["+member+"]")
	}
	if query.Has(name) && len(keys) > 0 {
		j.faults = slices.DeleteFunc(j.faults, func(f fault) bool { return f.In == traffic.InQuery && f.Name == name })
		j.add(ruleEncoding, traffic.InQuery, "query parameter %s is an object, so each member is sent by itself, as %s=", name, keys[0])
	}
	for _, key := range slices.Sorted(maps.Keys(query)) {
		rest, within := strings.CutPrefix(key, name+"[")
		if member, closed := strings.CutSuffix(rest, "]"); within && closed && !forms.allow(member) {
			j.faults = slices.DeleteFunc(j.faults, func(f fault) bool { return f.Name == name && f.Pointer == "/"+member })
			j.faults = append(j.faults, fault{
				traffic.Finding{
					Side: traffic.ClientSide, Rule: traffic.RuleUndeclared, Operation: j.Operation.String(),
					In: traffic.InQuery, Name: traffic.Abridge(key, maxName), Problem: "is not declared",
				},
				func() string { return userfile.DidYouMean(traffic.Abridge(key, maxName), keys) },
			})
		}
	}
	return keys
}

// queryOf returns what can be read of a query; the checker reports the rest.
func queryOf(target string) url.Values {
	_, raw, _ := strings.Cut(target, "?")
	query, _ := url.ParseQuery(strings.ReplaceAll(raw, ";", "%3B"))
	return query
}

// undecodable returns the finding for a 400 with which the server's own schema
// refused a request. That knows more than the document, where a number in a query is any string.
func undecodable(op *api.Operation, answer []byte) []traffic.Finding {
	type refusal struct{ Kind, Message string }
	var said struct {
		refusal
		Data refusal // on 1.x
	}
	_ = json.Unmarshal(answer, &said) // any other body leaves it empty
	why := cmp.Or(said.refusal, said.Data)
	part := map[string]string{"Params": "path", "Query": "query", "Headers": "headers", "Payload": "body"}[why.Kind]
	if part == "" {
		return nil
	}
	problem := fmt.Sprintf("the server cannot read the %s: %s", part, strings.Join(strings.Fields(why.Message), " "))
	return []traffic.Finding{{Side: traffic.ClientSide, Rule: ruleRefused, Operation: op.String(), Problem: problem}}
}
