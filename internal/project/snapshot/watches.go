package snapshot

import (
	"context"
	"fmt"
	"path"
	"slices"

	"github.com/ocsnap/ocsnap/internal/project"
	"github.com/ocsnap/ocsnap/internal/project/checks"
	"github.com/ocsnap/ocsnap/internal/project/watchlist"
	"github.com/ocsnap/ocsnap/receipt"
	"github.com/ocsnap/ocsnap/sourcewatch"
)

// Watches parses source-watch.json, and takes a missing one for an empty list.
func (s *Snapshot) Watches() (_ *watchlist.List, err error) {
	data, ok := s.files[project.Watches]
	if !ok {
		if data, err = watchlist.Marshal(nil); err != nil {
			return nil, err
		}
	}
	return watchlist.Parse(project.Shown(project.Watches), data)
}

// EditWatches stores the watch list as change leaves it.
func (p Project) EditWatches(ctx context.Context, change func(*Snapshot, *watchlist.List) error) error {
	return p.edit(ctx, func(s *Snapshot) (project.Edit, error) {
		list, err := s.Watches()
		if err != nil {
			return project.Edit{}, err
		}
		if err := change(s, list); err != nil {
			return project.Edit{}, err
		}
		data, err := list.Bytes()
		return project.Edit{Write: project.Files{project.Watches: data}}, err
	})
}

// checkWatchList compares source-watch.json with the receipt. Watching more
// than the receipt records weakens nothing, so that is only a warning.
func (s *Snapshot) checkWatchList() (findings, added []checks.Finding, err error) {
	list, err := s.Watches()
	if err != nil {
		return nil, nil, err
	}
	sources := list.Sources
	for _, recorded := range s.Receipt.WatchedSources {
		i := slices.IndexFunc(sources, func(w sourcewatch.Source) bool { return w.Path == recorded.Path })
		if i < 0 {
			findings = append(findings, findingf("watch-differs", project.Shown(project.Watches), "no longer watches %s", recorded.Path).Advise(recordEdit))
			continue
		}
		for _, f := range compareWatch(recorded, sources[i]) {
			findings = append(findings, f.At(s.lineOf(path.Base(f.File), recorded.Path)))
		}
	}
	for _, source := range sources {
		if _, recorded := recordedWatch(s.Receipt, source.Path); !recorded {
			added = append(added, findingf("watch-unrecorded", project.Shown(project.Watches), "%s is not in the receipt yet; the next apply records it", source.Path).
				At(s.lineOf(project.Watches, source.Path)))
		}
	}
	return findings, added, nil
}

func compareWatch(recorded receipt.WatchedSource, source sourcewatch.Source) (findings []checks.Finding) {
	if source.SHA256 != recorded.SHA256 {
		findings = append(findings, findingf("watch-differs", project.Shown(project.Watches), "pins %s at %s, but the receipt has %s",
			source.Path, source.SHA256, recorded.SHA256).Advise(regenerate))
	}
	for _, anchor := range recorded.Anchors {
		switch {
		case !anchor.Matched:
			findings = append(findings, findingf("anchor-lost", project.Shown(project.Receipt), "records that %s has lost the anchor %q", source.Path, anchor.Text))
		case !slices.ContainsFunc(source.Anchors, func(a sourcewatch.Anchor) bool { return a.Text == anchor.Text }):
			findings = append(findings, findingf("watch-differs", project.Shown(project.Watches), "no longer has the anchor %q for %s", anchor.Text, source.Path).Advise(recordEdit))
		}
	}
	return findings
}

func recordedWatch(r *receipt.Receipt, path string) (receipt.WatchedSource, bool) {
	i := slices.IndexFunc(r.WatchedSources, func(w receipt.WatchedSource) bool { return w.Path == path })
	if i < 0 {
		return receipt.WatchedSource{}, false
	}
	return r.WatchedSources[i], true
}

// CheckWatches is the stage that compares the watch list with upstream's files.
func (s *Snapshot) CheckWatches(ctx context.Context) checks.Stage {
	observations, err := s.observe(ctx)
	var findings, warnings []checks.Finding
	for _, o := range observations {
		if o.Status != sourcewatch.Unchanged {
			findings = append(findings, watchFinding(o).At(s.lineOf(project.Watches, o.Path)))
		}
		for _, warning := range o.Warnings() {
			warnings = append(warnings, findingf("watch-ambiguous", project.Shown(project.Watches), "%s", warning).At(s.lineOf(project.Watches, o.Path)))
		}
	}
	summary := fmt.Sprintf("%s as pinned", count(len(observations), "watched source"))
	stage := checks.NewStage("sourcewatch", summary, findings, err)
	stage.Warnings = warnings
	return stage
}

func (s *Snapshot) observe(ctx context.Context) ([]sourcewatch.Observation, error) {
	list, err := s.Watches()
	if err != nil || len(list.Sources) == 0 {
		return nil, err
	}
	r, err := s.Recipe()
	if err != nil {
		return nil, err
	}
	return sourcewatch.Observe(ctx, r, list.Sources)
}

func watchFinding(o sourcewatch.Observation) checks.Finding {
	return findingf("watch-"+string(o.Status), project.Shown(project.Watches), "%s", o.Summary()).Advise(o.Advice())
}
