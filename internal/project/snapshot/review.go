package snapshot

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/changes"
	"github.com/ocsnap/ocsnap/internal/project/checks"
	"github.com/ocsnap/ocsnap/internal/project/curation"
	"github.com/ocsnap/ocsnap/receipt"
	"github.com/ocsnap/ocsnap/sourcewatch"
)

// A Review is what a person needs to decide on a candidate, but for its conformance.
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
}

// An ItemKind says why an item needs acknowledging.
type ItemKind string

// The kinds of item.
const (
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
	r := c.Receipt
	review := Review{
		Status: Accepted, Candidate: c.ID, Receipt: r, Dossier: c.record.Dossier,
		To: revisionName(r.ReleaseTag, r.UpstreamCommit),
	}
	if r.Previous != nil {
		review.From = revisionName(r.Previous.ReleaseTag, r.Previous.UpstreamCommit)
	}
	if !c.isAccepted(accepted) {
		stale := c.staleness(accepted)
		review.Status, review.Refusals = c.status(stale), slices.Concat(stale, review.Refusals)
		if review.Status != Refused {
			review.Apply = ApplyLine(c.ID, review.Acknowledge)
		}
	}
	return review, nil
}

var needsNoQuotes = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// ApplyLine returns the command that accepts a candidate. Since a candidate
// never changes, --ack-all is as exact as the list that would be too long.
func ApplyLine(candidate string, items []Item) string {
	const longestList = 5
	line := "ocsnap apply " + candidate
	if len(items) > longestList || slices.ContainsFunc(items, func(item Item) bool { return !needsNoQuotes.MatchString(item.ID) }) {
		return line + " --ack-all"
	}
	words := []string{line}
	for _, item := range items {
		words = append(words, "--ack", item.ID)
	}
	return strings.Join(words, " ")
}
