package sourcewatch

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// Status is what became of a watched source.
type Status string

const (
	// Unchanged means the pinned hash, with every anchor.
	Unchanged Status = "unchanged"
	// Changed means another hash, with every anchor.
	Changed Status = "changed"
	// AnchorLost means that the file, moved or not, lacks an anchor.
	AnchorLost Status = "anchor-lost"
	// Moved means that the path is gone and another file holds the content,
	// changed or not, with every anchor.
	Moved Status = "moved"
	// Deleted means that the path is gone and no file is like it.
	Deleted Status = "deleted"
)

// An Observation is one watched source at one revision.
type Observation struct {
	Path    string  `json:"path"`
	Status  Status  `json:"status"`
	MovedTo string  `json:"movedTo,omitempty"`
	Pinned  string  `json:"pinned"`
	SHA256  string  `json:"sha256,omitempty"` // empty for a deleted file
	Anchors []Match `json:"anchors"`
	// Mechanical is set by [Compare] if all that changed is a bundler's doing:
	// the hashed name of this file, or those in its imports and their order.
	Mechanical bool `json:"mechanical,omitempty"`
	// EditedImports is set instead if the anchors' code uses a chunk that is not
	// watched itself and holds other code now. Diff then covers those chunks too.
	EditedImports []string `json:"editedImports,omitempty"`
	// Diff is a unified diff for reading, not for applying: it also shows each
	// anchor's surroundings, and lines that hold an anchor end in [AnchorMark].
	Diff string `json:"diff,omitempty"`
}

// A Match is where an anchor was found.
type Match struct {
	Anchor
	Lines []int `json:"lines"`
	// FoundIn names other files that hold a lost anchor.
	FoundIn []string `json:"foundIn,omitempty"`
}

func (m Match) lost() bool { return len(m.Lines) == 0 }

// CurrentPath returns where the file is at the observed revision.
func (o Observation) CurrentPath() string { return cmp.Or(o.MovedTo, o.Path) }

// Lost reports whether an anchor is gone, so that a new hash cannot mend the
// watch.
func (o Observation) Lost() bool { return o.Status == AnchorLost || o.Status == Deleted }

// Warnings names the anchors that match in several places, and so would
// outlive the loss of the one that was meant.
func (o Observation) Warnings() []string {
	var warnings []string
	for _, m := range o.Anchors {
		if len(m.Lines) > 1 {
			warnings = append(warnings, fmt.Sprintf("%s: anchor %q matches in %d places (lines %s); choose a longer text",
				o.CurrentPath(), m.Text, len(m.Lines), firstFew(m.Lines)))
		}
	}
	return warnings
}

// String describes the observation in one line.
func (o Observation) String() string {
	if advice := o.Advice(); advice != "" {
		return o.Summary() + "; " + advice
	}
	return o.Summary()
}

// Advice says what to do about a source that is lost, and is empty for any other.
func (o Observation) Advice() string {
	if !o.Lost() {
		return ""
	}
	return "check the code that relies on it, then `ocsnap watch remove` it and watch its new place"
}

// Summary is String without the advice.
func (o Observation) Summary() string {
	switch {
	case o.Mechanical && o.Status == Moved:
		return fmt.Sprintf("%s: renamed to %s by the bundler, with the same code", o.Path, o.MovedTo)
	case o.Mechanical:
		return o.Path + ": the chunks that it imports have new names"
	case len(o.EditedImports) > 0:
		return fmt.Sprintf("%s: its own code is the same, but it relies on %s, which changed", o.Path, strings.Join(o.EditedImports, " and "))
	}
	switch o.Status {
	case Changed:
		// Two hashes that start alike are one hash typed over; show them whole.
		digits := 12
		if strings.HasPrefix(o.Pinned, o.SHA256[:min(digits, len(o.SHA256))]) {
			digits = 80
		}
		return fmt.Sprintf("%s: changed: pinned as %.*s, but upstream's file is %.*s", o.Path, digits, o.Pinned, digits, o.SHA256)
	case Moved:
		if o.SHA256 == o.Pinned {
			return fmt.Sprintf("%s: moved to %s, with the same content", o.Path, o.MovedTo)
		}
		return fmt.Sprintf("%s: moved to %s, and changed", o.Path, o.MovedTo)
	case AnchorLost:
		if o.MovedTo != "" {
			return fmt.Sprintf("%s: moved to %s, anchor lost: %s", o.Path, o.MovedTo, o.lostAnchors())
		}
		return fmt.Sprintf("%s: anchor lost: %s", o.Path, o.lostAnchors())
	case Deleted:
		return fmt.Sprintf("%s: deleted, and with it the anchor %s", o.Path, o.lostAnchors())
	}
	return o.Path + ": " + string(o.Status)
}

func (o Observation) lostAnchors() string {
	var lost []string
	for _, m := range o.Anchors {
		switch {
		case len(m.FoundIn) > 0:
			lost = append(lost, fmt.Sprintf("%q (now in %s)", m.Text, strings.Join(m.FoundIn, ", ")))
		case m.lost():
			lost = append(lost, strconv.Quote(m.Text))
		}
	}
	return strings.Join(lost, ", ")
}

func firstFew(lines []int) string {
	const shown = 6
	var words []string
	for _, line := range lines[:min(len(lines), shown)] {
		words = append(words, strconv.Itoa(line))
	}
	if len(lines) > shown {
		words = append(words, "…")
	}
	return strings.Join(words, ", ")
}
