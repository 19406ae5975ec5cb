package jsontree

import "github.com/go-json-experiment/json/jsontext"

// Append appends v as compact JSON. Strings are escaped as JSON.stringify
// escapes them, and numbers keep their literals.
func (v *Value) Append(dst []byte) []byte {
	switch v.Kind {
	case String:
		return AppendString(dst, v.Text)
	case Array:
		dst = append(dst, '[')
		for i, item := range v.Items {
			if i > 0 {
				dst = append(dst, ',')
			}
			dst = item.Append(dst)
		}
		return append(dst, ']')
	case Object:
		dst = append(dst, '{')
		for i, m := range v.Members {
			if i > 0 {
				dst = append(dst, ',')
			}
			dst = m.Value.Append(append(AppendString(dst, m.Key), ':'))
		}
		return append(dst, '}')
	default:
		return append(dst, v.Text...)
	}
}

// AppendString appends s as a JSON string; invalid UTF-8 becomes U+FFFD.
func AppendString(dst []byte, s string) []byte {
	dst, _ = jsontext.AppendQuote(dst, s)
	return dst
}
