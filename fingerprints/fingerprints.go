// Package fingerprints hashes an operation or a component with everything that
// it refers to.
//
// A subtree is the subject and all that its references lead to. Its form is one
// RFC 8785 text in which each reference is a number, so that neither key order
// nor a component's name counts. A fingerprint is "v1:" and the SHA-256 of the
// form. docs/fingerprints.md gives the steps, to recompute one by hand.
package fingerprints

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/document/jsontree"
)

// Version starts every fingerprint. Another way to build the form would get
// another version.
const Version = "v1"

// A Subtree is a subject with all that it refers to.
type Subtree struct {
	form  []byte
	roots []*contract.Node
}

// Operation returns an operation's subtree: its route, its object, and what it
// inherits from its path item and from the document.
func Operation(doc *contract.Document, op contract.Operation) (Subtree, error) {
	b := newBuilder(doc)
	root := doc.Root()
	security := op.Node.Get("security")
	if security == nil {
		security = root.Get("security")
	}
	// In the order of the form, which decides the references' numbers.
	subject := &jsontree.Value{Kind: jsontree.Object}
	subject.Set("method", jsontree.NewString(op.Method))
	subject.Set("operation", b.root(op.Node))
	subject.Set("path", jsontree.NewString(op.Path))
	subject.Set("pathItem", b.object(slices.Collect(maps.Values(op.PathItem()))))
	subject.Set("security", b.root(security))
	subject.Set("securitySchemes", b.object(schemesOf(doc, security)))
	subject.Set("servers", b.root(root.Get("servers")))
	return b.finish(subject, op.Method+" "+op.Path)
}

// Component returns the subtree of a node of doc, such as a schema component.
func Component(doc *contract.Document, component *contract.Node) (Subtree, error) {
	if component == nil {
		return Subtree{}, fmt.Errorf("%s: no such component", doc.Name())
	}
	b := newBuilder(doc)
	return b.finish(b.reference(component), component.Pointer())
}

// Fingerprint returns "v1:" and 64 hex digits.
func (s Subtree) Fingerprint() string {
	return fmt.Sprintf("%s:%x", Version, sha256.Sum256(s.form))
}

// Form returns the text that the fingerprint is the hash of.
func (s Subtree) Form() string { return string(s.form) }

// Contains reports whether a JSON Pointer of the document lies in the subtree.
func (s Subtree) Contains(pointer string) bool {
	for _, root := range s.roots {
		if strings.HasPrefix(pointer+"/", root.Pointer()+"/") {
			return true
		}
	}
	return false
}

// schemesOf returns the security schemes that a list of requirements names.
func schemesOf(doc *contract.Document, security *contract.Node) (schemes []*contract.Node) {
	for requirement := range security.Items() {
		for name := range requirement.Members() {
			if scheme := doc.At("/components/securitySchemes").Get(name); scheme != nil {
				schemes = append(schemes, scheme)
			}
		}
	}
	return schemes
}
