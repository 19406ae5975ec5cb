package report

import (
	"fmt"
	"strings"

	"github.com/ocsnap/ocsnap/internal/project/watchlist"
	"github.com/ocsnap/ocsnap/sourcewatch"
)

// watchOutline has each watched source's status, then what is wrong.
func watchOutline(r watchlist.Report) outline {
	var t table
	for _, o := range r.Sources {
		t.add(string(o.Status), o.Path, counted(len(o.Anchors), "anchor"))
	}
	changed := changedWatches(r.Sources)
	unchanged := where(r.Sources, func(o sourcewatch.Observation) bool { return o.Status == sourcewatch.Unchanged })
	return outline{
		Body:    parts{t, listed("Not as pinned", changed), warnings(watchlist.NewReport(unchanged...).Warnings)},
		Summary: parts{sayf("%s, %d unchanged", counted(len(r.Sources), "watched source"), len(unchanged))},
	}
}

// changedWatches has each source that is not as pinned: the behaviour that relies on it, then its diff.
func changedWatches(observations []sourcewatch.Observation) items {
	changed := where(observations, func(o sourcewatch.Observation) bool { return o.Status != sourcewatch.Unchanged })
	return each(changed, func(o sourcewatch.Observation) item {
		anchors := each(o.Anchors, func(m sourcewatch.Match) string {
			about := []string{"anchor “" + m.Text + "”", map[bool]string{true: "LOST", false: "kept"}[len(m.Lines) == 0]}
			return fmt.Sprintf("%s (%s)", m.Behavior, strings.Join(append(about, m.Cases...), ", "))
		})
		length := strings.Count(o.Diff, "\n")
		diff := fold{Title: "Diff with anchors marked", Aside: counted(length, "line"), Open: text, Body: parts{code{"diff", o.Diff}}}
		if length <= longDiff {
			diff.Open |= html
		}
		id := "watch:" + o.Path
		it := item{ID: anchor("item", id), state: state{string(o.Status), "tolerated"}, Subject: o.Path, Open: true, Body: parts{
			facts{words("what happened", strings.TrimPrefix(o.String(), o.Path+": ")), names("item", id), words("relied on for", anchors...), words("beware", o.Warnings()...)},
			when(o.Diff != "", diff),
		}}
		if o.Lost() {
			it.Tone = "fail"
		}
		return it
	})
}

func warnings(list []string) items {
	return each(list, func(s string) item { return item{Title: "warning: " + s} })
}

// WatchesAdded is what `watch add` pinned.
type WatchesAdded watchlist.Report

func (r WatchesAdded) outline() outline {
	added := each(r.Sources, func(o sourcewatch.Observation) item {
		anchors := each(o.Anchors, func(m sourcewatch.Match) string { return fmt.Sprintf("line %d: %q", m.Lines[0], m.Text) })
		return item{Title: "watching " + o.Path + " as " + o.SHA256, Body: parts{lines(anchors...)}}
	})
	return outline{Body: parts{items(added), when(len(added) == 0, sayf("nothing to add")), warnings(r.Warnings)}}
}

func removalParts(r watchlist.Removal) parts {
	return parts{
		lines(each(r.Anchors, func(anchor string) string { return fmt.Sprintf("no longer watching %q in %s", anchor, r.Path) })...),
		when(r.Recorded, lead("The receipt still records it: run `ocsnap prepare`, then `ocsnap apply`.")),
	}
}

func watchListOutline(list *watchlist.List) outline {
	sources := each(list.Sources, func(source sourcewatch.Source) item {
		return item{Title: source.Path + "  " + source.SHA256, Body: parts{items(each(source.Anchors, func(a sourcewatch.Anchor) item {
			return item{Title: "anchor: " + a.Text, Body: parts{lines(a.Behavior), when(len(a.Cases) > 0, lines("cases: "+strings.Join(a.Cases, ", ")))}}
		}))}}
	})
	return outline{Body: parts{items(sources)}, Summary: parts{lines(counted(len(sources), "watched source"))}}
}
