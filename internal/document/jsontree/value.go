// Package jsontree holds JSON as it was written: members in order, numbers as
// their literals, and each value with its place in the source.
package jsontree

import (
	"slices"
	"strconv"
	"strings"
)

// Kind is a JSON type.
type Kind uint8

// The JSON types.
const (
	Null Kind = iota + 1
	Bool
	Number
	String
	Array
	Object
)

func (k Kind) String() string {
	return [...]string{"nothing", "null", "boolean", "number", "string", "array", "object"}[k]
}

// Place is a line and a column in characters, both from 1.
type Place struct{ Line, Column int32 }

// Value is a JSON value. Reading methods accept nil, which stands for absent.
type Value struct {
	Kind  Kind
	Place Place
	// Text is a string's content, or the literal of any other scalar.
	Text    string
	Items   []*Value
	Members []Member
}

// Member is one name and value of an object.
type Member struct {
	Key   string
	Value *Value
}

// NewString returns a JSON string.
func NewString(s string) *Value { return &Value{Kind: String, Text: s} }

// Is reports whether v is present and of that kind.
func (v *Value) Is(k Kind) bool { return v != nil && v.Kind == k }

// IsTrue reports whether v is the literal true.
func (v *Value) IsTrue() bool { return v.Is(Bool) && v.Text == "true" }

// Get returns the member of that name, or nil.
func (v *Value) Get(key string) *Value {
	if v == nil {
		return nil
	}
	for _, m := range v.Members {
		if m.Key == key {
			return m.Value
		}
	}
	return nil
}

// Set replaces a member where it stands, or appends it.
func (v *Value) Set(key string, value *Value) {
	for i, m := range v.Members {
		if m.Key == key {
			v.Members[i].Value = value
			return
		}
	}
	v.Members = append(v.Members, Member{key, value})
}

// Delete removes a member if it is there.
func (v *Value) Delete(key string) {
	v.Members = slices.DeleteFunc(v.Members, func(m Member) bool { return m.Key == key })
}

// Child returns what one unescaped pointer token names within v, or nil.
func (v *Value) Child(token string) *Value {
	if !v.Is(Array) {
		return v.Get(token)
	}
	if i, ok := Index(token, len(v.Items)); ok {
		return v.Items[i]
	}
	return nil
}

// At returns the value at a JSON Pointer, or nil.
func (v *Value) At(pointer string) *Value {
	tokens, ok := Tokens(pointer)
	if !ok {
		return nil
	}
	for _, token := range tokens {
		v = v.Child(token)
	}
	return v
}

// Walk visits v and everything in it, parents first.
func (v *Value) Walk(visit func(*Value)) {
	visit(v)
	for _, item := range v.Items {
		item.Walk(visit)
	}
	for _, m := range v.Members {
		m.Value.Walk(visit)
	}
}

// Clone returns a deep copy.
func (v *Value) Clone() *Value {
	c := *v
	c.Items, c.Members = slices.Clone(v.Items), slices.Clone(v.Members)
	for i, item := range c.Items {
		c.Items[i] = item.Clone()
	}
	for i, m := range c.Members {
		c.Members[i].Value = m.Value.Clone()
	}
	return &c
}

var (
	escaper   = strings.NewReplacer("~", "~0", "/", "~1")
	unescaper = strings.NewReplacer("~1", "/", "~0", "~")
)

// Escape spells a member name as a JSON Pointer token.
func Escape(key string) string { return escaper.Replace(key) }

// Tokens splits a JSON Pointer into unescaped tokens.
func Tokens(pointer string) (tokens []string, ok bool) {
	if pointer == "" {
		return nil, true
	}
	if pointer[0] != '/' {
		return nil, false
	}
	tokens = strings.Split(pointer[1:], "/")
	for i, token := range tokens {
		if strings.Contains(token, "~") {
			tokens[i] = unescaper.Replace(token)
		}
	}
	return tokens, true
}

// Index reads a pointer token as an index into an array of that length.
func Index(token string, length int) (int, bool) {
	i, err := strconv.Atoi(token)
	return i, err == nil && i >= 0 && i < length && strconv.Itoa(i) == token
}
