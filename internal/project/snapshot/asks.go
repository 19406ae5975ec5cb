package snapshot

import (
	"context"
	"fmt"
	"slices"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/changes"
	"github.com/ocsnap/ocsnap/internal/project"
	"github.com/ocsnap/ocsnap/internal/project/curation"
	"github.com/ocsnap/ocsnap/internal/project/watchlist"
	"github.com/ocsnap/ocsnap/sourcewatch"
)

// Concerns returns the operations of a document that the conformance cases
// matching some patterns are about, or none if that is not known of all.
type Concerns func(doc *contract.Document, cases []string) (operations []string)

// An Unasked is an item that a review lists, and that needs no acknowledgement.
type Unasked struct {
	Item
	Why Exemption `json:"why"`
}

// An Exemption says why an item is not asked about.
type Exemption string

const (
	// OnlyDeclined is for what reaches only operations that the project declined.
	OnlyDeclined Exemption = "declined"
	// Mechanical is for a watched file in which only the names of chunks changed.
	Mechanical Exemption = "mechanical"
)

// ask requires an acknowledgement of an item, unless it is out of scope.
func (r *refresh) ask(item Item, inScope bool) {
	if inScope {
		r.dossier.Acknowledge = append(r.dossier.Acknowledge, item)
	} else {
		r.dossier.Unasked = append(r.dossier.Unasked, Unasked{item, OnlyDeclined})
	}
}

func (r *refresh) askAboutDocument(context.Context) error {
	for _, f := range r.dossier.Changes.Failing(changes.LevelBreaking) {
		unplaced := slices.ContainsFunc(f.Places, func(p changes.Place) bool { return len(p.Operations) == 0 })
		r.ask(Item{ID: "breaking:" + f.ID, Kind: BreakingChange, Summary: f.Message},
			unplaced || !r.scope.Excludes(slices.Concat(f.Operations, f.AlsoIn)))
	}
	for _, pin := range r.dossier.Curation.Pins {
		r.ask(Item{ID: pin.Item, Kind: MovedPin, Summary: pinSummary(pin)}, !r.scope.Excludes(r.scope.Reach(pin.Subject)))
	}
	for _, row := range r.dossier.Curation.Stale {
		r.ask(Item{ID: row.Item, Kind: StaleRow, Summary: row.Message}, !r.scope.Excludes(r.scope.ReachOfRow(row)))
	}
	return nil
}

func pinSummary(pin curation.MovedPin) string {
	summary := "the fingerprint of " + pin.Subject + " moved"
	if len(pin.Changes) > 0 {
		summary += ": " + pin.Changes[0]
	}
	if more := len(pin.Changes) - 1; more > 0 {
		summary += fmt.Sprintf(" (and %d more)", more)
	}
	return summary
}

func (r *refresh) carryWatches(ctx context.Context) (err error) {
	list, err := r.accepted.Watches()
	if err != nil {
		return err
	}
	for _, recorded := range r.accepted.Receipt.WatchedSources {
		if !slices.ContainsFunc(list.Sources, func(s sourcewatch.Source) bool { return s.Path == recorded.Path }) {
			r.dossier.Notes = append(r.dossier.Notes, recorded.Path+" is no longer watched")
		}
	}
	if r.dossier.Watches, err = r.compareWatches(ctx, list); err != nil {
		return err
	}
	if dropped, err := r.dropLostAnchors(list); err != nil {
		return err
	} else if dropped {
		if r.dossier.Watches, err = r.compareWatches(ctx, list); err != nil {
			return err
		}
	}
	r.draft.recordWatches(r.dossier.Watches)
	r.askAboutWatches()
	r.draft.files[project.Watches], err = list.Repin(r.dossier.Watches)
	return err
}

func (r *refresh) compareWatches(ctx context.Context, list *watchlist.List) ([]sourcewatch.Observation, error) {
	// The receipt says what was reviewed, so typing a new hash skips nothing.
	sources := slices.Clone(list.Sources)
	for i, source := range sources {
		if recorded, ok := recordedWatch(r.accepted.Receipt, source.Path); ok {
			sources[i].SHA256 = recorded.SHA256
		}
	}
	return sourcewatch.Compare(ctx, r.current, r.next, sources)
}

// dropLostAnchors takes the lost anchors that are out of scope off the list,
// where they would refuse the candidate.
func (r *refresh) dropLostAnchors(list *watchlist.List) (dropped bool, err error) {
	for _, o := range r.dossier.Watches {
		for _, m := range o.Anchors {
			if len(m.Lines) > 0 || r.reliesOn(m) {
				continue
			}
			if _, err := list.Remove(o.Path, m.Text, nil); err != nil {
				return false, err
			}
			dropped = true
			r.ask(Item{
				ID: "anchor:" + o.Path, Kind: ChangedWatch,
				Summary: fmt.Sprintf("%s: the anchor %q is lost, and is no longer watched. It stood for: %s", o.Path, m.Text, m.Behavior),
			}, false)
		}
	}
	return dropped, nil
}

func (r *refresh) askAboutWatches() {
	for _, o := range r.dossier.Watches {
		item := Item{ID: "watch:" + o.Path, Kind: ChangedWatch, Summary: o.String()}
		switch {
		case o.Lost():
			r.dossier.Refusals = append(r.dossier.Refusals, watchFinding(o))
		case o.Mechanical:
			r.dossier.Unasked = append(r.dossier.Unasked, Unasked{item, Mechanical})
		case o.Status != sourcewatch.Unchanged:
			r.ask(item, slices.ContainsFunc(o.Anchors, r.reliesOn))
		}
	}
}

// reliesOn is false only for an anchor whose cases are known to be about
// declined operations alone.
func (r *refresh) reliesOn(anchor sourcewatch.Match) bool {
	if r.concerns == nil || len(anchor.Cases) == 0 {
		return true
	}
	before := r.concerns(r.old, anchor.Cases)
	return len(before) == 0 || !r.scope.Excludes(slices.Concat(before, r.concerns(r.draft.document, anchor.Cases)))
}
