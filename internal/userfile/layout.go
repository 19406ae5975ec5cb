package userfile

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

const defaultIndent = "  "

// A container is an object or array opened for editing. The parser files a
// comment under the token that follows it; here one at the end of a line
// belongs to that line's entry.
type container struct {
	object        bool
	entries       []entry
	opening       string // the rest of the line after the bracket
	closing       string // what stands before the closing bracket
	trailingComma bool
	oneLine       bool
	indent, unit  string // indent is the entries'
}

type entry struct {
	above       string // from the previous line's end up to the entry
	name, value hujson.Value
	behind      string // the rest of the entry's last line
}

func open(v hujson.ValueTrimmed, indent, unit string) *container {
	c := &container{indent: indent + unit, unit: unit}
	var end hujson.Extra
	switch v := v.(type) {
	case *hujson.Object:
		c.object, end = true, v.AfterExtra
		for _, m := range v.Members {
			c.entries = append(c.entries, entry{above: string(m.Name.BeforeExtra), name: m.Name, value: m.Value})
		}
	case *hujson.Array:
		end = v.AfterExtra
		for _, element := range v.Elements {
			c.entries = append(c.entries, entry{above: string(element.BeforeExtra), value: element})
		}
	}
	rest := &c.opening
	c.oneLine = len(c.entries) > 0
	for i := range c.entries {
		e := &c.entries[i]
		*rest, e.above = cutLine(e.above)
		rest = &e.behind
		if own, ok := indentOf(e.above); ok {
			c.indent, c.oneLine = own, false
		}
		c.trailingComma = e.value.AfterExtra != nil
	}
	*rest, c.closing = cutLine(string(end))
	if len(c.entries) == 0 && !strings.Contains(c.closing, "\n") {
		c.opening, c.closing = strings.TrimRight(c.closing, " "), "\n"+indent
	}
	if c.oneLine {
		c.indent = indent
	}
	return c
}

var restOfLine = regexp.MustCompile(`^(?:[ \t]|(?s:/\*.*?\*/))*(?://.*)?`)

// cutLine splits spaces and comments at the first line break outside a comment.
func cutLine(extra string) (line, rest string) {
	line = restOfLine.FindString(extra)
	if line == extra {
		return "", extra
	}
	return line, extra[len(line):]
}

func indentOf(above string) (string, bool) {
	i := strings.LastIndexByte(above, '\n')
	last := above[i+1:]
	return last[:len(last)-len(strings.TrimLeft(last, " \t"))], i >= 0
}

func indentUnit(root hujson.Value) string {
	if c := open(root.Value, "", defaultIndent); !c.oneLine && c.indent != "" {
		return c.indent
	}
	return defaultIndent
}

func (c *container) index(key string) int {
	return slices.IndexFunc(c.entries, func(e entry) bool { return e.name.Value.(hujson.Literal).String() == key })
}

func (c *container) newEntry(name, value hujson.Value) entry {
	e := entry{above: "\n" + c.indent, name: name, value: layout(value, c.indent, c.unit)}
	if c.oneLine {
		e.above, e.value = " ", value
	}
	if c.object {
		e.value.BeforeExtra = hujson.Extra(" ")
	}
	return e
}

func (c *container) remove(i int) {
	if i >= 0 {
		c.passCommentsOn(i)
		c.entries = slices.Delete(c.entries, i, i+1)
	}
}

// passCommentsOn hands the comments above entry i to what follows it.
func (c *container) passCommentsOn(i int) {
	comments := strings.TrimRight(c.entries[i].above, " \t\n")
	next := &c.closing
	if i+1 < len(c.entries) {
		next = &c.entries[i+1].above
	}
	switch {
	case comments != "":
		*next = joinExtra(comments, *next, c.indent)
	case c.oneLine && i == 0 && len(c.entries) > 1 && *next == " ":
		*next = c.entries[i].above
	}
}

// joinExtra keeps a line comment at the end of a from swallowing what follows.
func joinExtra(a, b, indent string) string {
	if !strings.HasPrefix(b, "\n") && !hujson.Extra(a).IsValid() {
		return a + "\n" + indent + strings.TrimLeft(b, " ")
	}
	return a + b
}

func (c *container) close() hujson.ValueTrimmed {
	object, array := &hujson.Object{}, &hujson.Array{}
	rest := c.opening
	for i, e := range c.entries {
		before := hujson.Extra(joinExtra(rest, e.above, c.indent))
		rest = e.behind
		// To the printer, anything after the last value asks for a comma.
		if last := i == len(c.entries)-1; last && !c.trailingComma {
			rest, e.value.AfterExtra = string(e.value.AfterExtra)+rest, nil
		} else if last && e.value.AfterExtra == nil {
			e.value.AfterExtra = hujson.Extra{}
		}
		if c.object {
			e.name.BeforeExtra = before
			object.Members = append(object.Members, hujson.ObjectMember{Name: e.name, Value: e.value})
		} else {
			e.value.BeforeExtra = before
			array.Elements = append(array.Elements, e.value)
		}
	}
	end := joinExtra(rest, c.closing, c.indent)
	if len(c.entries) == 0 && strings.TrimSpace(end) == "" {
		end = ""
	}
	if c.object {
		object.AfterExtra = hujson.Extra(end)
		return object
	}
	array.AfterExtra = hujson.Extra(end)
	return array
}

// layout returns a compact value with each entry on a line of its own.
func layout(v hujson.Value, indent, unit string) hujson.Value {
	c := &container{closing: "\n" + indent, indent: indent + unit, unit: unit}
	switch v := v.Value.(type) {
	case *hujson.Object:
		c.object = true
		for _, m := range v.Members {
			c.entries = append(c.entries, c.newEntry(m.Name, m.Value))
		}
	case *hujson.Array:
		for _, element := range v.Elements {
			c.entries = append(c.entries, c.newEntry(hujson.Value{}, element))
		}
	default:
		return hujson.Value{Value: v}
	}
	return hujson.Value{Value: c.close()}
}
