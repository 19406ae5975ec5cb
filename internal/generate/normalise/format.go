package normalise

import (
	"bytes"
	"slices"
	"unicode"

	"golang.org/x/text/width"

	"github.com/ocsnap/ocsnap/internal/document/jsontree"
)

const lineWidth = 120

// format lays JSON out as Prettier 3 does when it is given text indented by
// two and a width of 120, which is how upstream calls it.
func format(root *jsontree.Value) []byte {
	var p printer
	p.value(root, 0, "")
	return append(p.out, '\n')
}

type printer struct{ out []byte }

// value prints v and then suffix, which has to fit on the same line.
func (p *printer) value(v *jsontree.Value, depth int, suffix string) {
	switch {
	case len(v.Members) > 0:
		p.object(v, depth)
	case len(v.Items) > 0:
		p.array(v, depth, suffix)
	default:
		p.out = v.Append(p.out)
	}
	p.out = append(p.out, suffix...)
}

func (p *printer) object(v *jsontree.Value, depth int) {
	p.out = append(p.out, '{')
	for i, m := range v.Members {
		p.newLine(depth + 1)
		p.out = append(jsontree.AppendString(p.out, m.Key), ": "...)
		p.value(m.Value, depth+1, comma(i, len(v.Members)))
	}
	p.newLine(depth)
	p.out = append(p.out, '}')
}

func (p *printer) array(v *jsontree.Value, depth int, suffix string) {
	if !mustBreak(v) {
		if line := appendFlat(nil, v); p.fits(line, len(suffix)) {
			p.out = append(p.out, line...)
			return
		}
	}
	// Numbers fill each line, like words.
	fill := !slices.ContainsFunc(v.Items, func(item *jsontree.Value) bool { return !item.Is(jsontree.Number) })
	p.out = append(p.out, '[')
	for i, item := range v.Items {
		separator := comma(i, len(v.Items))
		if fill && i > 0 && p.fits([]byte(item.Text), 1+len(separator)) {
			p.out = append(p.out, ' ')
		} else {
			p.newLine(depth + 1)
		}
		p.value(item, depth+1, separator)
	}
	p.newLine(depth)
	p.out = append(p.out, ']')
}

// mustBreak holds for an object with members, for a table (several arrays of
// several items each), and for whatever contains either.
func mustBreak(v *jsontree.Value) bool {
	table := len(v.Items) > 1 && !slices.ContainsFunc(v.Items, func(item *jsontree.Value) bool { return len(item.Items) < 2 })
	return len(v.Members) > 0 || table || slices.ContainsFunc(v.Items, mustBreak)
}

func appendFlat(dst []byte, v *jsontree.Value) []byte {
	if len(v.Items) == 0 {
		return v.Append(dst)
	}
	dst = append(dst, '[')
	for i, item := range v.Items {
		if i > 0 {
			dst = append(dst, ", "...)
		}
		dst = appendFlat(dst, item)
	}
	return append(dst, ']')
}

func comma(i, count int) string {
	if i < count-1 {
		return ","
	}
	return ""
}

func (p *printer) newLine(depth int) {
	p.out = append(p.out, '\n')
	for range depth {
		p.out = append(p.out, "  "...)
	}
}

func (p *printer) fits(text []byte, extra int) bool {
	line := p.out[bytes.LastIndexByte(p.out, '\n')+1:]
	return columns(line)+columns(text)+extra <= lineWidth
}

func columns(text []byte) (n int) {
	for _, r := range string(text) {
		switch {
		case r <= unicode.MaxASCII:
			n++
		case unicode.IsControl(r) || r >= 0x300 && r <= 0x36f: // combining accents
		case slices.Contains([]width.Kind{width.EastAsianWide, width.EastAsianFullwidth}, width.LookupRune(r).Kind()):
			n += 2
		default:
			n++
		}
	}
	return n
}
