// Package contract loads an OpenAPI document once and answers questions about
// it: its operations, its canonical form, and whether a value keeps one of its
// schemas.
//
// However a document was written (JSON or YAML, OpenAPI 3.0 to 3.2, one file or
// several), it is seen here as one tree of JSON Schema 2020-12 in which every $ref
// is a JSON Pointer that leads somewhere. A Document is safe for concurrent use.
package contract

import (
	"path/filepath"
	"sync"

	"github.com/ocsnap/ocsnap/internal/document/jsontree"
	"github.com/ocsnap/ocsnap/internal/document/openapi"
)

// Document is a loaded OpenAPI document.
type Document struct {
	name       string
	root       *Node
	operations []Operation
	routes     map[route]int
	validator  func() *validator
}

// Load reads a document from a file. Its references may name other files in or
// below its folder, and nothing else. An error names the file and the position.
func Load(path string) (*Document, error) {
	tree, err := openapi.Load(path)
	if err != nil {
		return nil, err
	}
	return newDocument(path, tree), nil
}

// Parse reads a self-contained document. The name is used in errors.
func Parse(name string, data []byte) (*Document, error) { return Options{}.Parse(name, data) }

// Options says how to read a document.
type Options struct {
	// Lenient reads it as ocsnap diff does. A slip with one plain meaning is read
	// so, and any other is moved under the key x-ocsnap-unread and asserts nothing.
	Lenient bool
	// ReadFile gives a referenced file by its path from a root, with slashes. No
	// reference may leave that root. If nil, the document must be self-contained.
	ReadFile func(path string) ([]byte, error)
	// Path is the document's own path from the root.
	Path string
}

// Parse reads a document. The name is used in errors and positions.
func (o Options) Parse(name string, data []byte) (*Document, error) {
	tree, err := openapi.Parse(name, data, openapi.Options(o))
	if err != nil {
		return nil, err
	}
	return newDocument(name, tree), nil
}

func newDocument(name string, tree openapi.Tree) *Document {
	d := &Document{name: name, root: freeze(tree)}
	d.listOperations()
	d.validator = sync.OnceValue(newValidator)
	return d
}

// Name returns the path or name that the document was loaded under.
func (d *Document) Name() string { return d.name }

// Root returns the top of the document.
func (d *Document) Root() *Node { return d.root }

// At returns the node at a JSON Pointer, or nil. It follows no reference.
func (d *Document) At(pointer string) *Node { return d.root.At(pointer) }

// Position is a place in a document's source; lines and columns count from 1.
type Position struct {
	File         string
	Line, Column int
}

// Position returns where the node at a JSON Pointer was written, or its
// nearest ancestor if there is no such node.
func (d *Document) Position(pointer string) Position {
	tokens, _ := jsontree.Tokens(pointer)
	n := d.root
	for _, token := range tokens {
		child := n.child(token)
		if child == nil {
			break
		}
		n = child
	}
	file := d.name
	if len(tokens) > 1 && tokens[0] == openapi.FilesKey {
		file = filepath.Join(filepath.Dir(d.name), tokens[1])
	}
	return Position{file, int(n.place.Line), int(n.place.Column)}
}
