package report

import (
	"encoding/json"
	"io"

	"github.com/ocsnap/ocsnap/internal/client"
	"github.com/ocsnap/ocsnap/internal/client/scenario"
	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/gate"
	"github.com/ocsnap/ocsnap/internal/project/checks"
	"github.com/ocsnap/ocsnap/internal/project/curation"
	"github.com/ocsnap/ocsnap/internal/project/snapshot"
	"github.com/ocsnap/ocsnap/internal/project/watchlist"
	"github.com/ocsnap/ocsnap/internal/sandbox/doctor"
	"github.com/ocsnap/ocsnap/receipt"
)

// A Report is a result, ready to be written in any format.
type Report struct {
	// Verbose unfolds text, and Colour paints it.
	Verbose, Colour bool
	// Dir is the project's folder, and Root the one from which CI tools name files.
	Dir, Root string

	outline
	room     int // for markdown, if less than a step summary's
	json     func(io.Writer) error
	problems []problem
	tests    []junitCase
}

// Result is whatever a command can show. Each type is also its JSON.
type Result interface {
	*runfile.Run | gate.Result | checks.Verdict | gate.Proposal | gate.Review | snapshot.Change | *receipt.Receipt | doctor.Report |
		*curation.Report | curation.Edited | curation.PinReport | curation.Repinning | *curation.Refresh |
		*client.Result | *scenario.Score | ClientMatrix | watchlist.Report | watchlist.Removal | watchlist.Listing | *watchlist.List | WatchesAdded |
		Selection | Diff | Rules | Matrix | Unions | Events | Duplicates | PatchList | PatchChange | Tolerances | ToleranceChange | Cases | Bisection | Exploration | Cache | Exported | Edits
}

// Of returns the report of a result.
func Of[T Result](result T) Report {
	r := Report{json: JSON(result)}
	switch v := any(result).(type) {
	case *runfile.Run:
		p := newProof(v.Gate, v)
		r.outline, r.problems, r.tests = p.outline(), p.problems(), p.tests()
	case gate.Result:
		p := newProof(&v.Verdict, v.Run)
		r.outline, r.problems, r.tests = gateOutline(v, p), p.problems(), p.tests()
	case *client.Result:
		r.outline, r.tests = clientOutline(v), clientTests(v)
	case *scenario.Score:
		r.outline, r.tests = scoreOutline(v), scoreTests(v)
	case checks.Verdict:
		r.outline = verdictOutline(v)
	case gate.Proposal:
		r.outline, r.room = proposalOutline(v), pullRequestLimit
	case gate.Review:
		r.outline, r.room = reviewOutline(v), pullRequestLimit
	case Diff:
		r.outline, r.problems, r.tests = v.outline(), v.problems(), v.tests()
	case snapshot.Change:
		r.outline = changeOutline(v)
	case *receipt.Receipt:
		r.Body = parts{receiptItem(snapshot.Label(v), v, true)}
	case doctor.Report:
		r.Body, r.Verbose = parts{doctorFacts(v)}, true
	case *curation.Report:
		r.outline = inventoryOutline(v)
	case curation.Edited:
		r.Body = parts{lines(v.Done...), when(len(v.Done) == 0, sayf("nothing to change"))}
	case curation.PinReport:
		r.outline = pinsOutline(v)
	case curation.Repinning:
		r.outline = repinOutline(v)
	case *curation.Refresh:
		r.Body = refreshParts(v)
	case watchlist.Report:
		r.outline, r.Verbose = watchOutline(v), true
	case watchlist.Removal:
		r.Body = removalParts(v)
	case watchlist.Listing:
		r.Body = parts{lines(v.Files...)}
	case *watchlist.List:
		r.outline = watchListOutline(v)
	case interface{ outline() outline }:
		r.outline = v.outline()
	}
	return r
}

// JSON writes the result itself.
func (r Report) JSON(w io.Writer) error { return r.json(w) }

// JSON returns a writer of a value, laid out as all of ocsnap's JSON is.
func JSON[T any](v T) func(io.Writer) error {
	return func(w io.Writer) error {
		enc := json.NewEncoder(w)
		enc.SetEscapeHTML(false)
		enc.SetIndent("", "  ")
		return enc.Encode(v)
	}
}
