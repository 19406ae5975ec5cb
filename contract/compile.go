package contract

import (
	"encoding/json"
	"fmt"
	"slices"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/ocsnap/ocsnap/internal/document/jsontree"
	"github.com/ocsnap/ocsnap/internal/document/openapi"
)

// A validator compiles schemas on first use. Each referenced schema is a
// resource of its own, since the library copies its records of a resource for
// every schema that it compiles inside one.
type validator struct {
	mu       sync.Mutex
	compiler *jsonschema.Compiler
	urls     map[*Node]string
	nodes    map[string]*Node
	compiled map[*Node]*jsonschema.Schema
}

func newValidator() *validator {
	v := &validator{
		compiler: jsonschema.NewCompiler(),
		urls:     map[*Node]string{},
		nodes:    map[string]*Node{},
		compiled: map[*Node]*jsonschema.Schema{},
	}
	v.compiler.AssertContent()
	v.compiler.UseLoader(v)
	v.compiler.UseRegexpEngine(func(source string) (jsonschema.Regexp, error) { return compilePattern(source) })
	return v
}

var patterns sync.Map

func compilePattern(source string) (openapi.Pattern, error) {
	if known, ok := patterns.Load(source); ok {
		return known.(openapi.Pattern), nil
	}
	compiled, err := openapi.CompilePattern(source)
	if err == nil {
		patterns.Store(source, compiled)
	}
	return compiled, err
}

func (v *validator) compile(n *Node) (*jsonschema.Schema, error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if s := v.compiled[n]; s != nil {
		return s, nil
	}
	s, err := v.compiler.Compile(v.url(n))
	v.compiled[n] = s
	return s, err
}

func (v *validator) url(n *Node) string {
	if v.urls[n] == "" {
		url := fmt.Sprintf("schema://contract/%d", len(v.urls))
		v.urls[n], v.nodes[url] = url, n
	}
	return v.urls[n]
}

// Load serves the compiler from memory, and nothing else.
func (v *validator) Load(url string) (any, error) {
	n := v.nodes[url]
	if n == nil {
		return nil, fmt.Errorf("%s is not in the document", url)
	}
	return v.schema(n), nil
}

// asserts reports whether a keyword can refuse a value.
func asserts(keyword string) bool {
	switch keyword {
	case "$ref", "const":
		return true
	case "$id", "$anchor", "$dynamicAnchor", "$dynamicRef", "$defs", "definitions",
		"format", "nullable", "readOnly", "writeOnly", "deprecated":
		return false
	default:
		return openapi.IsKeyword(keyword)
	}
}

// schema returns the library's form of a schema, annotations left out.
func (v *validator) schema(n *Node) any {
	if n.Kind() != Object {
		return n.IsTrue()
	}
	if literals := n.Get("enum"); literals != nil && literals.Len() == 0 {
		return false
	}
	object := make(map[string]any, n.Len())
	for key, member := range n.Members() {
		direct, nested := openapi.Subschemas(key)
		switch {
		case !asserts(key):
		case key == "$ref":
			object[key] = v.url(n.Ref())
		case direct:
			object[key] = v.schema(member)
		case nested:
			object[key] = v.schemas(member)
		case key == "required", key == "type", key == "enum":
			object[key] = generic(distinct(member.thaw()))
		default:
			object[key] = generic(member.thaw())
		}
	}
	return object
}

func (v *validator) schemas(n *Node) any {
	if n.Kind() == Array {
		list := make([]any, 0, n.Len())
		for item := range n.Items() {
			list = append(list, v.schema(item))
		}
		return list
	}
	object := make(map[string]any, n.Len())
	for key, member := range n.Members() {
		object[key] = v.schema(member)
	}
	return object
}

// distinct drops repeated items, which mean nothing but fail the metaschema.
func distinct(list *jsontree.Value) *jsontree.Value {
	seen := map[string]bool{}
	list.Items = slices.DeleteFunc(list.Items, func(item *jsontree.Value) bool {
		written := string(item.Append(nil))
		repeated := seen[written]
		seen[written] = true
		return repeated
	})
	return list
}

// generic returns the untyped form of a value that the library works on.
func generic(v *jsontree.Value) any {
	switch v.Kind {
	case jsontree.Bool:
		return v.IsTrue()
	case jsontree.Number:
		return json.Number(v.Text)
	case jsontree.String:
		return v.Text
	case jsontree.Array:
		list := make([]any, len(v.Items))
		for i, item := range v.Items {
			list[i] = generic(item)
		}
		return list
	case jsontree.Object:
		object := make(map[string]any, len(v.Members))
		for _, m := range v.Members {
			object[m.Key] = generic(m.Value)
		}
		return object
	default:
		return nil
	}
}
