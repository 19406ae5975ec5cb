package report

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/ocsnap/ocsnap/internal/project/curation"
	"github.com/ocsnap/ocsnap/internal/terminal/plain"
	"github.com/ocsnap/ocsnap/inventory"
)

// A sheet gathers lines and aligned rows of foreign text.
type sheet struct {
	out   strings.Builder
	table *tabwriter.Writer
}

func (s *sheet) row(cells ...string) {
	if s.table == nil {
		s.table = tabwriter.NewWriter(&s.out, 0, 0, 2, ' ', 0)
	}
	for i := range cells {
		cells[i] = plain.Line(cmp.Or(cells[i], "-"))
	}
	fmt.Fprintln(s.table, strings.Join(cells, "\t"))
}

func (s *sheet) line(format string, args ...any) {
	s.block(plain.Line(fmt.Sprintf(format, args...)) + "\n")
}

// block ends the table, if one is open, and adds text that is plain already.
func (s *sheet) block(text string) {
	if s.table != nil {
		_ = s.table.Flush() // a strings.Builder takes everything
		s.table = nil
	}
	s.out.WriteString(text)
}

// gap leaves one empty line, unless nothing stands above it.
func (s *sheet) gap() {
	if s.block(""); s.out.Len() > 0 && !strings.HasSuffix(s.out.String(), "\n\n") {
		s.block("\n")
	}
}

func (s *sheet) writeTo(w io.Writer) error {
	s.block("")
	_, err := io.WriteString(w, s.out.String())
	return err
}

func (s *sheet) curationFindings(findings []curation.Finding) {
	for _, f := range findings {
		place := "spec/" + curation.FileName
		if f.Line > 0 {
			place += fmt.Sprintf(":%d", f.Line)
		}
		s.line("FAIL %s: %s", place, f.Message)
	}
}

// InventoryText writes the operations, the counts, and what is left to do.
func InventoryText(w io.Writer, r *curation.Report) error {
	var s sheet
	if len(r.Operations) > 0 {
		s.row("OPERATION", "STATE", "TRANSPORT", "ENVELOPE", "NAME", "ROUTE")
	}
	for _, e := range r.Operations {
		s.row(e.Key, string(e.State), string(e.Transport), string(e.Envelope), e.Name, e.Method+" "+e.Path)
	}
	s.gap()
	for _, e := range r.Operations {
		if e.State == curation.Declined {
			s.line("%s is declined: %s", e.Key, e.Reason)
		}
	}
	s.inventorySummary(r)
	return s.writeTo(w)
}

// InventoryTextVerbose gives each operation a paragraph.
func InventoryTextVerbose(w io.Writer, r *curation.Report) error {
	var s sheet
	for _, e := range r.Operations {
		s.gap()
		s.line("%s  %s %s", e.Key, e.Method, e.Path)
		s.row("  state", strings.TrimSuffix(fmt.Sprintf("%s: %s", e.State, e.Reason), ": "))
		if e.Identity != e.ID {
			s.row("  identity", e.Identity)
		}
		s.row("  name", e.Name)
		s.row("  transport", string(e.Transport))
		s.row("  experimental", fmt.Sprint(e.Experimental))
		s.row("  envelope", strings.TrimSpace(string(e.Envelope)+" "+e.EnvelopeKey))
		s.row("  pagination", e.Pagination)
		s.row("  error tags", strings.Join(e.ErrorTags, ", "))
		var parameters []string
		for _, p := range e.Parameters {
			parameters = append(parameters, fmt.Sprintf("%s (%s %s)", p.Name, p.In, p.WireName))
		}
		s.row("  parameters", strings.Join(parameters, ", "))
	}
	s.inventorySummary(r)
	return s.writeTo(w)
}

func (s *sheet) inventorySummary(r *curation.Report) {
	s.gap()
	s.curationFindings(r.Findings)
	s.gap()
	c := r.Counts
	s.line("%s: %d selected, %d pending, %d transport-owned, %d declined",
		counted(c.Total, "operation"), c.Selected, c.Pending, c.TransportOwned, c.Declined)
	s.line("target surface: %s, %d left", counted(r.Target.Size, "operation"), len(r.Target.Left))
	s.line("%s, %s, %s, %s", counted(len(r.Unions), "tagged union"), counted(len(r.Events), "event"),
		counted(len(r.Duplicates), "duplicate component"), counted(len(r.Defects), "defect"))
	if endless := r.References.Endless; len(endless) > 0 {
		s.line("no finite value keeps these components, which require themselves: %s", strings.Join(endless, ", "))
	}
	unchecked := map[string]int{}
	for _, f := range r.Unchecked {
		unchecked[f.Check]++
	}
	for _, check := range curation.Checks {
		if unchecked[check] > 0 {
			s.line("the check %s is off; `ocsnap inventory --check %s` shows its %s", check, check, counted(unchecked[check], "finding"))
		}
	}
}

// UnionsText writes the tagged unions.
func UnionsText(w io.Writer, unions []inventory.Union) error {
	var s sheet
	for _, u := range unions {
		var tags []string
		for _, arm := range u.Arms {
			if tags = append(tags, arm.Tags...); arm.Prefix != "" {
				tags = append(tags, arm.Prefix+"*")
			}
		}
		s.line("%s: %s by %q", u.Schema, counted(len(u.Arms), "arm"), u.Discriminator)
		s.row("  tags", strings.Join(tags, ", "))
		s.row("  hoistable", strings.Join(u.Hoistable, ", "))
	}
	s.gap()
	s.line("%s", counted(len(unions), "tagged union"))
	return s.writeTo(w)
}

// EventsText writes the event catalogue.
func EventsText(w io.Writer, events []inventory.Event) error {
	var s sheet
	if len(events) == 0 {
		s.line("No stream of the document describes its events.")
		return s.writeTo(w)
	}
	counts := map[string]int{}
	s.row("EVENT", "DURABILITY", "STREAMS")
	for _, e := range events {
		counts[e.Durability]++
		s.row(e.Type, e.Durability, strings.Join(e.Streams, ", "))
	}
	s.gap()
	s.line("%s: %d durable, %d ephemeral", counted(len(events), "event"), counts["durable"], counts["ephemeral"])
	return s.writeTo(w)
}

// DuplicatesText writes which duplicate components fold, and where the others differ.
func DuplicatesText(w io.Writer, duplicates []inventory.Duplicate) error {
	var s sheet
	folding := 0
	for _, d := range duplicates {
		switch {
		case d.Identical:
			folding++
			s.line("%s folds into %s", d.Name, d.Base)
		case d.Folds:
			folding++
			s.line("%s folds into %s, but for the order of an enum or of required", d.Name, d.Base)
		default:
			s.line("%s differs from %s", d.Name, d.Base)
		}
		for _, x := range d.Differences {
			s.line("  %s: %s, where the base has %s", x.Pointer, cmp.Or(x.Duplicate, "nothing"), cmp.Or(x.Base, "nothing"))
		}
	}
	s.gap()
	s.line("%s: %d folding, %d differing", counted(len(duplicates), "duplicate component"), folding, len(duplicates)-folding)
	return s.writeTo(w)
}

// EditedText writes what an edit of curation.json did.
func EditedText(w io.Writer, edited curation.Edited) error {
	var s sheet
	for _, sentence := range edited.Done {
		s.line("%s", sentence)
	}
	if len(edited.Done) == 0 {
		s.line("nothing to change")
	}
	return s.writeTo(w)
}
