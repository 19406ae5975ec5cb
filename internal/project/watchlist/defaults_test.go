package watchlist

import (
	"context"
	"io/fs"
	"os"
	"path"
	"testing"

	"github.com/ocsnap/ocsnap/internal/testrig/testenv"
	"github.com/ocsnap/ocsnap/internal/upstream"
	"github.com/ocsnap/ocsnap/sourcewatch"
)

// release returns the built files of upstream's packages at a version.
func release(ctx context.Context, version string) revision {
	rev := revision{}
	for _, name := range []string{"@opencode/protocol", "@opencode/schema", "@opencode/client"} {
		folder := os.DirFS(must(upstream.FetchPackage(ctx, name, version)).Dir)
		for _, pattern := range []string{"dist/*.js", "dist/*/*.js"} {
			for _, file := range must(fs.Glob(folder, pattern)) {
				rev[path.Join(name, file)] = must(fs.ReadFile(folder, file))
			}
		}
	}
	return rev
}

// A default whose anchor is lost on the way would block a new project's refresh.
func TestDefaultsOfEachReleaseSurviveEveryLaterOne(t *testing.T) {
	testenv.Live(t)
	versions := []string{"2.0.12", "2.0.18", "2.0.28", "2.0.32", "2.1.2", "2.1.4", "2.3.0"}
	var releases []revision
	for _, version := range versions {
		releases = append(releases, release(t.Context(), version))
	}
	for i, old := range releases {
		sources := must(Defaults(t.Context(), old, "npm"))
		report := NewReport(must(sourcewatch.Observe(t.Context(), old, sources))...)
		if len(sources) < 9 || !report.Holds() || len(report.Warnings) > 0 {
			t.Errorf("%s: %d sources, %v", versions[i], len(sources), report)
		}
		for j := i + 1; j < len(releases); j++ {
			for _, o := range must(sourcewatch.Compare(t.Context(), old, releases[j], sources)) {
				if o.Lost() {
					t.Errorf("%s to %s: %s", versions[i], versions[j], o)
				}
			}
		}
	}
	newest := List{Sources: must(Defaults(t.Context(), releases[len(releases)-1], "npm"))}
	for _, p := range places {
		for _, a := range p.anchors {
			found := false
			for _, s := range newest.Sources {
				found = found || anchorIndex(s, a.Text) >= 0
			}
			if !found {
				t.Errorf("the newest release lacks the anchor %q", a.Text)
			}
		}
	}
}

func TestDefaultsTakeWhatExists(t *testing.T) {
	rev := revision{
		"packages/schema/src/event-log.ts":    []byte(`type: Schema.Literal("log.synced"),`),
		"packages/protocol/src/groups/pty.ts": []byte("something else"),
	}
	var l List
	if added := must(l.AddDefaults(t.Context(), rev, "git")); len(added.Sources) != 1 || l.Sources[0].Path != "packages/schema/src/event-log.ts" {
		t.Errorf("git: %+v", l.Sources)
	}
	if again := must(l.AddDefaults(t.Context(), rev, "git")); len(again.Sources) != 0 {
		t.Errorf("added again: %+v", again)
	}
	if sources := must(Defaults(t.Context(), rev, "server")); sources != nil {
		t.Errorf("server: %+v", sources)
	}
}
