package report

import (
	"fmt"
	"strings"

	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/gate"
	"github.com/ocsnap/ocsnap/internal/project/snapshot"
)

// An outline is a review in reading order. The text, markdown and HTML forms
// all render it, so none can show a reviewer less than another.
type outline struct {
	Title   string
	Verdict string
	Tone    string
	Apply   string
	// Notes are warnings that need no answer.
	Notes    []string
	Sections []section
}

type section struct {
	ID, Title, Lead string
	// Nav, if set, lists the section in a page's menu.
	Nav string
	// Folded marks what a reviewer can decide without.
	Folded  bool
	Facts   []fact
	Entries []entry
}

// An entry is one line, and what opens beneath it.
type entry struct {
	// ID is its place on a page, and Link that of an entry that says more.
	ID, Link string
	state
	// Open shows what is beneath without a click.
	Open    bool
	Subject string // shown as code
	Title   string
	Facts   []fact
	Lists   []list
	Blocks  []block
}

type fact struct {
	Label, Value string
	Code         bool
}

// A list holds names, of which the short formats show the first few.
type list struct {
	Label string
	Items []string
	Prose bool
}

type block struct{ Label, Language, Text string }

// Long reports whether a block would push the rest of the review out of sight.
func (b block) Long() bool { return strings.Count(b.Text, "\n") > 50 }

// HasMore reports whether anything opens beneath the entry.
func (e entry) HasMore() bool { return len(e.Facts)+len(e.Lists)+len(e.Blocks) > 0 }

// withValue and withNames drop what has nothing to say.
func withValue(facts ...fact) []fact {
	var kept []fact
	for _, f := range facts {
		if f.Value != "" {
			kept = append(kept, f)
		}
	}
	return kept
}

func withNames(lists ...list) []list {
	var kept []list
	for _, l := range lists {
		if len(l.Items) > 0 {
			kept = append(kept, l)
		}
	}
	return kept
}

func newOutline(r gate.Review) outline {
	o := outline{Title: fmt.Sprintf("opencode %s to %s", r.From, r.To), Apply: r.Apply, Notes: r.Notes}
	if r.From == r.To || r.From == "" {
		o.Title = "opencode " + r.To
	}
	o.Verdict, o.Tone = reviewVerdict(r)
	if run := r.CandidateRun; run != nil && run.Verdict() != runfile.Pass {
		o.Notes = append([]string{"The server did not pass with this candidate. " + newRunView(run).Headline()}, o.Notes...)
	}
	sections := []section{refusalSection(r.Refusals), acknowledgeSection(r), provenanceSection(r), breakingSection(r), operationSection(r),
		patchSection(r), pinSection(r), watchSection(r), conformanceSection(r)}
	for _, s := range append(sections, foldedSections(r)...) {
		for i := range s.Entries {
			s.Entries[i].Open = !s.Folded
		}
		if s.Lead != "" || len(s.Facts)+len(s.Entries) > 0 {
			o.Sections = append(o.Sections, s)
		}
	}
	return o
}

func reviewVerdict(r gate.Review) (verdict, tone string) {
	switch r.Status {
	case snapshot.Refused:
		return fmt.Sprintf("Refused: apply will not accept candidate %s.", r.Candidate), "fail"
	case snapshot.NeedsAcknowledgement:
		return fmt.Sprintf("Needs your acknowledgement: %s.", itemCounts(r.Acknowledge)), "tolerated"
	case snapshot.Unchanged:
		return "Unchanged: the accepted snapshot is up to date.", "pass"
	case snapshot.Accepted:
		return fmt.Sprintf("Accepted: candidate %s is the snapshot in spec.", r.Candidate), "pass"
	default:
		return "Ready: nothing needs acknowledging.", "pass"
	}
}
