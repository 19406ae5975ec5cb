package session

import (
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
	"github.com/ocsnap/ocsnap/internal/sandbox/mockmodel"
)

const getStats = "GET /api/experimental/session/stats"

type totals struct{ Calls, Succeeded, Failed int }

type statistics struct {
	Models                   []struct{ Model scene.ModelRef }
	Sessions, Prompts, Steps int
	Tokens                   scene.Tokens
	Tools                    struct {
		Mode   string
		Totals totals
		Usage  []struct{ Name string }
	}
	Activity []struct{ Date string }
}

type timed struct{ Time struct{ Created int64 } }

func stats(t *runner.T) {
	s := scene.New(t)
	s.Turn("count", scene.Read("counted.txt"), scene.Read("missing.txt"))
	info := s.Info()
	of := func(opts ...runner.Option) statistics {
		return runner.Data[statistics](t, getStats, append(opts, runner.Query("project", info.ProjectID))...)
	}
	got := of(runner.Query("tools", "summary"))
	t.Equal("sessions", got.Sessions, 1)
	t.Equal("prompts", got.Prompts, 1)
	t.Equal("steps", got.Steps, 3)
	t.Equal("tokens", got.Tokens, info.Tokens)
	if t.Equal("models", len(got.Models), 1) {
		used := got.Models[0].Model
		t.Equal("model", used.ProviderID+"/"+used.ID, mockmodel.ProviderID+"/"+mockmodel.ModelID)
	}
	t.Equal("tool calls", got.Tools.Totals, totals{Calls: 2, Succeeded: 1, Failed: 1})
	t.Equal("tools in the summary", len(got.Tools.Usage), 0)
	t.Equal("tools in detail", of(runner.Query("tools", "detail")).Tools.Usage, []struct{ Name string }{{"read"}})
	t.Equal("tool calls when none are asked for", of(runner.Query("tools", "none")).Tools.Totals, totals{})
	t.Equal("sessions of another Project", runner.Data[statistics](t, getStats, runner.Query("project", "absent")).Sessions, 0)

	steps := runner.Data[[]timed](t, scene.ListMessages, s.Path(), runner.Query("type", "assistant"), runner.Query("order", "asc"))
	first, last := steps[0].Time.Created, steps[len(steps)-1].Time.Created
	between := func(from, to int64) int {
		return of(runner.Query("from", strconv.FormatInt(from, 10)), runner.Query("to", strconv.FormatInt(to, 10))).Steps
	}
	t.Equal("steps in a range that just holds them", between(first, last+1), 3)
	t.Equal("steps in a range that ends at the first", between(first-1000, first), 0)
	t.Equal("steps in a range that starts after the last", between(last+1, last+1000), 0)

	// These two are never on the same day.
	for zone, hours := range map[string]int{"Etc/GMT-14": 14, "Etc/GMT+12": -12} {
		days := map[string]bool{}
		for _, step := range steps {
			days[time.UnixMilli(step.Time.Created).In(time.FixedZone(zone, hours*3600)).Format(time.DateOnly)] = true
		}
		active := scene.Each(of(runner.Query("timezone", zone)).Activity, func(day struct{ Date string }) string { return day.Date })
		t.True(slices.Equal(active, slices.Sorted(maps.Keys(days))), "the active days are not those of the time zone that was asked for")
	}
	t.Shows(getStats, "project", "tools", "from", "to", "timezone")
}
