package report

import (
	"fmt"
	"strings"

	"github.com/ocsnap/ocsnap/internal/project/correction"
	"github.com/ocsnap/ocsnap/internal/project/export"
)

// Edits is the account of an export.
type Edits struct {
	*export.Export
	// File is where it was written, if not to stdout.
	File string `json:"file,omitempty"`
	// Listed shows each edit, and not only their numbers.
	Listed bool `json:"-"`
}

func (e Edits) outline() outline {
	var body parts
	var counts []string
	for _, k := range []struct {
		kind        export.Kind
		title, noun string
	}{
		{export.Selection, "Left out", ""},
		{export.Correction, "Corrections", "correction"},
		{export.Advice, "Advice in descriptions", "note"},
		{export.Respelling, "", "respelling"},
		{export.Notice, "Notices", ""},
	} {
		edits := where(e.Edits, func(edit export.Edit) bool { return edit.Kind == k.kind })
		if k.kind == export.Respelling {
			body = append(body, respellings(edits))
		} else {
			body = append(body, listed(k.title, each(edits, editItem)))
		}
		if k.noun != "" {
			counts = append(counts, counted(len(edits), k.noun))
		}
	}
	body = append(body, listed("Not applied", each(e.NotApplied, func(l correction.Lapse) item { return item{Subject: l.ID, Title: l.Why} })))
	summary := fmt.Sprintf("%s, for opencode %s: %s.", e.Source, e.Server, strings.Join(counts, ", "))
	return outline{
		Title:   "Export",
		Body:    parts{when(e.Listed, body), listed("Findings", findingItems(e.Findings))},
		Summary: parts{when(e.File != "", sayf("Wrote %s.", e.File)), sayf("From %s", summary)},
	}
}

// respellings has a section for each rule, since there are hundreds.
func respellings(edits []export.Edit) (sections parts) {
	var rules []string
	byRule := map[string]items{}
	for _, edit := range edits {
		if byRule[edit.Rule] == nil {
			rules = append(rules, edit.Rule)
		}
		byRule[edit.Rule] = append(byRule[edit.Rule], item{Subject: firstFew(edit.Pointers, 1), Title: edit.Reason})
	}
	for _, rule := range rules {
		sections = append(sections, listed("Respellings by "+rule, byRule[rule]))
	}
	return sections
}

func editItem(edit export.Edit) item {
	const most = 6
	place := ""
	if edit.File != "" {
		place = fmt.Sprintf("%s:%d", edit.File, edit.Line)
	}
	at := names("at", few(edit.Pointers, most)...)
	if edit.Operations != nil {
		at = names("in", firstFew(edit.Operations, most))
	}
	return item{Subject: edit.Rule, Title: edit.Reason, Open: true, Body: parts{
		facts{at, words("evidence", each(edit.Evidence, correction.Evidence.String)...), names("written at", place)},
	}}
}
