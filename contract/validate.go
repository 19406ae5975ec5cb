package contract

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ocsnap/ocsnap/internal/document/jsontree"
)

// Violation is one way in which a value breaks a schema.
type Violation struct {
	// Pointer is the place in the value; it is empty for the value itself. It
	// continues into a string that has a contentSchema.
	Pointer string `json:"pointer"`
	// Keyword is the schema keyword that refused it.
	Keyword string `json:"keyword"`
	Message string `json:"message"`
}

func (v Violation) String() string {
	if v.Pointer == "" {
		return v.Message
	}
	return v.Pointer + ": " + v.Message
}

// Validate checks a JSON value against the schema at a JSON Pointer. Of a
// union, it reports only the branch that the value's tag chooses.
// contentSchema is asserted; format is not. Text that is not JSON is a
// violation with the keyword "json". One with the keyword "size" says that a
// large value has more than are listed. An error means that the schema is unusable.
func (d *Document) Validate(schema string, value []byte) ([]Violation, error) {
	n := d.At(schema)
	if n.Kind() != Object && n.Kind() != Bool {
		return nil, fmt.Errorf("%s has no schema at %s", d.name, schema)
	}
	tree, err := jsontree.Parse(value)
	if err != nil {
		return []Violation{{Keyword: "json", Message: "not JSON: " + err.Error()}}, nil
	}
	compiled, err := d.validator().compile(narrow(n, tree))
	if err != nil {
		return nil, fmt.Errorf("%s: the schema at %s cannot be used: %w", d.name, schema, err)
	}
	var all pieces
	all.check(compiled, generic(tree), "")
	slices.SortFunc(all.found, func(a, b Violation) int {
		return cmp.Or(cmp.Compare(a.Pointer, b.Pointer), cmp.Compare(a.Message, b.Message))
	})
	return slices.Compact(all.found), nil
}

// maxNarrowing ends narrowing in unions that contain themselves.
const maxNarrowing = 32

// narrow replaces a union by its only branch that the value's tags leave
// possible. An event then costs one variant to compile and check, not a hundred.
func narrow(schema *Node, value *jsontree.Value) *Node {
	for range maxNarrowing {
		next := soleAssertion(schema)
		switch next.Key() {
		case "$ref":
			next = schema.Ref()
		case "anyOf", "oneOf":
			next = soleBranch(next, value)
		default:
			next = nil
		}
		if next == nil {
			break
		}
		schema = next
	}
	return schema
}

// soleAssertion returns a schema's one member that matters to validation.
func soleAssertion(schema *Node) *Node {
	var sole *Node
	for key, member := range schema.Members() {
		if !asserts(key) {
			continue
		}
		if sole != nil {
			return nil
		}
		sole = member
	}
	return sole
}

func soleBranch(branches *Node, value *jsontree.Value) *Node {
	var sole *Node
	for branch := range branches.Items() {
		if excludes(branch, value, 2) {
			continue
		}
		if sole != nil {
			return nil
		}
		sole = branch
	}
	return sole
}

// excludes reports whether the value's type or a tag is certain to fail the schema.
// It looks through depth levels of nested unions.
func excludes(schema *Node, value *jsontree.Value, depth int) bool {
	schema = schema.Resolve()
	if t := schema.Get("type"); value.Kind == jsontree.Object && t.Kind() == String && t.Text() != "object" {
		return true
	}
	for _, m := range value.Members {
		if m.Value.Kind == jsontree.String && refusesTag(schema.Get("properties").Get(m.Key).Resolve(), m.Value.Text) {
			return true
		}
	}
	union := schema.Get("anyOf")
	if union == nil || depth == 0 {
		return false
	}
	for branch := range union.Items() {
		if !excludes(branch, value, depth-1) {
			return false
		}
	}
	return true
}

func refusesTag(schema *Node, tag string) bool {
	if literal := schema.Get("const"); literal != nil {
		return literal.Kind() != String || literal.Text() != tag
	}
	if literals := schema.Get("enum"); literals.Len() == 1 {
		return literals.children[0].Text() != tag
	}
	if pattern := schema.Get("pattern").Text(); pattern != "" && slices.Contains(tagNames, schema.Key()) {
		compiled, err := compilePattern(pattern)
		return err == nil && !compiled.MatchString(tag)
	}
	return false
}

// tagNames are the members in which a pattern stands for a prefix tag. In any
// other, a failed pattern is the fault to report and no reason to look elsewhere.
var tagNames = []string{"type", "_tag"}
