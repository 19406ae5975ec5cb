package report

import (
	"path/filepath"
	"strings"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/conform/scenario"
)

// Exported says which fixtures were written.
type Exported struct {
	Fixtures []fixtures `json:"fixtures"`
}

type fixtures struct {
	Dir       string `json:"dir"`
	Exchanges int    `json:"exchanges"`
	Events    int    `json:"events"`
	Scenarios int    `json:"scenarios"`
}

func (e Exported) outline() outline {
	return outline{Body: each(e.Fixtures, func(f fixtures) part {
		return sayf("%s: %d exchanges in exchanges.har, %d event types in events, %s in scenarios",
			f.Dir, f.Exchanges, f.Events, counted(f.Scenarios, "case"))
	})}
}

// AddFixtures exports runs for SDK tests: a run's exchanges as exchanges.har,
// one event of each type seen as events/TYPE.json, and the cases that it kept
// whole as scenarios/CASE.json. Each of several runs gets a folder named for its version.
func (files Files) AddFixtures(dir, toolVersion string, runs []*runfile.Run) (e Exported, _ error) {
	for _, run := range runs {
		f := fixtures{Dir: dir}
		if len(runs) > 1 {
			f.Dir = filepath.Join(dir, fileName(run.Server.Version))
		}
		har, path := newHAR(toolVersion, run), filepath.Join(f.Dir, "exchanges.har")
		if files[path] != nil {
			return e, badinput.Errorf("two runs are of opencode %s; export them one at a time", run.Server.Version)
		}
		files[path], f.Exchanges = JSON(har), len(har.Log.Entries)
		for _, event := range run.Events {
			if event.Sample != "" {
				files.AddLine(filepath.Join(f.Dir, "events", fileName(event.Type)+".json"), indented(scenario.NewSteady(run.Started).Text(event.Sample)))
				f.Events++
			}
		}
		for _, c := range where(run.Cases, func(c runfile.Case) bool { return len(c.Scenario) > 0 }) {
			name := filepath.Join(each(strings.Split(c.ID, "/"), fileName)...)
			files[filepath.Join(f.Dir, "scenarios", name+".json")] = JSON(scenario.Export(run, c))
			f.Scenarios++
		}
		e.Fixtures = append(e.Fixtures, f)
	}
	return e, nil
}

// fileName spells a name that a server chose as one harmless path element.
func fileName(name string) string {
	safe := strings.TrimPrefix(anchor("", name), "-")
	if strings.Trim(safe, ".") == "" {
		return "_" + safe
	}
	return safe
}
