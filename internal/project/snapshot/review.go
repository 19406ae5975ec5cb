package snapshot

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/changes"
	"github.com/ocsnap/ocsnap/internal/project/checks"
	"github.com/ocsnap/ocsnap/internal/project/curation"
	"github.com/ocsnap/ocsnap/internal/project/tolerance"
	"github.com/ocsnap/ocsnap/receipt"
	"github.com/ocsnap/ocsnap/sourcewatch"
)

// A Review is what a person needs to decide on a candidate, but for its runs.
type Review struct {
	Status    Status `json:"status"`
	Candidate string `json:"candidate"`
	// From and To name the accepted snapshot's release and the candidate's.
	From string `json:"from"`
	To   string `json:"to"`
	// Apply is the command that accepts the candidate. It is empty for one
	// that is refused or accepted.
	Apply string `json:"apply,omitempty"`
	// Receipt has the provenance, and the operations added and removed.
	Receipt *receipt.Receipt `json:"receipt"`
	// Conformance is what apply would record.
	Conformance receipt.Conformance `json:"conformance"`
	// Fixed holds the tolerances that apply would retire for the candidate's server.
	Fixed []tolerance.Key `json:"fixed,omitempty"`
	// Stages holds those of the gate that did not pass.
	Stages []StageOutcome `json:"stages,omitempty"`
	// The dossier's items and refusals have the gate's among them.
	Dossier
}

// A Dossier is the part of a review that prepare works out.
type Dossier struct {
	Refusals    []checks.Finding `json:"refusals,omitempty"`
	Acknowledge []Item           `json:"acknowledge"`
	Unasked     []Unasked        `json:"unasked,omitempty"`
	// Notes need no answer, such as that upstream's committed document is stale.
	Notes    []string          `json:"notes,omitempty"`
	Changes  changes.Report    `json:"changes"`
	Patches  []PatchReview     `json:"patches"`
	Curation *curation.Refresh `json:"curation"`
	// Watches holds every watched source, changed or not.
	Watches []sourcewatch.Observation `json:"watches"`
}

// An Item is one thing that the reviewer must acknowledge.
type Item struct {
	// ID is what --ack takes.
	ID      string   `json:"item"`
	Kind    ItemKind `json:"kind"`
	Summary string   `json:"summary"`
	// Cases are those that met a new behaviour.
	Cases []string `json:"cases,omitempty"`
}

// An ItemKind says why an item needs acknowledging.
type ItemKind string

// The kinds of item.
const (
	NewBehaviour   ItemKind = "behaviour"
	FailedGate     ItemKind = "gate"
	BreakingChange ItemKind = "breaking"
	MovedPin       ItemKind = "pin"
	StaleRow       ItemKind = "row"
	ChangedWatch   ItemKind = "watch"
	MovedPreimage  ItemKind = "preimage"
	DamagedBase    ItemKind = "base"
)

// Review describes a candidate that was not edited.
func (p Project) Review(ctx context.Context, c *Candidate) (Review, error) {
	accepted, err := p.Accepted(ctx)
	if err != nil {
		return Review{}, err
	}
	s, err := p.standing(c, accepted)
	if err != nil {
		return Review{}, err
	}
	r := c.Receipt
	review := Review{Status: Accepted, Candidate: c.ID, Receipt: r, Conformance: s.conformance, Dossier: c.record.Dossier, To: c.Revision()}
	if review.Acknowledge = s.items; s.verdict != nil {
		review.Fixed, review.Stages = s.verdict.Fixed, s.verdict.Stages
	}
	if r.Previous != nil {
		review.From = revisionName(r.Previous.ReleaseTag, r.Previous.UpstreamCommit)
	}
	if c.isAccepted(accepted) {
		review.Conformance = *cmp.Or(accepted.Receipt.Conformance, notRun())
		return review, nil
	}
	s.refusals = slices.Concat(c.staleness(accepted), s.refusals)
	if review.Status, review.Refusals = s.status(c), s.refusals; review.Status != Refused {
		review.Apply = ApplyLine(c.ID, review.Acknowledge)
	}
	return review, nil
}

var needsNoQuotes = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// ApplyLine returns the command that accepts a candidate. Since a candidate
// never changes, --ack-all is as exact as the list that would be too long. The
// reason for a new behaviour is left to a variable, since none may be made up.
func ApplyLine(candidate string, items []Item) string {
	const longestList = 5
	words := []string{"ocsnap apply " + candidate}
	for _, item := range items {
		words = append(words, "--ack "+item.ID)
	}
	if len(items) > longestList || slices.ContainsFunc(items, func(item Item) bool { return !needsNoQuotes.MatchString(item.ID) }) {
		words = append(words[:1], "--ack-all")
	}
	if slices.ContainsFunc(items, Item.NeedsReason) {
		words = append(words, `--reason "$REASON"`)
	}
	return strings.Join(words, " ")
}

// NeedsReason reports whether acknowledging the item writes a tolerance.
func (item Item) NeedsReason() bool { return item.Kind == NewBehaviour }
