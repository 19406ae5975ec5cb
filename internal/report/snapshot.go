package report

import (
	"fmt"
	"slices"

	"github.com/ocsnap/ocsnap/internal/generate/recipe"
	"github.com/ocsnap/ocsnap/internal/project"
	"github.com/ocsnap/ocsnap/internal/project/snapshot"
	"github.com/ocsnap/ocsnap/receipt"
)

// changeOutline says what init, prepare or apply did, and what to do next.
func changeOutline(c snapshot.Change) outline {
	var o outline
	prepared := c.Receipt != nil && c.Status != snapshot.Accepted
	refusal := "Why"
	if c.Receipt != nil && c.Conformance != nil {
		shown := *c.Receipt
		shown.Conformance, c.Receipt = c.Conformance, &shown
	}
	switch {
	case c.Status == snapshot.Accepted:
		o.Body = parts{receiptItem(fmt.Sprintf("Accepted %s.", snapshot.Label(c.Receipt)), c.Receipt, false)}
	case prepared:
		o.Body = parts{receiptItem(fmt.Sprintf("Prepared candidate %s: %s.", c.Candidate, snapshot.Label(c.Receipt)), c.Receipt, false)}
		refusal = "apply will refuse it"
	default:
		o.Body = parts{verdict{"Refused; spec is as it was.", "fail"}}
	}
	o.Body = append(o.Body,
		when(len(c.Pending) > 0, sayf("%s pending: %s", counted(len(c.Pending), "operation"), firstFew(c.Pending, 3))),
		when(len(c.Unasked) > 0, sayf("%s listed in the review, and not asked about", counted(len(c.Unasked), "change"))),
		labelled(state{"note", "tolerated"}, lines(c.Notes...)),
		listed(refusal, findingItems(c.Refusals)))
	switch {
	case c.Status == snapshot.Unchanged:
		o.Summary = parts{sayf("It changes nothing: the accepted snapshot is up to date.")}
	case prepared && c.Status != snapshot.Refused && conformanceWords(c.Conformance) == receipt.NotRun:
		o.Summary = parts{sayf("Items to acknowledge so far: %d. Next: ocsnap gate --candidate %s, then ocsnap review %[2]s", len(c.Acknowledge), c.Candidate)}
	case prepared:
		o.Summary = parts{sayf("Items to acknowledge: %d. Next: ocsnap review %s", len(c.Acknowledge), c.Candidate)}
	case len(c.Acknowledge) > 0:
		o.Body = append(o.Body, listed("Not acknowledged", each(c.Acknowledge, func(ack snapshot.Item) item {
			return item{Subject: ack.ID, Body: parts{lines(ack.Summary)}}
		})))
		o.Summary = parts{sayf("Read `ocsnap review %s`, then give each with --ack ITEM, or all with --ack-all.", c.Candidate),
			when(slices.ContainsFunc(c.Acknowledge, snapshot.Item.NeedsReason),
				lead("A new behaviour also needs its tolerance's reason: `--reason TEXT`, or `--ack 'ITEM=TEXT'`."))}
	case c.Status == snapshot.Accepted && c.Toolchain.Submodule != "":
		o.Summary = parts{sayf("Nothing was staged. Commit spec and the submodule %s together.", c.Toolchain.Submodule)}
	}
	return o
}

// receiptItem has the main facts of a receipt, and with history what led to it.
func receiptItem(title string, r *receipt.Receipt, history bool) items {
	operations, previous := fmt.Sprint(r.OperationCount), ""
	if r.Previous != nil {
		operations += " (" + deltaOf(r).String() + ")"
		if history {
			previous = spaced("receipt", r.Previous.ReceiptSHA256, r.Previous.ReleaseTag)
		}
	}
	var acknowledged items
	for _, ack := range r.Acknowledged {
		acknowledged = append(acknowledged, item{Subject: ack.Item, Title: ack.Summary, Body: when(ack.Reason != "", facts{words("reason", ack.Reason)})})
	}
	return items{{Title: title, Body: parts{
		facts{
			names("commit", r.UpstreamCommit),
			names("baseline", r.GeneratedBaselineSHA256),
			names("document", r.NormalizedDocumentSHA256),
			words("operations", operations),
			words("patch", each(r.Patches, func(p receipt.Patch) string { return p.Patch })...),
			words("watched", counted(len(r.WatchedSources), "source")),
			words("conformance", conformanceWords(r.Conformance)),
			words("previous", previous),
		},
		when(len(acknowledged) > 0, section{Title: "Acknowledged", Aside: counted(len(acknowledged), "item"), Body: when(history, acknowledged)}),
	}}}
}

// A PatchList is a project's Restore patches, and the built-in ones it could take.
type PatchList struct {
	Patches  []recipe.Patch   `json:"patches"`
	Builtins []recipe.Patch   `json:"builtins"`
	Refusals []recipe.Refusal `json:"refusals"`
}

func (list PatchList) outline() outline {
	patches := each(list.Patches, func(p recipe.Patch) item {
		return item{state: state{Label: fmt.Sprint(p.Order)}, Subject: p.Name, Body: parts{facts{
			names("patch", patchPath(p.File)), words("touches", p.Touches...), words("report", p.UpstreamReport), words("retirement", p.Retirement),
		}}}
	})
	builtins := each(list.Builtins, func(p recipe.Patch) item { return item{Title: p.Name + "  " + p.UpstreamReport} })
	return outline{Summary: patchRefusals(list.Refusals), Body: parts{
		when(len(patches) == 0, sayf("No Restore patches.")), items(patches), listed("Built in, for `ocsnap patch add NAME`", builtins),
	}}
}

// The actions of a PatchChange.
const (
	PatchAdded      = "added"
	PatchRetired    = "retired"
	PatchCheckedOut = "checked-out"
	PatchRefused    = "refused"
)

// A PatchChange is what a patch command did.
type PatchChange struct {
	Action string        `json:"action"`
	Patch  *recipe.Patch `json:"patch,omitempty"`
	// Folder is the work tree, or where a retired patch went.
	Folder   string           `json:"folder,omitempty"`
	Refusals []recipe.Refusal `json:"refusals,omitempty"`
}

func (c PatchChange) outline() outline {
	const next = "Next: `ocsnap prepare [REF]`, then `ocsnap apply`."
	o := outline{Summary: patchRefusals(c.Refusals)}
	switch c.Action {
	case PatchAdded:
		o.Body = parts{lines(fmt.Sprintf("Wrote %s and %s.", patchPath(c.Patch.File), c.Patch.Manifest),
			"It touches "+firstFew(c.Patch.Touches, valuesShown)+".", next)}
	case PatchRetired:
		o.Body = parts{lines(fmt.Sprintf("Retired %s; its files are in %s.", c.Patch.Name, c.Folder), next)}
	case PatchCheckedOut:
		o.Body = parts{lines("The work tree is in "+c.Folder+".", "Edit it, then run `ocsnap patch new NAME --tree "+c.Folder+" --report URL`.")}
	}
	return o
}

func patchPath(file string) string { return project.Shown(project.PatchesFolder + "/" + file) }

func patchRefusals(refusals []recipe.Refusal) parts {
	return each(refusals, func(r recipe.Refusal) part { return prose{"refused: " + r.Message, "fail"} })
}
