package curation

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/document/naming"
	"github.com/ocsnap/ocsnap/inventory"
)

// A name is what an SDK calls one thing. No two in a scope may be equal.
type name struct {
	scope   string
	subject string
	text    string // empty if the grammar gives none
	byRow   bool
	command string // the subcommand that adds a row for it
}

// identity returns an operation's id, as its identity row repairs it.
func (e *examination) identity(key string) string {
	if row, ok := find(e.OperationIdentities, key); ok {
		return row.Identity
	}
	return e.ops[key].ID
}

func (e *examination) bound(key string) bool {
	row, ok := find(e.BoundHandles, naming.Group(e.identity(key)))
	return ok && strings.Contains(e.ops[key].Path, "{"+row.Parameter+"}")
}

func (e *examination) grammarName(key string) string {
	text, _ := naming.Operation(e.identity(key), e.ops[key].Method, e.bound(key))
	if text == "" {
		return ""
	}
	return text + e.suffix()
}

func (e *examination) operationName(key string) name {
	n := name{scope: "the group " + naming.Group(e.identity(key)), subject: key, text: e.grammarName(key), command: "name"}
	if e.bound(key) {
		n.scope = "the bound handle of " + n.scope
	}
	if row, ok := find(e.OperationNames, key); ok {
		n.text, n.byRow = row.Name, true
	}
	return n
}

func (e *examination) parameterNames(key string) []name {
	var names []name
	wire := wireNames(e.ops[key])
	for i, parameter := range wire {
		n := name{scope: "the parameters of " + key, subject: key + "/" + parameter, text: naming.Parameter(parameter), command: "name --parameter"}
		if row, ok := find(e.ParameterNames, n.subject); ok && slices.Index(wire, parameter) == i {
			n.text, n.byRow = row.Name, true
		}
		names = append(names, n)
	}
	return names
}

func (e *examination) typeNames() []name {
	var names []name
	for _, component := range api.Of(e.doc).Components() {
		if slices.ContainsFunc(e.duplicates(), func(d inventory.Duplicate) bool { return d.Folds && d.Name == component.Key() }) {
			continue
		}
		n := name{scope: "the components", subject: component.Key(), text: naming.Type(component.Key()), command: "name-schema"}
		if row, ok := find(e.SchemaNames, n.subject); ok {
			n.text, n.byRow = row.Name, true
		}
		names = append(names, n)
	}
	return names
}

func (e *examination) memberNames() []name {
	rows := map[*contract.Node][]MemberNameRow{}
	for _, row := range e.EnumMemberNames {
		rows[e.schema(row.Schema)] = append(rows[e.schema(row.Schema)], row)
	}
	var names []name
	for _, schema := range api.Of(e.doc).Schemas() {
		values := enumValues(schema)
		if len(values) < 2 {
			continue
		}
		enum := schema.Pointer()
		if e.schema(schema.Key()) == schema {
			enum = schema.Key()
		}
		for _, value := range values {
			n := name{scope: "the enum " + enum, subject: enum + "/" + value, text: naming.Member(value), command: "name-schema --value"}
			if i := slices.IndexFunc(rows[schema], func(r MemberNameRow) bool { return r.Value == value }); i >= 0 {
				n.text, n.byRow = rows[schema][i].Name, true
			}
			names = append(names, n)
		}
	}
	return names
}

// names returns the SDK's names. A pending or declined operation has none yet.
func (e *examination) names() []name {
	var names []name
	for _, key := range e.ops.keys() {
		_, byRow := find(e.OperationIdentities, key)
		if byRow || e.ops[key].ID == key {
			names = append(names, name{scope: "the operation ids", subject: key, text: e.identity(key), byRow: byRow, command: "identity"})
		}
		// Generated code has no method for a transport-owned operation.
		if state, _ := e.state(key); state == Selected {
			names = append(append(names, e.operationName(key)), e.parameterNames(key)...)
		}
	}
	return slices.Concat(names, e.typeNames(), e.memberNames())
}

func (e *examination) unnamed() []Finding {
	var findings []Finding
	for _, n := range e.names() {
		if n.text == "" {
			findings = append(findings, findingf(CheckNames, n.subject, fmt.Sprintf("name it with `ocsnap inventory %s`", n.command),
				"the naming grammar gives %s no name", n.subject))
		}
	}
	return findings
}

// collisions returns those in which a row has a part, or those in which none has.
func (e *examination) collisions(byRow bool) []Finding {
	rows := len(e.OperationIdentities) + len(e.OperationNames) + len(e.ParameterNames) + len(e.SchemaNames) + len(e.EnumMemberNames)
	if byRow && rows == 0 {
		return nil
	}
	check := CheckNames
	if byRow {
		check = checkRows
	}
	var findings []Finding
	first := map[[2]string]name{}
	for _, n := range e.names() {
		other, taken := first[[2]string{n.scope, n.text}]
		switch {
		case n.text == "":
		case !taken:
			first[[2]string{n.scope, n.text}] = n
		case byRow == (n.byRow || other.byRow):
			findings = append(findings, findingf(check, n.subject, "rename one with `ocsnap inventory "+n.command+"`",
				"%s and %s collide as %s in %s", other.subject, n.subject, n.text, n.scope))
		}
	}
	return findings
}

// schema returns the component of that name, or the node at a JSON Pointer.
func (e *examination) schema(name string) *contract.Node {
	if pointer := strings.TrimPrefix(name, "#"); strings.HasPrefix(pointer, "/") {
		return e.doc.At(pointer)
	}
	return e.doc.At("/components/schemas").Get(name)
}

func wireNames(op contract.Operation) []string {
	var names []string
	for _, parameter := range op.Parameters() {
		names = append(names, parameter.Get("name").Text())
	}
	return names
}

// enumValues returns a schema's own string values, each once.
func enumValues(schema *contract.Node) []string {
	var values []string
	seen := map[string]bool{}
	for value := range schema.Get("enum").Items() {
		if value.Kind() == contract.String && !seen[value.Text()] {
			values, seen[value.Text()] = append(values, value.Text()), true
		}
	}
	return values
}
