package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/changes"
	"github.com/ocsnap/ocsnap/internal/gate"
	"github.com/ocsnap/ocsnap/internal/project/checks"
	"github.com/ocsnap/ocsnap/internal/project/curation"
	"github.com/ocsnap/ocsnap/internal/project/snapshot"
)

func reviewOutline(r gate.Review) outline {
	title := fmt.Sprintf("opencode %s to %s", r.From, r.To)
	if r.From == r.To || r.From == "" {
		title = "opencode " + r.To
	}
	r.Curation = cmp.Or(r.Curation, new(curation.Refresh))
	r.Notes = append(gateNotes(r), r.Notes...)
	said := reviewVerdict(r)
	said.Label += " Conformance: " + conformanceWords(&r.Conformance) + "."
	accepts, news := lead("When you have read it, this accepts it:"), slices.ContainsFunc(r.Acknowledge, snapshot.Item.NeedsReason)
	if news {
		accepts = "When you have read it, set `REASON` to why the new behaviour is tolerable; then this accepts it:"
	}
	head := parts{
		said,
		when(r.Apply != "", accepts, code{"sh", r.Apply}),
		labelled(state{"note", "tolerated"}, lines(r.Notes...)),
	}
	// A review is read from the top, on a terminal too.
	return outline{title, parts{in(^text, head)}, parts{
		in(text, prose{title, "bold"}, head),
		refusals(r.Refusals), acknowledgeSection(r), impactSection(r.Client), when(news, conformanceSection(r)), provenanceSection(r), breakingSection(r), operationSection(r),
		patchSection(r), pinSection(r), watchSection(r), when(!news, conformanceSection(r)), restSection(r),
	}}
}

var itemNouns = map[snapshot.ItemKind]string{
	snapshot.NewBehaviour: "behaviour change", snapshot.FailedGate: "gate stage",
	snapshot.BreakingChange: "breaking change", snapshot.MovedPin: "moved pin", snapshot.StaleRow: "stale row",
	snapshot.ChangedWatch: "watched source", snapshot.MovedPreimage: "patched file", snapshot.DamagedBase: "damaged snapshot",
}

func reviewVerdict(r gate.Review) verdict {
	switch r.Status {
	case snapshot.Refused:
		return verdict{fmt.Sprintf("Refused: apply will not accept candidate %s.", r.Candidate), "fail"}
	case snapshot.NeedsAcknowledgement:
		kinds := groupBy(r.Acknowledge, func(it snapshot.Item) string { return cmp.Or(itemNouns[it.Kind], "item") })
		counts := each(kinds, func(g group[snapshot.Item]) string { return counted(len(g.Items), g.Name) })
		return verdict{fmt.Sprintf("Needs your acknowledgement: %s.", strings.Join(counts, ", ")), "tolerated"}
	case snapshot.Unchanged:
		return verdict{"Unchanged: the accepted snapshot is up to date.", "pass"}
	case snapshot.Accepted:
		return verdict{fmt.Sprintf("Accepted: candidate %s is the snapshot in spec.", r.Candidate), "pass"}
	case snapshot.Ready:
		return verdict{"Ready: nothing needs acknowledging.", "pass"}
	default:
		return verdict{"Unproved: nothing needs acknowledging so far.", "partial"}
	}
}

// reviewed is a section of a review. Its items start open, and none says that it has none.
func reviewed(nav, title string, none lead, list items, first ...part) parts {
	for i := range list {
		list[i].Open = true
	}
	return when(none != "" || len(list)+len(first) > 0, section{ID: strings.ToLower(nav), Nav: nav, Title: title, Body: parts{
		parts(first), when(len(list) == 0 && none != "", none), list,
	}})
}

func refusals(findings []checks.Finding) parts {
	return reviewed("Refusals", "Why it is refused", "", labelled(state{"refused", "fail"}, findingItems(findings)))
}

func acknowledgeSection(r gate.Review) parts {
	return reviewed("Acknowledge", "To acknowledge", "", each(r.Acknowledge, func(ack snapshot.Item) item {
		it := item{state: state{string(ack.Kind), "tolerated"}, Title: ack.Summary}
		switch ack.Kind {
		case snapshot.NewBehaviour:
			return behaviourItem(ack)
		case snapshot.BreakingChange:
			it.Link, it.Tone = anchor("item", ack.ID), "fail"
		case snapshot.MovedPin, snapshot.ChangedWatch:
			it.Link = anchor("item", ack.ID)
		default:
			it.Subject = ack.ID // it has no item of its own to give its id
		}
		return it
	}))
}

func provenanceSection(r gate.Review) parts {
	rc, tools := r.Receipt, r.Receipt.Toolchain
	all := facts{
		names("candidate", r.Candidate),
		words("source", snapshot.Label(rc)),
		names("commit", rc.UpstreamCommit),
		names("lockfile", tools.LockfileSHA256),
		names("driver", tools.DriverSHA256),
		words("bun", tools.BunVersion),
		words("upstream asks for", tools.BunWanted),
		names("server", tools.ServerSHA256),
		words("steps", strings.Join(tools.Steps, ", ")),
		names("committed document", rc.RawDocumentSHA256),
		names("baseline", rc.GeneratedBaselineSHA256),
		names("document", rc.NormalizedDocumentSHA256),
		words("size", counted(rc.OperationCount, "operation")+", "+counted(rc.ComponentCount, "component")),
	}
	if rc.Previous != nil {
		all = append(all, names("follows receipt", rc.Previous.ReceiptSHA256))
	}
	return reviewed("Provenance", "Provenance", "", nil, all)
}

func breakingItems(r gate.Review) items {
	return each(r.Changes.At(changes.LevelBreaking), func(f changes.Finding) item { return changeItem(f, "breaking:"+f.ID) })
}

func breakingSection(r gate.Review) parts {
	list, none := asked(r, breakingItems(r), "None.")
	return reviewed("Breaking", "Breaking changes", none, list,
		when(len(list) > 0, lead("A witness is a value that one document allows and the other refuses. Could your client send it, or cope with receiving it?")))
}

func patchSection(r gate.Review) parts {
	return reviewed("Patches", "Restore patches", "", each(r.Patches, func(p snapshot.PatchReview) item {
		it := item{ID: anchor("item", "patch:"+p.Manifest), state: state{p.Change, "tolerated"}, Subject: p.Patch.Patch}
		about := facts{words("upstream report", p.UpstreamReport), words("retires", p.Retirement), names("hash", p.PatchSHA256)}
		if p.Change == "kept" {
			it.Tone = "neutral"
		}
		if p.Change == "retired" {
			it.Title = "is no longer applied"
		} else if e := p.Effect; e != nil {
			it.Title = fmt.Sprintf("adds %d, removes %d and changes %d places in the document", len(e.Added), len(e.Removed), len(e.Changed))
			about = append(about, names("changed upstream", p.MovedPreimages...),
				names("changes", e.Changed...), names("removes", e.Removed...), names("adds", e.Added...))
		}
		it.Body = parts{about}
		return it
	}))
}

func pinItems(r gate.Review) items {
	return each(r.Curation.Pins, func(pin curation.MovedPin) item {
		return item{ID: anchor("item", pin.Item), state: state{"moved", "tolerated"}, Subject: pin.Subject, Body: parts{facts{
			names("was named", pin.Was), words("pinned because", pin.Reason), names("item", pin.Item), words("what moved", pin.Changes...),
		}}}
	})
}

func pinSection(r gate.Review) parts {
	list, none := asked(r, pinItems(r), "None moved.")
	for _, id := range r.Curation.NewPins {
		list = append(list, item{state: state{"new", "pass"}, Subject: id, Title: "is a new WebSocket operation, and is pinned"})
	}
	return reviewed("Pins", "Fingerprint pins", none, list, when(len(list) > 0, lead(
		"A pin is a stored hash of an operation or schema that hand-written code relies on. Where one moved, check that code against what moved.")))
}

func watchSection(r gate.Review) parts {
	changed := changedWatches(r.Watches)
	list, _ := asked(r, changed, "")
	tally := fmt.Sprintf("%d of %d changed.", len(changed), len(r.Watches))
	if followed := len(changed) - len(list); followed > 0 {
		tally = fmt.Sprintf("%d of %d changed, %d of them in no way that this project relies on.", len(changed), len(r.Watches), followed)
	}
	return when(len(r.Watches) > 0, reviewed("Watches", "Watched sources", "", list, sayf("%s", tally), when(len(list) > 0, lead(
		"These are upstream files that the client relies on, beyond what the document says. An anchor is the text in one that marks such a behaviour: is it still true?"))))
}

func restSection(r gate.Review) section {
	s := section{ID: "rest", Title: "The rest", Body: parts{lead("Nothing here needs acknowledging."), in(shortText, lead("`--all` shows it."))}}
	add := func(id, title string, list items) {
		for i := range list {
			list[i].Body = parts{in(^markdown, list[i].Body)} // a pull request has no room
		}
		s.Body = append(s.Body, when(len(list) > 0, fold{ID: id, Title: title, Aside: fmt.Sprint(len(list)), Body: parts{list}}))
	}
	add("declined", "Changes that reach only declined operations", unasked(r, snapshot.OnlyDeclined))
	add("mechanical", "Watched sources in which only the names of chunks changed", unasked(r, snapshot.Mechanical))
	for _, level := range diffLevels[1:] {
		add(level.Label, level.title, each(r.Changes.At(level.Level), func(f changes.Finding) item { return changeItem(f, f.ID) }))
	}
	add("open", "Rows that curation.json will need", each(r.Curation.Open, func(f curation.Finding) item {
		return item{state: state{f.Check, "neutral"}, Title: f.Message}
	}))
	var packages items
	for _, p := range r.Receipt.Toolchain.Packages {
		packages = append(packages, item{state: state{p.Version, "neutral"}, Subject: p.Name, Title: p.Integrity})
	}
	add("packages", "Packages that the generator ran with", packages)
	return s
}
