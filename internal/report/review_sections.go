package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/changes"
	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/gate"
	"github.com/ocsnap/ocsnap/internal/project/checks"
	"github.com/ocsnap/ocsnap/internal/project/curation"
	"github.com/ocsnap/ocsnap/internal/project/snapshot"
	"github.com/ocsnap/ocsnap/sourcewatch"
)

var itemNouns = map[snapshot.ItemKind]string{
	snapshot.BreakingChange: "breaking change", snapshot.MovedPin: "moved pin", snapshot.StaleRow: "stale row",
	snapshot.ChangedWatch: "watched source", snapshot.MovedPreimage: "patched file", snapshot.DamagedBase: "damaged snapshot",
}

func itemCounts(items []snapshot.Item) string {
	var parts []string
	for _, g := range groupBy(items, func(item snapshot.Item) string { return cmp.Or(itemNouns[item.Kind], "item") }) {
		parts = append(parts, counted(len(g.Items), g.Name))
	}
	return strings.Join(parts, ", ")
}

func refusalSection(refusals []checks.Finding) section {
	s := section{ID: "refusals", Title: "Why it is refused"}
	for _, f := range refusals {
		s.Entries = append(s.Entries, entry{state: state{"refused", "fail"}, Subject: f.Subject, Title: f.Message})
	}
	return s
}

func acknowledgeSection(r gate.Review) section {
	s := section{ID: "acknowledge", Title: "To acknowledge"}
	for _, item := range r.Acknowledge {
		e := entry{state: state{string(item.Kind), "tolerated"}, Title: item.Summary}
		switch item.Kind {
		case snapshot.BreakingChange:
			e.Link, e.Tone = item.ID, "fail"
		case snapshot.MovedPin, snapshot.ChangedWatch:
			e.Link = item.ID
		default:
			e.Subject = item.ID // it has no entry of its own to give its id
		}
		s.Entries = append(s.Entries, e)
	}
	return s
}

func provenanceSection(r gate.Review) section {
	rc, tools := r.Receipt, r.Receipt.Toolchain
	s := section{ID: "provenance", Title: "Provenance", Nav: "Provenance", Facts: withValue(
		fact{"Candidate", r.Candidate, true},
		fact{"Source", snapshot.Label(rc), false},
		fact{"Commit", rc.UpstreamCommit, true},
		fact{"Lockfile", tools.LockfileSHA256, true},
		fact{"Driver", tools.DriverSHA256, true},
		fact{"Bun", tools.BunVersion, false},
		fact{"Upstream asks for", tools.BunWanted, false},
		fact{"Server", tools.ServerSHA256, true},
		fact{"Steps", strings.Join(tools.Steps, ", "), false},
		fact{"Committed document", rc.RawDocumentSHA256, true},
		fact{"Baseline", rc.GeneratedBaselineSHA256, true},
		fact{"Document", rc.NormalizedDocumentSHA256, true},
		fact{"Size", counted(rc.OperationCount, "operation") + ", " + counted(rc.ComponentCount, "component"), false},
	)}
	if rc.Previous != nil {
		s.Facts = append(s.Facts, fact{"Follows receipt", rc.Previous.ReceiptSHA256, true})
	}
	return s
}

func breakingSection(r gate.Review) section {
	s := section{ID: "breaking", Title: "Breaking changes", Nav: "Breaking", Lead: "None."}
	for _, f := range r.Changes.At(changes.LevelBreaking) {
		e := findingEntry(f, state{"breaking", "fail"})
		e.ID = "breaking:" + f.ID
		e.Facts = append(e.Facts, fact{"Item", e.ID, true})
		s.Entries, s.Lead = append(s.Entries, e), "A witness is a value that one document allows and the other refuses."
	}
	return s
}

func findingEntry(f changes.Finding, s state) entry {
	if f.Undecided {
		s.Label = "undecided"
	}
	var places []string
	for _, p := range f.Places {
		places = append(places, p.Message)
	}
	witness := fact{"No witness", f.NoWitness, false}
	if f.AllowedBy != "" {
		witness = fact{fmt.Sprintf("Only %s allows", f.AllowedBy), string(f.Witness), true}
	}
	return entry{
		ID: f.ID, state: s, Title: f.Message,
		Facts: withValue(witness, fact{"Hint", f.Hint, false}, fact{"At", f.Pointer, true}),
		Lists: withNames(list{"Operations", f.Operations, false}, list{"Places", places, true}, list{"Components", f.Components, false}),
	}
}

func operationSection(r gate.Review) section {
	s := section{ID: "operations", Title: "Operations added and removed", Nav: "Operations"}
	added, removed := slices.Clone(r.Receipt.AddedOperations), slices.Clone(r.Receipt.RemovedOperations)
	var renames []string
	for _, rename := range curationOf(r).Renamed {
		if slices.Contains(removed, rename.Old) && slices.Contains(added, rename.New) {
			renames = append(renames, rename.Old+" → "+rename.New)
			removed = slices.DeleteFunc(removed, func(id string) bool { return id == rename.Old })
			added = slices.DeleteFunc(added, func(id string) bool { return id == rename.New })
		}
	}
	add := func(st state, title string, ids []string) {
		if len(ids) > 0 {
			s.Entries = append(s.Entries, entry{state: st, Title: counted(len(ids), "operation") + title, Lists: []list{{"Ids", ids, false}}})
		}
	}
	add(state{"removed", "fail"}, "", removed)
	add(state{"renamed", "tolerated"}, " with a new id on the same route", renames)
	add(state{"added", "pass"}, "", added)
	add(state{"pending", "neutral"}, " that will need an admission state", curationOf(r).Pending)
	if len(s.Entries) == 0 {
		s.Lead = "None."
	}
	return s
}

func curationOf(r gate.Review) *curation.Refresh {
	return cmp.Or(r.Curation, new(curation.Refresh))
}

func patchSection(r gate.Review) section {
	s := section{ID: "patches", Title: "Restore patches", Nav: "Patches"}
	for _, p := range r.Patches {
		e := entry{ID: "patch:" + p.Manifest, state: state{p.Change, "tolerated"}, Subject: p.Patch.Patch, Facts: withValue(
			fact{"Upstream report", p.UpstreamReport, false}, fact{"Retires", p.Retirement, false}, fact{"Hash", p.PatchSHA256, true},
		)}
		if p.Change == "kept" {
			e.Tone = "neutral"
		}
		if p.Change == "retired" {
			e.Title = "is no longer applied"
		} else if effect := p.Effect; effect != nil {
			e.Title = fmt.Sprintf("adds %d, removes %d and changes %d places in the document", len(effect.Added), len(effect.Removed), len(effect.Changed))
			e.Lists = withNames(list{"Changed upstream", p.MovedPreimages, false},
				list{"Changes", effect.Changed, false}, list{"Removes", effect.Removed, false}, list{"Adds", effect.Added, false})
		}
		s.Entries = append(s.Entries, e)
	}
	return s
}

func pinSection(r gate.Review) section {
	s := section{ID: "pins", Title: "Fingerprint pins", Nav: "Pins"}
	for _, pin := range curationOf(r).Pins {
		s.Entries = append(s.Entries, entry{
			ID: pin.Item, state: state{"moved", "tolerated"}, Subject: pin.Subject,
			Facts: withValue(fact{"Was named", pin.Was, true}, fact{"Pinned because", pin.Reason, false}, fact{"Item", pin.Item, true}),
			Lists: withNames(list{"What moved", pin.Changes, true}),
		})
	}
	for _, id := range curationOf(r).NewPins {
		s.Entries = append(s.Entries, entry{state: state{"new", "pass"}, Subject: id, Title: "is a new WebSocket operation, and is pinned"})
	}
	if len(s.Entries) == 0 {
		s.Lead = "None moved."
	}
	return s
}

func watchSection(r gate.Review) section {
	s := section{ID: "watches", Title: "Watched sources", Nav: "Watches"}
	for _, o := range r.Watches {
		if o.Status != sourcewatch.Unchanged {
			s.Entries = append(s.Entries, watchEntry(o))
		}
	}
	if len(r.Watches) > 0 {
		s.Lead = fmt.Sprintf("%d of %d changed.", len(s.Entries), len(r.Watches))
	}
	return s
}

func watchEntry(o sourcewatch.Observation) entry {
	e := entry{ID: "watch:" + o.Path, state: state{string(o.Status), "tolerated"}, Subject: o.Path}
	if o.Lost() {
		e.Tone = "fail"
	}
	var anchors []string
	for _, a := range o.Anchors {
		where := "kept"
		if len(a.Lines) == 0 {
			where = "LOST"
		}
		anchors = append(anchors, fmt.Sprintf("%s (anchor %q, %s)", a.Behavior, a.Text, where))
	}
	e.Facts = withValue(fact{"Moved to", o.MovedTo, true}, fact{"Item", e.ID, true})
	e.Lists = withNames(list{"Relied on for", anchors, true}, list{"Beware", o.Warnings(), true})
	if o.Diff != "" {
		e.Blocks = []block{{"Diff with anchors marked, " + counted(strings.Count(o.Diff, "\n"), "line"), "diff", o.Diff}}
	}
	return e
}

func conformanceSection(r gate.Review) section {
	s := section{ID: "conformance", Title: "Conformance", Nav: "Conformance"}
	describe := func(label string, run *runfile.Run) fact {
		if run == nil {
			return fact{label, "not run", false}
		}
		v := newRunView(run)
		return fact{label, fmt.Sprintf("opencode %s. %s Cases: %s. Operations: %s.", run.Server.Version, v.Headline(), v.CaseCounts(), v.OperationTally), false}
	}
	if r.CandidateRun == nil {
		s.Lead = fmt.Sprintf("Unchecked: no server has run against this candidate. \"ocsnap gate --candidate %s\" runs one.", r.Candidate)
		return s
	}
	s.Facts = []fact{describe("Accepted", r.AcceptedRun), describe("Candidate", r.CandidateRun)}
	for _, d := range differences(r.CandidateRun) {
		if d.Fails() {
			e := entry{ID: d.ID, state: state{d.Kind.String(), "fail"}, Title: d.Title, Lists: []list{{"Cases", d.Cases, false}}}
			if d.Exchange != nil {
				e.Blocks = []block{{"Reproduce it", "sh", d.Exchange.Curl}}
			}
			s.Entries = append(s.Entries, e)
		}
	}
	if r.AcceptedRun != nil {
		s.Entries = append(s.Entries, outcomeShifts(r.AcceptedRun, r.CandidateRun)...)
	}
	return s
}

// outcomeShifts groups the cases that ended differently by how they did.
func outcomeShifts(accepted, candidate *runfile.Run) []entry {
	rows := NewMatrix([]*runfile.Run{accepted, candidate}, []string{"accepted", "candidate"}).Cases
	rows = slices.DeleteFunc(rows, func(row MatrixRow) bool { return row.Change == NothingDiffers })
	var entries []entry
	for _, g := range groupBy(rows, func(row MatrixRow) string { return row.Cells[0].Label + " → " + row.Cells[1].Label }) {
		var ids []string
		for _, row := range g.Items {
			ids = append(ids, row.Name)
		}
		entries = append(entries, entry{state: state{g.Name, "neutral"}, Title: counted(len(ids), "case"), Lists: []list{{"Cases", ids, false}}})
	}
	return entries
}

func foldedSections(r gate.Review) []section {
	findings := func(id, title string, level changes.Level, st state) section {
		s := section{ID: id, Title: title, Folded: true}
		for _, f := range r.Changes.At(level) {
			s.Entries = append(s.Entries, findingEntry(f, st))
		}
		return s
	}
	open := section{ID: "open", Title: "Rows that curation.json will need", Folded: true}
	for _, f := range curationOf(r).Open {
		open.Entries = append(open.Entries, entry{state: state{f.Check, "neutral"}, Title: f.Message})
	}
	packages := section{ID: "packages", Title: "Packages that the generator ran with", Folded: true}
	for _, p := range r.Receipt.Toolchain.Packages {
		packages.Entries = append(packages.Entries, entry{state: state{p.Version, "neutral"}, Subject: p.Name, Title: p.Integrity})
	}
	return []section{
		findings("strict", "Additions that break only clients that refuse the unknown", changes.LevelStrict, state{"strict", "tolerated"}),
		findings("source", "Changes to the names in a generated SDK", changes.LevelSource, state{"source", "partial"}),
		findings("safe", "Harmless changes", changes.LevelNone, state{"safe", "pass"}),
		open, packages,
	}
}
