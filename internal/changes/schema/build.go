package schema

import (
	"maps"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/changes/formula"
	"github.com/ocsnap/ocsnap/internal/document/openapi"
)

// FormatNote starts the note that a format leaves in a formula.
const FormatNote = "format "

type buildState uint8

const (
	unchecked buildState = iota
	checking
	checked
	building
	forwarded // building, and Formula is a stand-in
	built
)

// build returns a schema's formula; a nil schema allows everything.
func (r *Reader) build(s *Schema) formula.Formula {
	switch {
	case s == nil:
		return formula.True
	case s.state == building:
		s.state, s.Formula = forwarded, r.set.Forward()
		return s.Formula
	case s.state > building:
		return s.Formula
	}
	s.state = building
	s.own = r.own(s)
	f := s.own
	if len(s.all)+len(s.unions) > 0 || s.unevaluated != nil || s.unevaluatedItems != nil {
		all := append(r.buildEach(s.all), s.own, r.unevaluated(s))
		for _, u := range s.unions {
			members := r.buildEach(u.members)
			all = append(all, r.set.Any(members...))
			if u.exclusive {
				all = append(all, r.set.AtMostOne(members...))
			}
		}
		f = r.set.All(all...)
	}
	if s.state == forwarded {
		r.set.Define(s.Formula, f)
	}
	s.state, s.Formula = built, f
	return f
}

func (r *Reader) buildEach(list []*Schema) []formula.Formula {
	formulas := make([]formula.Formula, len(list))
	for i, s := range list {
		formulas[i] = r.build(s)
	}
	return formulas
}

func (r *Reader) own(s *Schema) formula.Formula {
	switch {
	case s.derived && s.literals != nil:
		return r.set.Values(s.literals...)
	case s.derived:
		return formula.True
	case s.Node.Kind() == contract.Bool && !s.Node.IsTrue():
		return formula.False
	}
	kinds, _ := declaredKinds(s.Node)
	all := make([]formula.Formula, 0, 4+len(s.names)+len(s.required))
	all = append(all, r.set.Kinds(kinds))
	if s.View.Way != nil {
		all = append(all, s.View.Way.Sent(r.set))
	}
	for keyword, value := range s.Node.Members() {
		family := familyOf[keyword]
		switch {
		case keyword == "default", keyword == "deprecated" && value.IsTrue():
			all = append(all, r.set.Note(keyword+" "+JSON(value)))
		case keyword == openapi.UnreadKey:
			all = append(all, r.set.Note(slipNote+Slip(value)))
		case family == nil, slices.ContainsFunc(s.constraints, func(c constraint) bool { return c.family == family }):
		default:
			if f := family.build(r, s); f != formula.True {
				s.constraints, all = append(s.constraints, constraint{family, f}), append(all, f)
			}
		}
	}
	if format := formatOf(s.Node); format != "" {
		all = append(all, r.set.Note(FormatNote+format))
	}
	if d := s.discriminator; d != nil {
		for _, tag := range slices.Sorted(maps.Keys(d.Tags)) {
			all = append(all, r.set.Note("discriminator "+d.Property+"="+tag, r.build(d.Tags[tag])))
		}
		if d.Default != nil {
			all = append(all, r.set.Note("discriminator default", r.build(d.Default)))
		}
		all = append(all, r.set.Note("discriminator "+d.Property+strings.Join(d.Unread, "")))
	}
	if s.content != nil {
		all = append(all, r.set.Content(r.build(s.content)))
	}
	return r.set.All(r.appendItems(r.appendMembers(all, s), s)...)
}

func (r *Reader) appendMembers(all []formula.Formula, s *Schema) []formula.Formula {
	for _, name := range s.required {
		all = append(all, r.set.Required(name))
	}
	for _, name := range s.names {
		all = append(all, r.set.Property(name, r.build(s.properties[name])))
	}
	for _, p := range s.patterns {
		all = append(all, r.set.Members(r.set.Pattern(p.Pattern), r.build(p.Schema)))
	}
	if s.additional != nil {
		all = append(all, r.set.Members(r.declared(s).Not(), r.build(s.additional)))
	}
	return all
}

// declared returns the names that properties and patternProperties cover.
func (r *Reader) declared(s *Schema) formula.Formula {
	names := r.set.Strings(s.names...)
	for _, p := range s.patterns {
		names = r.set.Any(names, r.set.Pattern(p.Pattern))
	}
	return names
}

func (r *Reader) appendItems(all []formula.Formula, s *Schema) []formula.Formula {
	for i, item := range s.prefix {
		all = append(all, r.set.Every(i, i+1, r.build(item)))
	}
	if s.items != nil {
		all = append(all, r.set.Every(len(s.prefix), formula.Unbounded, r.build(s.items)))
	}
	return all
}
