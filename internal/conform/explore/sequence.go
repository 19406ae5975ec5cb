package explore

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/ocsnap/ocsnap/internal/document/jsontree"
)

// A step is one of a case file. It is never changed once it is in a sequence.
type step struct {
	*jsontree.Value
	// quiet has the step "quiet" follow. It goes only with this step, since a
	// sequence that has lost it may still fail, but by a race.
	quiet bool
	// burst is the same for calls that were drawn to be sent at once, and for no others.
	burst int
}

type sequence []step

func (s step) text(key string) string {
	if v := s.Get(key); v != nil {
		return v.Text
	}
	return ""
}

func (s step) call() string { return s.text("call") }

// A name is a kind and a number, and holds are named alike.
var namePattern = regexp.MustCompile(`^\$?([a-z]+_\d+)$`)

func kindOfName(name string) string {
	kind, _, _ := strings.Cut(name, "_")
	return kind
}

// keeps returns the names and holds that a step brings.
func (s step) keeps() (names []string) {
	if keep := s.Get("keep"); keep != nil {
		for _, m := range keep.Members {
			names = append(names, m.Key)
		}
	}
	if replies := s.Get("replies"); replies != nil {
		for _, reply := range replies.Items {
			if hold := reply.Get("hold"); hold != nil {
				names = append(names, hold.Text)
			}
		}
	}
	return names
}

func (s step) needs() (names []string) {
	if hold := s.text("release"); hold != "" {
		return []string{hold}
	}
	s.Walk(func(v *jsontree.Value) {
		if match := namePattern.FindStringSubmatch(v.Text); match != nil && v.Text[0] == '$' {
			names = append(names, match[1])
		}
	})
	return names
}

func (s step) without(key string) step {
	s.Value = s.Clone()
	s.Delete(key)
	return s
}

// mended drops what has lost the steps that it needs.
func (q sequence) mended() (whole sequence) {
	var kept []string
	for _, s := range q {
		if slices.ContainsFunc(s.needs(), func(name string) bool { return !slices.Contains(kept, name) }) {
			continue
		}
		if s.Get("together") != nil && (len(whole) == 0 || whole[len(whole)-1].burst != s.burst) {
			s = s.without("together")
		}
		whole, kept = append(whole, s), append(kept, s.keeps()...)
	}
	return whole
}

var startsTurn = regexp.MustCompile(`/(prompt|synthetic|compact|move)$`)

// written returns the steps as a file has them: with no name that is kept in vain, and the others numbered from 1.
func (q sequence) written() (steps []*jsontree.Value) {
	var needed []string
	for _, s := range q {
		needed = append(needed, s.needs()...)
	}
	counts, numbered := map[string]int{}, map[string]string{}
	turning, quiet := false, false
	for i, s := range q {
		tree, keep := s.Clone(), object()
		tree.Walk(func(v *jsontree.Value) { v.Text = cmp.Or(numbered[v.Text], v.Text) })
		for _, m := range cmp.Or(tree.Get("keep"), object()).Members {
			if kind := kindOfName(m.Key); slices.Contains(needed, m.Key) {
				counts[kind]++
				name := fmt.Sprintf("%s_%d", kind, counts[kind])
				numbered["$"+m.Key] = "$" + name
				keep.Set(name, m.Value)
			}
		}
		if tree.Delete("keep"); len(keep.Members) > 0 {
			tree.Set("keep", keep)
		}
		steps = append(steps, tree)
		turning, quiet = turning || startsTurn.MatchString(s.call()), quiet || s.quiet
		if i+1 < len(q) && q[i+1].Get("together") != nil {
			continue
		}
		if quiet && turning {
			steps = append(steps, literal(`{"quiet":true}`))
		}
		quiet = false
	}
	return steps
}

// file returns the sequence as a case file. The head has the keys that come before its steps.
func (q sequence) file(head *jsontree.Value) []byte {
	root, steps := yamlOf(head), &yaml.Node{Kind: yaml.SequenceNode}
	root.Style = 0
	for _, s := range q.written() {
		node := yamlOf(s)
		node.Style = 0
		if s.Get("replies") != nil {
			node.Content[1].Style = 0
		}
		steps.Content = append(steps.Content, node)
	}
	root.Content = append(root.Content, yamlOf(jsontree.NewString("steps")), steps)
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	_ = encoder.Encode(root) // a buffer takes all, and each node is well made
	return out.Bytes()
}

func yamlOf(v *jsontree.Value) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode, Value: v.Text}
	switch v.Kind {
	case jsontree.Object:
		node.Kind, node.Style = yaml.MappingNode, yaml.FlowStyle
		for _, m := range v.Members {
			node.Content = append(node.Content, yamlOf(jsontree.NewString(m.Key)), yamlOf(m.Value))
		}
	case jsontree.Array:
		node.Kind, node.Style = yaml.SequenceNode, yaml.FlowStyle
		for _, item := range v.Items {
			node.Content = append(node.Content, yamlOf(item))
		}
	case jsontree.String:
		if node.Tag = "!!str"; strings.ContainsAny(v.Text, "\n\u2028") {
			node.Style = yaml.DoubleQuotedStyle
		}
	}
	return node
}

// literal is for JSON that is written in this package.
func literal(text string) *jsontree.Value {
	v, err := jsontree.Parse([]byte(text))
	if err != nil {
		panic(err)
	}
	return v
}

func object() *jsontree.Value { return &jsontree.Value{Kind: jsontree.Object} }

func list(items ...*jsontree.Value) *jsontree.Value {
	return &jsontree.Value{Kind: jsontree.Array, Items: items}
}
