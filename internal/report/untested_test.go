package report

import (
	"strings"
	"testing"

	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/traffic/recorded"
)

func TestUnseenStatusesAndChangesHaveTheirReasons(t *testing.T) {
	run := sampleRun("x")
	run.Selection = runfile.Selection{}
	run.Operations = []recorded.Operation{{
		Method: "GET", Path: "/fixed", Declared: []string{"200", "404", "503"}, Statuses: []int{200},
		Untested: map[string]string{"503": "It needs a vendor"}, Reread: &recorded.Reread{Why: "It is fixed"},
	}, {
		Method: "GET", Path: "/moving", Declared: []string{"2XX"}, Statuses: []int{200}, Reread: &recorded.Reread{Cases: []string{"a/b"}},
	}}
	pages := func() []string {
		r := Of(run)
		return []string{render(t, verbose(r).Text), render(t, r.Markdown)}
	}
	for _, page := range pages() {
		wantInOrder(t, page, "2 declared answers that no case got", "404: No case of this run", "503: It needs a vendor", "GET /fixed",
			"1 read that no case saw change", "It is fixed")
	}
	wantInOrder(t, render(t, Of(run).HTML), "Untested. It needs a vendor", "Untested. It is fixed", "Read again by", "a/b")
	run.Selection.Run = []string{"a"}
	for _, page := range pages() {
		if strings.Contains(page, "that no case got") {
			t.Error("a partial run lists the statuses of cases that were not asked for")
		}
	}
}
