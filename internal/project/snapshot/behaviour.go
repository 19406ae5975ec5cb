package snapshot

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/project"
	"github.com/ocsnap/ocsnap/internal/project/tolerance"
	"github.com/ocsnap/ocsnap/receipt"
)

// answer returns the items with the reasons given, and those that stay open. A
// new behaviour does until it has a reason.
func (a Acknowledgements) answer(items []Item, unasked []Unasked) (answered []receipt.Acknowledgement, open []Item, err error) {
	own := make([]string, len(a.Items))
	a.Items = slices.Clone(a.Items)
	for i, given := range a.Items {
		if strings.HasPrefix(given, string(NewBehaviour)+":") {
			a.Items[i], own[i], _ = strings.Cut(given, "=")
		}
	}
	unnamed, err := a.leaveOpen(items, unasked)
	if err != nil {
		return nil, nil, err
	}
	answered = []receipt.Acknowledgement{}
	for _, item := range items {
		ack := receipt.Acknowledgement{Item: item.ID, Summary: item.Summary}
		if item.NeedsReason() {
			if ack.Reason, err = a.reasonFor(item, own); err != nil {
				return nil, nil, err
			}
		}
		if item.NeedsReason() && ack.Reason == "" || slices.ContainsFunc(unnamed, func(it Item) bool { return it.ID == item.ID }) {
			open = append(open, item)
		}
		answered = append(answered, ack)
	}
	return answered, open, nil
}

// reasonFor prefers an item's own reason to the one for all.
func (a Acknowledgements) reasonFor(item Item, own []string) (reason string, err error) {
	for i, pattern := range a.Items {
		given := strings.TrimSpace(own[i])
		if given == "" || !matches(pattern, item.ID) {
			continue
		}
		if reason != "" && reason != given {
			return "", badinput.Errorf("--ack gives %s two reasons; keep one", item.ID)
		}
		reason = given
	}
	return cmp.Or(reason, strings.TrimSpace(a.Reason)), nil
}

// recordBehaviour adds to an edit what the gate learnt of the candidate's server.
func (s standing) recordBehaviour(edit *project.Edit, c *Candidate, accepted *Snapshot, acks []receipt.Acknowledgement, known tolerance.Known) error {
	edit.Remove = append(edit.Remove, project.Verdict)
	stored, _ := accepted.StandIn()
	switch ran := s.conformance; {
	case ran.StandIn:
		if err := accepted.writeStandIn(edit, StandIn{For: c.Revision(), Server: ran.Server}); err != nil {
			return err
		}
	case ran.Server != "" || stored.Server != "" && stored.Server == c.Receipt.Version:
		edit.Remove = append(edit.Remove, project.StandIn)
	}
	// Without news, only a whole run of the release itself is worth recording it by.
	v := s.verdict
	if v == nil || len(v.New)+len(v.Fixed) == 0 && (!v.Whole() || v.Conformance.Baseline == "" || v.Conformance.StandIn) {
		return nil
	}
	reasons := map[string]string{}
	for _, ack := range acks {
		if ack.Reason != "" {
			reasons[ack.Summary] = ack.Reason
		}
	}
	tolerances := func(keys []tolerance.Key) (list []tolerance.Tolerance) {
		for _, key := range keys {
			list = append(list, tolerance.Tolerance{Case: key.Case, Mismatch: key.Mismatch, Reason: reasons[key.Mismatch]})
		}
		return list
	}
	data, err := tolerance.Accept(project.Shown(project.Tolerances), accepted.files[project.Tolerances], known, tolerance.Refresh{
		Version: v.Conformance.Server, Runtime: v.Runtime,
		Carried: tolerances(v.Verbatim), Fixed: tolerances(slices.Concat(v.Fixed, v.Unreached)), New: tolerances(v.New),
	})
	edit.Write[project.Tolerances] = data
	return err
}
