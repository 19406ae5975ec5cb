package report

import (
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/ocsnap/ocsnap/internal/changes"
)

// diffSections divides a diff's findings by the first level that they reach.
var diffSections = []struct {
	level        changes.Level
	title, count string
}{
	{changes.LevelBreaking, "Breaking", "breaking"},
	{changes.LevelStrict, "Strict: breaks only clients that refuse the unknown", "strict"},
	{changes.LevelSource, "Source: safe on the wire, but a generated SDK loses names", "source-only"},
	{changes.LevelNone, "Safe", "safe"},
}

// DiffText writes findings for a terminal, with long lists cut short.
func DiffText(w io.Writer, r changes.Report) error { return diffSheet{most: 6}.write(w, r) }

// DiffTextVerbose is DiffText with every place and operation.
func DiffTextVerbose(w io.Writer, r changes.Report) error {
	return diffSheet{most: math.MaxInt, verbose: true}.write(w, r)
}

type diffSheet struct {
	*sheet
	most    int
	verbose bool
}

func (s diffSheet) write(w io.Writer, r changes.Report) error {
	s.sheet = &sheet{}
	for _, section := range diffSections {
		findings := r.At(section.level)
		if len(findings) == 0 {
			continue
		}
		s.gap()
		s.line("%s (%d)", section.title, len(findings))
		for _, f := range findings {
			s.gap()
			s.finding(f)
		}
	}
	s.gap()
	s.line("%s", diffSummary(r))
	return s.writeTo(w)
}

func (s diffSheet) finding(f changes.Finding) {
	s.line("  %s", f.Message)
	for _, p := range f.Places[:min(len(f.Places), s.most)] {
		s.line("    - %s", placeWithin(f, p))
	}
	if rest := len(f.Places) - s.most; rest > 0 {
		s.line("    - and %d more; --verbose lists all", rest)
	}
	s.field("id", f.ID+diffRemarks(f))
	if f.Wire != changes.Safe || s.verbose {
		s.field("at", f.Pointer)
	}
	if f.AllowedBy != "" {
		s.field("witness", fmt.Sprintf("only %s allows %s", f.AllowedBy, f.Witness))
	}
	s.field("no witness", f.NoWitness)
	s.field("hint", f.Hint)
	s.names("components", f.Components)
	s.names("operations", f.Operations)
	if s.verbose {
		s.names("also in", f.AlsoIn)
	}
}

func (s diffSheet) field(label, value string) {
	if value != "" {
		s.line("    %-11s %s", label, value)
	}
}

func (s diffSheet) names(label string, names []string) {
	s.field(label, firstFew(names, s.most, func(name string) string { return name }))
}

// placeWithin leaves out of a place's message what its group has said.
func placeWithin(group changes.Finding, p changes.Place) string {
	if _, shared, ok := strings.Cut(group.Message, ": "); ok {
		return strings.TrimSuffix(p.Message, ": "+shared)
	}
	return p.Message
}

// diffRemarks says what a finding's section does not.
func diffRemarks(f changes.Finding) string {
	var remarks []string
	if f.Wire != changes.Safe {
		remarks = append(remarks, "in "+strings.Replace(f.Direction, "both", "requests and response", 1)+"s")
	}
	if f.Undecided {
		remarks = append(remarks, "undecided")
	}
	if f.Wire != changes.Safe && f.Source == changes.Breaking {
		remarks = append(remarks, "also breaks source")
	}
	if len(remarks) == 0 {
		return ""
	}
	return " (" + strings.Join(remarks, "; ") + ")"
}

func diffSummary(r changes.Report) string {
	if len(r.Findings) == 0 {
		return "No change in meaning."
	}
	var counts []string
	for _, section := range diffSections {
		counts = append(counts, fmt.Sprintf("%d %s", len(r.At(section.level)), section.count))
	}
	return counted(len(r.Findings), "finding") + ": " + strings.Join(counts, ", ") + "."
}

// A RuleList is the catalogue of diff rules.
type RuleList struct {
	Rules []changes.Rule `json:"rules"`
}

// DiffRulesText writes the catalogue as a table.
func DiffRulesText(w io.Writer, list RuleList) error {
	var s sheet
	s.row("RULE", "WIRE AT WORST", "SOURCE AT WORST", "MEANING")
	for _, r := range list.Rules {
		s.row(r.ID, string(r.Wire), string(r.Source), r.Summary)
	}
	return s.writeTo(w)
}
