package correction

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/document/jsontree"
	"github.com/ocsnap/ocsnap/internal/document/overlay"
	"github.com/ocsnap/ocsnap/internal/project/checks"
	"github.com/ocsnap/ocsnap/internal/project/curation"
	"github.com/ocsnap/ocsnap/internal/project/tolerance"
	"github.com/ocsnap/ocsnap/internal/userfile"
)

// An Edit is what one correction, or one tolerance by itself, did to a document.
type Edit struct {
	// Rule is the correction's id, or the kind of thing that the tolerance says.
	Rule, Reason string
	// Advice is set if only descriptions were written.
	Advice   bool
	Evidence []Evidence
	// Operations are those that changed.
	Operations []*api.Operation
	Changes    []overlay.Change
	Place      checks.Place
}

// A Lapse is a correction that was not applied.
type Lapse struct {
	ID  string `json:"id"`
	Why string `json:"why"`
}

// Result is what became of the corrections.
type Result struct {
	Edits  []Edit
	Lapses []Lapse
	// Findings are about the project's own, whose evidence or target is gone.
	Findings []checks.Finding
}

// Apply corrects a document in place. The model is of the same document, from
// which root may have lost operations.
func Apply(root *jsontree.Value, model *api.Model, corrections []Correction, b Behaviour) (Result, error) {
	a := &applier{editor: newEditor(root, model), behaviour: b, answered: map[tolerance.Key]bool{}}
	for _, c := range corrections {
		if err := a.apply(c); err != nil {
			return Result{}, badinput.Errorf("%s:%d: %w", c.Place.File, c.Place.Line, err)
		}
	}
	// In an order of their own, since a project's file and the built-in ones list them differently.
	tolerances := slices.SortedStableFunc(slices.Values(b.Known.Tolerances), func(x, y tolerance.Tolerance) int {
		return cmp.Or(strings.Compare(x.Case, y.Case), strings.Compare(x.Mismatch, y.Mismatch))
	})
	for _, t := range tolerances {
		a.follow(t)
	}
	return a.Result, nil
}

type applier struct {
	*editor
	Result
	behaviour Behaviour
	// answered holds the tolerances whose advice a correction has placed, or made needless.
	answered map[tolerance.Key]bool
}

func (a *applier) apply(c Correction) error {
	s := a.behaviour.support(c)
	targets, lost := a.targets(c)
	if c.Needs != "" && !slices.ContainsFunc(a.Edits, func(e Edit) bool { return e.Rule == c.Needs }) {
		targets, lost = nil, append(lost, fmt.Sprintf("it needs the correction %q, which was not applied before it", c.Needs))
	}
	if c.own() {
		for _, lapse := range s.lapses {
			a.Findings = append(a.Findings, c.finding("evidence-gone", lapse))
		}
		for _, lapse := range lost {
			a.Findings = append(a.Findings, c.finding("target-gone", lapse))
		}
	}
	switch {
	case s.held == nil:
		a.Lapses = append(a.Lapses, Lapse{c.ID, strings.Join(s.lapses, "; ")})
		return nil
	case targets == nil && lost != nil:
		a.Lapses = append(a.Lapses, Lapse{c.ID, strings.Join(lost, "; ")})
		return nil
	}
	for _, t := range s.tolerances {
		a.answered[t.Key()], c.Reason = true, cmp.Or(c.Reason, t.Reason)
	}
	if err := a.edit(c, targets); err != nil {
		return err
	}
	if c.Advice != "" {
		a.advise(targets, c.Advice)
	} else if !c.edits() {
		for _, t := range s.tolerances {
			a.advise(targets, adviceOf(t))
		}
	}
	if !a.record(Edit{Rule: c.ID, Reason: c.Reason, Advice: !c.edits(), Evidence: s.held, Place: c.Place}) {
		const needless = "it changes nothing in the document"
		if a.Lapses = append(a.Lapses, Lapse{c.ID, needless}); c.own() {
			a.Findings = append(a.Findings, c.finding("not-needed", needless))
		}
	}
	return nil
}

// record ends an edit, and reports whether it changed anything.
func (a *applier) record(e Edit) bool {
	if e.Changes, e.Operations = a.commit(); e.Changes != nil {
		a.Edits = append(a.Edits, e)
	}
	return e.Changes != nil
}

// targets returns a correction's operations, and words each part of it that finds none.
func (a *applier) targets(c Correction) (targets []*api.Operation, lost []string) {
	all := a.model.Operations()
	named := map[*api.Operation]bool{}
	for _, pattern := range c.Operations {
		fits, same, found := curation.Pattern(pattern), a.model.Find(pattern), false
		for _, op := range all {
			if op == same || fits.MatchString(op.Name()) || strings.Contains(pattern, " ") && fits.MatchString(op.String()) {
				named[op], found = true, true
			}
		}
		if !found {
			lost = append(lost, fmt.Sprintf("the document has no operation %q%s", pattern, a.hint(c, pattern)))
		}
	}
	for _, op := range all {
		if named[op] && takes(op, c.Taking) {
			targets = append(targets, op)
		}
	}
	if targets == nil && len(named) > 0 {
		lost = append(lost, fmt.Sprintf("none of its operations takes %q", c.Taking))
	}
	return targets, lost
}

func (a *applier) hint(c Correction, pattern string) string {
	if !c.own() {
		return ""
	}
	var names []string
	for _, op := range a.model.Operations() {
		names = append(names, op.Name(), op.String())
	}
	return userfile.DidYouMean(pattern, names)
}

func takes(op *api.Operation, input string) bool {
	for _, p := range op.Parameters() {
		if p.Get("name").Text() == input {
			return true
		}
	}
	return input == "" || input == "body" && op.RequestBody() != nil
}

func (a *applier) edit(c Correction, targets []*api.Operation) error {
	var patches [3]*jsontree.Value
	for i, text := range []json.RawMessage{c.Document, c.Operation, c.Parameter} {
		if text == nil {
			continue
		}
		var err error
		if patches[i], err = jsontree.Parse(text); err != nil {
			return err
		}
	}
	document, operation, parameter := patches[0], patches[1], patches[2]
	if document != nil {
		for _, m := range document.Members {
			a.member(m.Key)
		}
		a.root.Merge(document)
	}
	if c.Rewrite == uniqueTags {
		mergeTags(a.member("tags"))
	}
	for _, op := range a.present(targets) {
		node := a.operation(op)
		if operation != nil {
			node.Merge(operation)
		}
		if parameter != nil {
			a.setParameter(node, parameter)
		}
		if rewrite := rewrites[c.Rewrite]; rewrite != nil {
			rewrite(a.editor, op)
		}
	}
	return nil
}
