package report

import (
	"io"
	"strings"

	"github.com/ocsnap/ocsnap/internal/project/watchlist"
	"github.com/ocsnap/ocsnap/internal/terminal/plain"
	"github.com/ocsnap/ocsnap/sourcewatch"
)

// WatchText writes each watched source's status, then what is wrong.
func WatchText(w io.Writer, r watchlist.Report) error {
	var s sheet
	unchanged := 0
	for _, o := range r.Sources {
		if s.row(string(o.Status), o.Path, counted(len(o.Anchors), "anchor")); o.Status == sourcewatch.Unchanged {
			unchanged++
		}
	}
	s.watchChanges(r.Sources)
	s.gap()
	s.line("%s, %d unchanged", counted(len(r.Sources), "watched source"), unchanged)
	return s.writeTo(w)
}

// WatchAddedText writes what `watch add` pinned.
func WatchAddedText(w io.Writer, r watchlist.Report) error {
	var s sheet
	for _, o := range r.Sources {
		s.line("watching %s as %s", o.Path, o.SHA256)
		for _, m := range o.Anchors {
			s.line("  line %d: %q", m.Lines[0], m.Text)
		}
	}
	if len(r.Sources) == 0 {
		s.line("nothing to add")
	}
	for _, warning := range r.Warnings {
		s.line("warning: %s", warning)
	}
	return s.writeTo(w)
}

// WatchRemovedText writes what `watch remove` took off the list.
func WatchRemovedText(w io.Writer, r watchlist.Removal) error {
	var s sheet
	for _, anchor := range r.Anchors {
		s.line("no longer watching %q in %s", anchor, r.Path)
	}
	if r.Recorded {
		s.line("The receipt still records it: run `ocsnap prepare`, then `ocsnap apply`.")
	}
	return s.writeTo(w)
}

// WatchFilesText writes a path a line.
func WatchFilesText(w io.Writer, listing watchlist.Listing) error {
	var s sheet
	for _, file := range listing.Files {
		s.line("%s", file)
	}
	return s.writeTo(w)
}

// WatchListText writes the watched sources with their anchors.
func WatchListText(w io.Writer, list *watchlist.List) error {
	var s sheet
	for _, source := range list.Sources {
		s.gap()
		s.line("%s  %s", source.Path, source.SHA256)
		for _, anchor := range source.Anchors {
			s.anchor("anchor", anchor)
		}
	}
	s.gap()
	s.line("%s", counted(len(list.Sources), "watched source"))
	return s.writeTo(w)
}

// WatchChangesText writes each source that is not unchanged: the behaviour
// that relies on it, then its diff.
func WatchChangesText(w io.Writer, observations []sourcewatch.Observation) error {
	var s sheet
	s.watchChanges(observations)
	if s.out.Len() == 0 {
		s.line("No watched source changed.")
	}
	return s.writeTo(w)
}

func (s *sheet) watchChanges(observations []sourcewatch.Observation) {
	for _, o := range observations {
		if o.Status == sourcewatch.Unchanged {
			continue
		}
		s.gap()
		s.line("%s", o)
		for _, m := range o.Anchors {
			if len(m.Lines) == 0 {
				s.anchor("LOST anchor", m.Anchor)
			} else {
				s.anchor("anchor", m.Anchor)
			}
		}
		s.block(plain.Text(o.Diff))
	}
	if warnings := watchlist.NewReport(observations...).Warnings; len(warnings) > 0 {
		s.gap()
		for _, warning := range warnings {
			s.line("warning: %s", warning)
		}
	}
}

func (s *sheet) anchor(title string, a sourcewatch.Anchor) {
	s.line("  %s: %s", title, a.Text)
	s.line("    %s", a.Behavior)
	if len(a.Cases) > 0 {
		s.line("    cases: %s", strings.Join(a.Cases, ", "))
	}
}
