package api

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/document/openapi"
)

// Tail is the name of the slot that a final * makes of the rest of a path.
const Tail = "*"

// WildcardKey marks the parameter at the end of a path that takes all the rest, as a final * does.
const WildcardKey = "x-ocsnap-wildcard"

var slot = regexp.MustCompile(openapi.Placeholder.String() + `|\*$`)

// Shape returns the route without the names of its parameters, which no
// request shows. A wildcard parameter is a Tail in it.
func (o *Operation) Shape() string { return o.Method + " " + openapi.Shape(o.template()) }

// template returns the path with a Tail in place of any wildcard parameter.
func (o *Operation) template() string {
	if start := strings.LastIndexByte(o.Path, '{'); start >= 0 && strings.HasSuffix(o.Path, "}") {
		if o.Parameter("path", o.Path[start+1:len(o.Path)-1]).Get(WildcardKey).IsTrue() {
			return o.Path[:start] + Tail
		}
	}
	return o.Path
}

// Slots returns the names of the path's parameters in order, and last any Tail.
func (o *Operation) Slots() []string {
	slots := slot.FindAllString(o.Path, -1)
	for i, name := range slots {
		slots[i] = strings.Trim(name, "{}")
	}
	return slots
}

// Fill returns the escaped path with one value in each slot.
func (o *Operation) Fill(values []string) string {
	return slot.ReplaceAllStringFunc(o.template(), func(name string) string {
		value := url.PathEscape(values[0])
		values = values[1:]
		if name == Tail {
			return strings.ReplaceAll(value, "%2F", "/")
		}
		return value
	})
}

// Match returns the operation that a request is for, or nil, with the unescaped
// value of each of its Slots. The path is as sent, escaped and without a query,
// so %2F does not end a segment. Only a Tail may be empty.
//
// Where several operations of the method fit, the first segment in which they
// differ decides: a literal comes before text with a parameter in it, that
// before a bare parameter, and a Tail is last.
func (m *Model) Match(method, path string) (op *Operation, values []string) {
	segments := strings.Split(path, "/")
	for i, escaped := range segments {
		var err error
		if segments[i], err = url.PathUnescape(escaped); err != nil {
			return nil, nil
		}
	}
	for _, r := range m.routes() {
		if r.op.Method != method {
			continue
		}
		if values, ok := r.match(segments); ok {
			return r.op, values
		}
	}
	return nil, nil
}

// A route is a path template, ready for matching.
type route struct {
	op       *Operation
	segments []segment
}

type segment struct {
	kind    segmentKind
	literal string
	pattern *regexp.Regexp // has a group for each slot; nil for a literal
}

// A segmentKind sorts from the most specific.
type segmentKind int

const (
	literalSegment segmentKind = iota
	mixedSegment
	parameterSegment
	tailSegment
)

// routesOf returns the routes in the order in which to try them.
func routesOf(operations []*Operation) []route {
	routes := make([]route, len(operations))
	for i, op := range operations {
		routes[i].op = op
		texts := strings.Split(openapi.Shape(op.template()), "/")
		for j, text := range texts {
			routes[i].segments = append(routes[i].segments, segmentOf(text, j == len(texts)-1))
		}
	}
	slices.SortStableFunc(routes, func(a, b route) int {
		return slices.CompareFunc(a.segments, b.segments, func(a, b segment) int { return int(a.kind - b.kind) })
	})
	return routes
}

func segmentOf(shape string, last bool) segment {
	kind, rest := mixedSegment, ""
	if head, isTail := strings.CutSuffix(shape, Tail); isTail && last {
		shape, kind, rest = head, tailSegment, "(.*)"
	} else if shape == "{}" {
		kind = parameterSegment
	}
	literals := strings.Split(shape, "{}")
	for i, literal := range literals {
		if unescaped, err := url.PathUnescape(literal); err == nil {
			literal = unescaped
		}
		if len(literals) == 1 && kind != tailSegment {
			return segment{kind: literalSegment, literal: literal}
		}
		literals[i] = regexp.QuoteMeta(strings.ToValidUTF8(literal, "\uFFFD"))
	}
	return segment{kind: kind, pattern: regexp.MustCompile("(?s)^" + strings.Join(literals, "(.+?)") + rest + "$")}
}

func (r route) match(segments []string) (values []string, ok bool) {
	last := len(r.segments) - 1
	if len(segments) <= last || len(segments) > last+1 && r.segments[last].kind != tailSegment {
		return nil, false
	}
	for i, want := range r.segments {
		got := segments[i]
		if want.kind == literalSegment {
			if got != want.literal {
				return nil, false
			}
			continue
		}
		groups := want.pattern.FindStringSubmatch(got)
		if groups == nil {
			return nil, false
		}
		values = append(values, groups[1:]...)
	}
	if rest := segments[last+1:]; len(rest) > 0 {
		values[len(values)-1] += "/" + strings.Join(rest, "/")
	}
	return values, true
}
