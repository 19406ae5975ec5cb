package correction

import (
	"regexp"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/document/jsontree"
	"github.com/ocsnap/ocsnap/internal/project/tolerance"
)

// A tolerance's line is its key, and so has these forms for good.
var (
	namesOperation = regexp.MustCompile(`^([A-Z]+ /\S*?):? `)
	undeclared     = regexp.MustCompile(`\bstatus (\d{3}) (?:is not declared|\(not declared(?:, ([^),]*))?)`)
	otherMediaType = regexp.MustCompile(`\bstatus (\d{3}) has media type (\S+/\S+), the document declares`)
	emptyBody      = regexp.MustCompile(`\bstatus (\d{3}) has an empty body`)
	gotNull        = regexp.MustCompile(`\bstatus (\d{3}) body (?:(/\S*): )?got null, want ([a-z]*)`)
	eventNull      = regexp.MustCompile(`^event (\S+): (/\S*): got null, want ([a-z]*)`)
	serverError    = regexp.MustCompile(`\bstatus 5\d\d\b`)
)

// mostAdvised bounds the operations that repeat one piece of advice. Past it, the document says it once.
const mostAdvised = 8

// follow declares what a tolerance's own line says of an answer, and places its advice.
func (a *applier) follow(t tolerance.Tolerance) {
	operations, exact := a.subjects(t)
	if exact && operations == nil {
		return
	}
	edit := Edit{Reason: t.Reason, Evidence: []Evidence{citing(t)}}
	if exact {
		for _, op := range a.present(operations) {
			edit.Rule = a.declare(op, t)
		}
		a.record(edit)
	}
	if m := eventNull.FindStringSubmatch(t.Mismatch); m != nil {
		a.allowNullInEvent(m[1], m[2], m[3])
		edit.Rule = "null"
		a.record(edit)
	}
	if len(operations) > mostAdvised {
		operations = nil
	}
	if !a.answered[t.Key()] {
		a.advise(operations, adviceOf(t))
		edit.Rule, edit.Advice = "advice", true
		a.record(edit)
	}
}

func adviceOf(t tolerance.Tolerance) string {
	label := "Known difference:"
	if serverError.MatchString(t.Mismatch) {
		label = "Known fault:"
	}
	return strings.TrimSpace(label + " " + t.Reason + " " + t.Advice)
}

// subjects returns the operations that a tolerance is about. They are exact if
// its line or its derived case names them, and otherwise those that its case concerns.
func (a *applier) subjects(t tolerance.Tolerance) (operations []*api.Operation, exact bool) {
	var routes []string
	if named := namesOperation.FindStringSubmatch(t.Mismatch); named != nil {
		routes, exact = named[1:], true
	} else {
		routes, exact = a.behaviour.Cases[t.Case], strings.HasPrefix(t.Case, "derived/")
		if strings.Contains(t.Case, "*") {
			for id, concerned := range a.behaviour.Cases {
				if t.Names(id) {
					routes = append(routes, concerned...)
				}
			}
		}
	}
	meant := map[*api.Operation]bool{}
	for _, route := range routes {
		meant[a.model.Find(route)] = true
	}
	for _, op := range a.model.Operations() {
		if meant[op] {
			operations = append(operations, op)
		}
	}
	return operations, exact
}

// declare returns the kind of thing that the line says, or "" if it is none that a document can.
func (a *applier) declare(op *api.Operation, t tolerance.Tolerance) (rule string) {
	if m := undeclared.FindStringSubmatch(t.Mismatch); m != nil {
		responses := a.operation(op).Object("responses")
		if m[1][0] == '5' {
			declareFault(responses, m[1], t)
			return "fault"
		}
		if responses.Get(m[1]) == nil {
			responses.Set(m[1], a.response(m[1], m[2], t))
		}
		return "status"
	}
	if m := otherMediaType.FindStringSubmatch(t.Mismatch); m != nil {
		if response := a.declared(op, m[1]); response != nil {
			declareMediaType(response.Object("content"), m[2])
		}
		return "media-type"
	}
	if m := emptyBody.FindStringSubmatch(t.Mismatch); m != nil {
		if response := a.declared(op, m[1]); response.Get("content") != nil && response.Get("content").Get(anyType) == nil {
			// OpenAPI has no optional body. This says that whatever is of no other type is empty.
			empty := typed("string").With("maxLength", &jsontree.Value{Kind: jsontree.Number, Text: "0"})
			response.Get("content").Set(anyType, holding(empty))
		}
		return "empty-body"
	}
	if m := gotNull.FindStringSubmatch(t.Mismatch); m != nil {
		a.member("components")
		tokens, _ := jsontree.Tokens(m[2])
		nullAllower{editor: a.editor, want: m[3]}.allow(a.declared(op, m[1]).At("/content/application~1json/schema"), tokens, map[*jsontree.Value]bool{})
		return "null"
	}
	return ""
}

const anyType = "*/*"

func typed(name string) *jsontree.Value {
	return jsontree.NewObject().With("type", jsontree.NewString(name))
}

func holding(schema *jsontree.Value) *jsontree.Value {
	return jsontree.NewObject().With("schema", schema)
}

func (a *applier) declared(op *api.Operation, status string) *jsontree.Value {
	if response := a.operation(op).Get("responses").Get(status); response.Is(jsontree.Object) {
		return a.own(response)
	}
	return nil
}

// declareFault lets a client decode a server's failure, without making it the answer to any request.
func declareFault(responses *jsontree.Value, status string, t tolerance.Tolerance) {
	if responses.Get(status) != nil {
		return
	}
	fault := responses.Object("5XX")
	describe(fault, "A fault of the server, and no part of the contract. Do not rely on this status, or on a body.")
	describe(fault, t.Reason)
	fault.Set(api.FaultKey, jsontree.NewTrue())
}

// response has the body that a line notes: none, an error by its tag, or for want of a note, any.
func (a *applier) response(status, note string, t tolerance.Tolerance) *jsontree.Value {
	response := jsontree.NewObject().With("description", jsontree.NewString(t.Reason))
	if note == "empty body" || status == "204" || status[0] == '3' {
		return response
	}
	for name, schema := range a.model.Document.At("/components/schemas").Members() {
		if slices.Equal(api.Literals(schema.At("/properties/_tag")), []string{note}) {
			ref := jsontree.NewObject().With("$ref", jsontree.NewString("#/components/schemas/"+jsontree.Escape(name)))
			return response.With("content", jsontree.NewObject().With("application/json", holding(ref)))
		}
	}
	return response.With("content", jsontree.NewObject().With(anyType, jsontree.NewObject()))
}

// declareMediaType takes bytes under another type to be a file, which may have any.
func declareMediaType(content *jsontree.Value, mediaType string) {
	switch i := slices.IndexFunc(content.Members, func(m jsontree.Member) bool { return m.Key == "application/octet-stream" }); {
	case content.Get(mediaType) != nil, textOf(content.Get(anyType).At("/schema/format")) == "binary":
	case i >= 0 && content.Get(anyType) == nil:
		content.Members[i].Key = anyType
	case api.IsJSON(mediaType):
		content.Set(mediaType, jsontree.NewObject())
	default:
		content.Set(mediaType, holding(typed("string")))
	}
}
