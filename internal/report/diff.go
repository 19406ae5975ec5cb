package report

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/changes"
	"github.com/ocsnap/ocsnap/internal/changes/ignore"
	"github.com/ocsnap/ocsnap/internal/document/locate"
)

// A Diff is what the change between two documents means.
type Diff struct {
	ignore.Outcome
	Old    locate.Input  `json:"-"`
	New    locate.Input  `json:"-"`
	FailOn changes.Level `json:"-"`
}

type diffLevel struct {
	changes.Level
	state
	title string
	sarif level
}

// diffLevels divides findings by the first level that they reach.
var diffLevels = []diffLevel{
	{changes.LevelBreaking, state{"breaking", "fail"}, "Breaking", levelError},
	{changes.LevelStrict, state{"strict", "tolerated"}, "Additions that break only clients that refuse or send the unknown", levelWarning},
	{changes.LevelSource, state{"source-only", "partial"}, "Changes to the names in a generated SDK", levelWarning},
	{changes.LevelNone, state{"safe", "pass"}, "Harmless changes", levelNote},
}

func levelOf(f changes.Finding) diffLevel {
	return diffLevels[slices.IndexFunc(diffLevels, func(l diffLevel) bool { return l.Level == f.Level() })]
}

func (d Diff) outline() outline {
	o := outline{Title: "API changes", Summary: parts{sayf("No change in meaning.")}}
	var counts []string
	for _, level := range diffLevels {
		list := items(each(d.At(level.Level), func(f changes.Finding) item { return changeItem(f, f.ID) }))
		counts = append(counts, fmt.Sprintf("%d %s", len(list), level.Label))
		for i := range list {
			list[i].Open = true
		}
		f := fold{ID: level.Label, Title: level.title, Aside: counted(len(list), "finding"), Open: text, Body: parts{list}}
		if level.Level == changes.LevelBreaking {
			f.Open = everywhere
		}
		o.Body = append(o.Body, when(len(list) > 0, f))
	}
	if len(d.Findings)+len(d.Ignored) > 0 {
		o.Summary = parts{sayf("%s: %s.", counted(len(d.Findings), "finding"), strings.Join(counts, ", "))}
	}
	ignored := each(d.Ignored, func(f ignore.Ignored) item {
		return item{Title: f.Message, Open: true, Body: parts{facts{names("id", f.ID), words("reason", f.Reason)}}}
	})
	stale := each(d.Stale, func(e ignore.Entry) string { return fmt.Sprintf("%s:%d: %s", e.File, e.Line, staleIgnore(e)) })
	o.Body = append(o.Body, listed("Ignored", ignored), listed("Stale entries of the ignore file", lines(stale...)))
	o.Summary = append(o.Summary, when(len(ignored)+len(stale) > 0, sayf("The ignore file accepts %d, and has %d stale.", len(ignored), len(stale))))
	return o
}

// changeItem shows a finding under the id that a user gives to name it.
func changeItem(f changes.Finding, id string) item {
	// A place need not repeat what its group has said.
	_, shared, _ := strings.Cut(f.Message, ": ")
	places := each(f.Places, func(p changes.Place) string { return strings.TrimSuffix(p.Message, ": "+shared) })
	var breaks []string
	if f.Wire != changes.Safe {
		breaks = append(breaks, strings.Replace(f.Direction, "both", "requests and response", 1)+"s")
		if f.Source == changes.Breaking {
			breaks = append(breaks, "a generated SDK's source")
		}
	}
	witness, allowed := words("no witness", f.NoWitness), ""
	if f.AllowedBy != "" {
		witness, allowed = names("witness", witnessText(f)), fmt.Sprintf("%sonly %s allows it", witnessTravels(f), f.AllowedBy)
	}
	var sent fact
	if f.Serialised != nil {
		sent = names("sent as", cmp.Or(*f.Serialised, "(empty text)"))
	}
	it := item{ID: anchor("item", id), state: levelOf(f).state, Title: f.Message, Body: parts{
		facts{
			words("places", places...), names("id", id), names("at", f.Pointer), words("affects", strings.Join(breaks, ", and ")),
			witness, sent, words("which", allowed), words("hint", f.Hint), names("components", f.Components...), names("operations", f.Operations...),
		},
		in(longText|html, facts{names("also in", f.AlsoIn...)}),
	}}
	if f.Undecided {
		it.Label = "undecided"
	}
	return it
}

// witnessTravels says which way a witness goes, as the client sees it. Of a
// schema that goes both ways, old values matter when sent and new ones when received.
func witnessTravels(f changes.Finding) string {
	switch {
	case f.Direction == "request", f.Direction == "both" && f.AllowedBy == "old":
		return "the client sends; "
	case f.Direction != "":
		return "the client receives; "
	}
	return ""
}

// witnessText undoes the layout that a witness gets in a stored candidate.
func witnessText(f changes.Finding) string {
	var line bytes.Buffer
	if json.Compact(&line, f.Witness) != nil {
		return string(f.Witness)
	}
	return line.String()
}

// Rules is the catalogue of a diff's rules.
type Rules struct {
	Rules []changes.Rule `json:"rules"`
}

func (list Rules) outline() outline {
	t := table{Head: []string{"Rule", "Wire at worst", "Source at worst", "Meaning"}}
	for i, r := range list.Rules {
		t.add(r.ID, string(r.Wire), string(r.Source), r.Summary)
		t.Rows[i].Cells[0].Code = true
	}
	return outline{Title: "Rules", Body: parts{t}}
}
