package jsontree

// NewObject returns an empty JSON object.
func NewObject() *Value { return &Value{Kind: Object} }

// NewTrue returns the literal true.
func NewTrue() *Value { return &Value{Kind: Bool, Text: "true"} }

// With is Set for building an object in one expression.
func (v *Value) With(key string, value *Value) *Value {
	v.Set(key, value)
	return v
}

// Object returns the member of that name, having made it an empty object unless it is one.
func (v *Value) Object(key string) *Value {
	if !v.Get(key).Is(Object) {
		v.Set(key, NewObject())
	}
	return v.Get(key)
}

// Merge applies a merge patch of RFC 7386 to an object: null removes a member,
// an object is merged, and a copy of anything else replaces it.
func (v *Value) Merge(patch *Value) {
	for _, m := range patch.Members {
		switch m.Value.Kind {
		case Null:
			v.Delete(m.Key)
		case Object:
			v.Object(m.Key).Merge(m.Value)
		default:
			v.Set(m.Key, m.Value.Clone())
		}
	}
}
