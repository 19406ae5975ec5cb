package fingerprints

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/gowebpki/jcs"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/document/jsontree"
)

// A builder copies nodes, and lists the targets of their references. Each
// target is copied once, so cycles end and sharing costs nothing.
type builder struct {
	doc     *contract.Document
	targets []string // in RFC 8785 form
	byText  map[string]int
	numbers map[*contract.Node]int
	open    map[*contract.Node]bool // targets being copied
	roots   []*contract.Node
	err     error
}

func newBuilder(doc *contract.Document) *builder {
	return &builder{doc: doc, byText: map[string]int{}, numbers: map[*contract.Node]int{}, open: map[*contract.Node]bool{}}
}

func (b *builder) finish(subject *jsontree.Value, name string) (Subtree, error) {
	form := `{"subject":` + b.canonical(subject) + `,"targets":[` + strings.Join(b.targets, ",") + `]}`
	if b.err != nil {
		return Subtree{}, fmt.Errorf("%s: %s has no RFC 8785 form: %w", b.doc.Name(), name, b.err)
	}
	return Subtree{form: []byte(form), roots: b.roots}, nil
}

func (b *builder) canonical(v *jsontree.Value) string {
	// In brackets, because a target may be a bare true or false.
	text, err := jcs.Transform(append(v.Append([]byte("[")), ']'))
	if err != nil {
		b.err = cmp.Or(b.err, err)
		return ""
	}
	return string(text[1 : len(text)-1])
}

// root copies a node that the subtree starts from; an absent one is null.
func (b *builder) root(n *contract.Node) *jsontree.Value {
	if n == nil {
		return &jsontree.Value{Kind: jsontree.Null, Text: "null"}
	}
	b.roots = append(b.roots, n)
	return b.copy(n)
}

// object copies members into an object of their own.
func (b *builder) object(members []*contract.Node) *jsontree.Value {
	v := &jsontree.Value{Kind: jsontree.Object}
	slices.SortFunc(members, byKey)
	for _, member := range members {
		v.Set(member.Key(), b.root(member))
	}
	return v
}

func (b *builder) copy(n *contract.Node) *jsontree.Value {
	v := &jsontree.Value{Kind: jsontree.Kind(n.Kind()), Text: n.Text()}
	for item := range n.Items() {
		v.Items = append(v.Items, b.copy(item))
	}
	for _, member := range sortedMembers(n) {
		var value *jsontree.Value
		switch {
		case member.Key() == "$ref" && n.Ref() != nil:
			value = b.reference(n.Ref())
		case n.Key() == "mapping" && strings.HasSuffix(n.Pointer(), "/discriminator/mapping") && b.mapped(member) != nil:
			value = b.reference(b.mapped(member))
		default:
			value = b.copy(member)
		}
		v.Members = append(v.Members, jsontree.Member{Key: member.Key(), Value: value})
	}
	return v
}

// mapped returns the schema that an entry of a discriminator's mapping names.
func (b *builder) mapped(entry *contract.Node) *contract.Node {
	if pointer, ok := strings.CutPrefix(entry.Text(), "#"); ok {
		return b.doc.At(pointer)
	}
	return b.doc.At("/components/schemas").Get(entry.Text())
}

func (b *builder) reference(target *contract.Node) *jsontree.Value {
	return &jsontree.Value{Kind: jsontree.Number, Text: strconv.Itoa(b.number(target))}
}

// number returns a target's place in the list. Equal targets share one, so
// that folding a duplicate component is no change.
func (b *builder) number(target *contract.Node) int {
	if number, known := b.numbers[target]; known {
		return number
	}
	if b.open[target] {
		// A cycle: the target needs its place before its text is known.
		b.numbers[target] = len(b.targets)
		b.targets = append(b.targets, "")
		return b.numbers[target]
	}
	b.open[target] = true
	text := b.canonical(b.root(target))
	number, placed := b.numbers[target]
	if !placed {
		number, placed = b.byText[text]
	}
	if !placed {
		number, b.targets = len(b.targets), append(b.targets, "")
	}
	if _, listed := b.byText[text]; !listed {
		b.byText[text] = number
	}
	b.numbers[target], b.targets[number] = number, text
	return number
}

func sortedMembers(n *contract.Node) []*contract.Node {
	var members []*contract.Node
	for _, member := range n.Members() {
		members = append(members, member)
	}
	slices.SortFunc(members, byKey)
	return members
}

// byKey orders by UTF-16 code units, as RFC 8785 does.
func byKey(a, b *contract.Node) int {
	return slices.Compare(utf16.Encode([]rune(a.Key())), utf16.Encode([]rune(b.Key())))
}
