package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/ocsnap/ocsnap/internal/project/snapshot"
	"github.com/ocsnap/ocsnap/internal/terminal/plain"
	"github.com/ocsnap/ocsnap/receipt"
)

// ChangeText writes what init, prepare or apply did, and what to do next.
func ChangeText(w io.Writer, c snapshot.Change) error {
	var b strings.Builder
	prepared := c.Receipt != nil && c.Status != snapshot.Accepted
	switch {
	case c.Status == snapshot.Accepted:
		fmt.Fprintf(&b, "Accepted %s.\n", plain.Line(snapshot.Label(c.Receipt)))
	case prepared:
		fmt.Fprintf(&b, "Prepared candidate %s: %s.\n", c.Candidate, plain.Line(snapshot.Label(c.Receipt)))
	default:
		b.WriteString("Refused; spec is as it was.\n")
	}
	if c.Receipt != nil {
		writeReceiptFacts(&b, c.Receipt)
	}
	if len(c.Pending) > 0 {
		fmt.Fprintf(&b, "  pending       %s: %s\n", counted(len(c.Pending), "operation"), firstFew(c.Pending, 3, plain.Line))
	}
	for _, note := range c.Notes {
		fmt.Fprintf(&b, "Note: %s\n", plain.Line(note))
	}
	if prepared && len(c.Refusals) > 0 {
		b.WriteString("\napply will refuse it:\n")
	}
	writeSnapshotFindings(&b, "  ", c.Refusals)
	switch {
	case c.Status == snapshot.Unchanged:
		b.WriteString("\nIt changes nothing: the accepted snapshot is up to date.\n")
	case prepared:
		fmt.Fprintf(&b, "\nItems to acknowledge: %d. Next: ocsnap review %s\n", len(c.Acknowledge), c.Candidate)
	case len(c.Acknowledge) > 0:
		b.WriteString("Not acknowledged:\n")
		for _, item := range c.Acknowledge {
			fmt.Fprintf(&b, "  %s\n      %s\n", plain.Line(item.ID), plain.Line(item.Summary))
		}
		fmt.Fprintf(&b, "\nRead `ocsnap review %s`, then give each with --ack ITEM, or all with --ack-all.\n", c.Candidate)
	case c.Status == snapshot.Accepted && c.Toolchain.Submodule != "":
		fmt.Fprintf(&b, "\nNothing was staged. Commit spec and the submodule %s together.\n", plain.Line(c.Toolchain.Submodule))
	}
	_, err := io.WriteString(w, b.String())
	return err
}

// ReceiptText writes the main facts of a receipt.
func ReceiptText(w io.Writer, r *receipt.Receipt) error {
	var b strings.Builder
	fmt.Fprintf(&b, "%s\n", plain.Line(snapshot.Label(r)))
	writeReceiptFacts(&b, r)
	if r.Previous != nil {
		fmt.Fprintf(&b, "  previous      receipt %s %s\n", plain.Line(r.Previous.ReceiptSHA256), plain.Line(r.Previous.ReleaseTag))
	}
	for _, ack := range r.Acknowledged {
		fmt.Fprintf(&b, "    %s: %s\n", plain.Line(ack.Item), plain.Line(ack.Summary))
	}
	_, err := io.WriteString(w, b.String())
	return err
}

func writeReceiptFacts(b *strings.Builder, r *receipt.Receipt) {
	fact := func(name, value string) {
		if value != "" {
			fmt.Fprintf(b, "  %-12s  %s\n", name, plain.Line(value))
		}
	}
	fact("commit", r.UpstreamCommit)
	fact("baseline", r.GeneratedBaselineSHA256)
	fact("document", r.NormalizedDocumentSHA256)
	operations := fmt.Sprint(r.OperationCount)
	if r.Previous != nil {
		operations += fmt.Sprintf(" (%d added, %d removed, %d changed)", len(r.AddedOperations), len(r.RemovedOperations), len(r.ChangedOperations))
	}
	fact("operations", operations)
	for _, patch := range r.Patches {
		fact("patch", patch.Patch)
	}
	fact("watched", counted(len(r.WatchedSources), "source"))
	if len(r.Acknowledged) > 0 {
		fact("acknowledged", fmt.Sprint(len(r.Acknowledged)))
	}
}
