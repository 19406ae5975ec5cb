package report

import (
	"io"
	"strings"

	"github.com/ocsnap/ocsnap/internal/project/tolerance"
)

// TolerancesText lists tolerances with their reasons.
func TolerancesText(w io.Writer, tolerances []tolerance.Tolerance) error {
	var t runText
	for _, row := range tolerances {
		t.line(0, "%s (%s)", row.Case, strings.Join(row.Servers, ", "))
		t.line(2, "mismatch: %s", row.Mismatch)
		t.line(2, "reason:   %s", row.Reason)
		if row.Basis != "" {
			t.line(2, "basis:    %s", row.Basis)
		}
		if row.Advice != "" {
			t.line(2, "advice:   %s", row.Advice)
		}
	}
	t.line(0, "tolerances: %d", len(tolerances))
	_, err := io.WriteString(w, t.String())
	return err
}

// ToleranceChangeText says what was done to a file of tolerances.
func ToleranceChangeText(w io.Writer, file string, change tolerance.Change) error {
	var t runText
	list := func(verb string, rows []tolerance.Tolerance) {
		for _, row := range rows {
			t.line(0, "%-8s %s: %s", verb, row.Case, row.Mismatch)
		}
	}
	for _, row := range change.Retired {
		t.line(0, "retired  %s: %s (%s)", row.Case, row.Mismatch, row.Why)
	}
	list("supplied", change.Supplied)
	if len(change.Carried) > 0 {
		t.line(0, "carried  tolerances: %d", len(change.Carried))
	}
	list("drafted", change.Drafted)
	list("extended", change.Extended)
	list("pruned", change.Pruned)
	switch {
	case len(change.Drafted) > 0:
		t.line(0, "Write a reason for each draft in %s, or remove it; no run accepts a blank one.", file)
	case t.Len() == 0:
		t.line(0, "No tolerance to change in %s.", file)
	}
	_, err := io.WriteString(w, t.String())
	return err
}
