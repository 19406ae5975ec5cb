package report

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/ocsnap/ocsnap/internal/project"
	"github.com/ocsnap/ocsnap/internal/project/curation"
	"github.com/ocsnap/ocsnap/inventory"
)

// inventoryOutline has the operations, the counts, and what is left to do.
func inventoryOutline(r *curation.Report) outline {
	t := table{Head: []string{"Operation", "State", "Transport", "Envelope", "Name", "Route"}}
	var declined, paragraphs items
	for _, e := range r.Operations {
		t.add(e.Key, string(e.State), string(e.Transport), string(e.Envelope), e.Name, e.Method+" "+e.Path)
		if e.State == curation.Declined {
			declined = append(declined, item{Title: e.Key + " is declined: " + e.Reason})
		}
		about := facts{
			words("state", strings.TrimSuffix(fmt.Sprintf("%s: %s", e.State, e.Reason), ": ")),
			names("name", e.Name),
			words("transport", string(e.Transport)),
			words("experimental", fmt.Sprint(e.Experimental)),
			words("envelope", spaced(string(e.Envelope), e.EnvelopeKey)),
			words("pagination", e.Pagination),
			names("error tags", e.ErrorTags...),
			names("parameters", each(e.Parameters, func(p inventory.Parameter) string { return fmt.Sprintf("%s (%s %s)", p.Name, p.In, p.WireName) })...),
		}
		if e.Identity != e.ID {
			about = append(about, names("identity", e.Identity))
		}
		paragraphs = append(paragraphs, item{Title: e.Key + "  " + e.Method + " " + e.Path, Body: parts{about}})
	}
	c := r.Counts
	summary := parts{
		sayf("%s: %d selected, %d pending, %d transport-owned, %d declined", counted(c.Total, "operation"), c.Selected, c.Pending, c.TransportOwned, c.Declined),
		sayf("target surface: %s, %d left", counted(r.Target.Size, "operation"), len(r.Target.Left)),
		sayf("%s, %s, %s, %s", counted(len(r.Unions), "tagged union"), counted(len(r.Events), "event"),
			counted(len(r.Duplicates), "duplicate component"), counted(len(r.Defects), "defect")),
		when(len(r.References.Endless) > 0,
			lines("no finite value keeps these components, which require themselves: "+strings.Join(r.References.Endless, ", "))),
	}
	for _, check := range curation.Checks {
		if n := len(where(r.Unchecked, func(f curation.Finding) bool { return f.Check == check })); n > 0 {
			summary = append(summary, sayf("the check %s is off; `ocsnap inventory --check %[1]s` shows its %s", check, counted(n, "finding")))
		}
	}
	return outline{Summary: summary, Body: parts{in(shortText, t, declined), in(longText, paragraphs), curationFindings(r.Findings)}}
}

func curationFindings(findings []curation.Finding) items {
	return each(findings, func(f curation.Finding) item {
		place := project.Shown(project.Curation)
		if f.Line > 0 {
			place += fmt.Sprintf(":%d", f.Line)
		}
		return item{state: state{"fail", "fail"}, Title: place + ": " + f.Message}
	})
}

// Unions, Events and Duplicates are each one part of an inventory.
type (
	Unions struct {
		Unions []inventory.Union `json:"unions"`
	}
	Events struct {
		Events []inventory.Event `json:"events"`
	}
	Duplicates struct {
		Duplicates []inventory.Duplicate `json:"duplicates"`
	}
)

func (v Unions) outline() outline {
	list := each(v.Unions, func(u inventory.Union) item {
		var tags []string
		for _, arm := range u.Arms {
			if tags = append(tags, arm.Tags...); arm.Prefix != "" {
				tags = append(tags, arm.Prefix+"*")
			}
		}
		return item{Subject: u.Schema, Title: fmt.Sprintf("%s by %q", counted(len(u.Arms), "arm"), u.Discriminator), Body: parts{
			facts{words("tags", strings.Join(tags, ", ")), words("hoistable", strings.Join(u.Hoistable, ", "))},
		}}
	})
	return outline{Body: parts{items(list)}, Summary: parts{lines(counted(len(list), "tagged union"))}}
}

func (v Events) outline() outline {
	if len(v.Events) == 0 {
		return outline{Summary: parts{sayf("No stream of the document describes its events.")}}
	}
	t, counts := table{Head: []string{"Event", "Durability", "Streams"}}, map[string]int{}
	for _, e := range v.Events {
		counts[e.Durability]++
		t.add(e.Type, e.Durability, strings.Join(e.Streams, ", "))
	}
	return outline{Body: parts{t}, Summary: parts{sayf("%s: %d durable, %d ephemeral", counted(len(v.Events), "event"), counts["durable"], counts["ephemeral"])}}
}

func (v Duplicates) outline() outline {
	folding := 0
	list := each(v.Duplicates, func(d inventory.Duplicate) item {
		it := item{Title: d.Name + " differs from " + d.Base}
		if d.Identical || d.Folds {
			it.Title, folding = d.Name+" folds into "+d.Base, folding+1
		}
		if d.Folds && !d.Identical {
			it.Title += ", but for the order of an enum or of required"
		}
		for _, x := range d.Differences {
			it.Body = append(it.Body, lines(fmt.Sprintf("%s: %s, where the base has %s", x.Pointer, cmp.Or(x.Duplicate, "nothing"), cmp.Or(x.Base, "nothing"))))
		}
		return it
	})
	return outline{Body: parts{items(list)}, Summary: parts{
		sayf("%s: %d folding, %d differing", counted(len(list), "duplicate component"), folding, len(list)-folding),
	}}
}
