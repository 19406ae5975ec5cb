package report

import (
	"cmp"
	"strings"

	"github.com/ocsnap/ocsnap/internal/traffic/recorded"
)

// A miss is a declared status that was not seen, or a read that was not seen to change.
type miss struct{ operation, what, why string }

func unseenStatuses(op recorded.Operation) []miss {
	return each(op.Unseen(), func(status string) miss { return miss{route(op), status, op.Untested[status]} })
}

func unchangedRead(op recorded.Operation) []miss {
	if op.Reread == nil || len(op.Reread.Cases) > 0 {
		return nil
	}
	return []miss{{route(op), "read again", op.Reread.Why}}
}

// missSection has an item for each reason. A partial run has none, since it mostly lacks the cases that were not asked for.
func (v *runView) missSection() parts {
	if v.scope() != "" || v.Scope != nil {
		return nil
	}
	listing := func(missesOf func(recorded.Operation) []miss, title func(int) string) parts {
		var all []miss
		for _, op := range v.Operations {
			all = append(all, missesOf(op)...)
		}
		byReason := groupBy(all, func(g miss) string { return g.what + ": " + cmp.Or(g.why, "No case of this run gets there.") })
		return when(len(all) > 0, fold{Title: title(len(all)), Body: parts{items(each(byReason, func(g group[miss]) item {
			return item{state: untested, Title: g.Name + " For " + strings.Join(each(g.Items, func(g miss) string { return g.operation }), ", ") + "."}
		}))}})
	}
	return parts{
		listing(unseenStatuses, func(n int) string { return counted(n, "declared answer") + " that no case got" }),
		listing(unchangedRead, func(n int) string { return counted(n, "read") + " that no case saw change" }),
	}
}

// missFacts gives an operation's stated reasons, and the cases that saw its answer change.
func missFacts(op recorded.Operation) (list facts) {
	for _, g := range append(unseenStatuses(op), unchangedRead(op)...) {
		if g.why != "" {
			list = append(list, words(g.what, "Untested. "+g.why))
		}
	}
	if op.Reread != nil {
		list = append(list, words("read again by", strings.Join(op.Reread.Cases, ", ")))
	}
	return list
}
