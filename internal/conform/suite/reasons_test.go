package suite_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/traffic/recorded"
)

// mostUnseen bounds the declared statuses that a whole run of the snapshot's server does not see.
const mostUnseen = 60

func requireReasons(t *testing.T, result *runfile.Run) {
	t.Helper()
	for _, problem := range reasonProblems(result.Operations, options(t).Untested, mostUnseen) {
		t.Error(problem)
	}
}

// reasonProblems names each status and change that a whole run did not see and that has no reason, and each reason that is not needed.
func reasonProblems(operations []recorded.Operation, reasons []runner.Untested, most int) (problems []string) {
	const file = "suite/untested-answers.json"
	unseen, byName := 0, map[string]recorded.Operation{}
	for _, op := range operations {
		name := op.Method + " " + op.Path
		byName[name] = op
		for _, status := range op.Unseen() {
			if unseen++; op.Untested[status] == "" {
				problems = append(problems, fmt.Sprintf("no case gets %s from %s; write one, or say in %s why none can", status, name, file))
			}
		}
		if r := op.Reread; r != nil && len(r.Cases) == 0 && r.Why == "" {
			problems = append(problems, fmt.Sprintf("no case sees the answer of %s change; write one, or say in %s why none can", name, file))
		}
	}
	for _, reason := range reasons {
		for _, name := range reason.Operations {
			op, known := byName[name]
			if known && reason.ByChance {
				continue
			}
			if !slices.Contains(op.Unseen(), reason.Status) && (!reason.Reread || op.Reread == nil || len(op.Reread.Cases) > 0) {
				problems = append(problems, fmt.Sprintf("%s no longer needs %s under %q", file, name, reason.Reason))
			}
		}
	}
	if unseen > most {
		problems = append(problems, fmt.Sprintf("%d declared statuses were not seen, and the most is %d", unseen, most))
	}
	return problems
}

func TestReasonsAreNeitherMissingNorNeedless(t *testing.T) {
	read := func(path string, reread recorded.Reread, untested map[string]string, seen ...int) recorded.Operation {
		return recorded.Operation{Method: "GET", Path: path, Declared: []string{"200", "404"}, Statuses: seen, Untested: untested, Reread: &reread}
	}
	problems := reasonProblems([]recorded.Operation{
		read("/explained", recorded.Reread{Why: "fixed"}, map[string]string{"404": "never"}, 200),
		read("/bare", recorded.Reread{}, nil, 200),
		read("/tested", recorded.Reread{Cases: []string{"a"}}, nil, 200, 404),
	}, []runner.Untested{
		{Operations: []string{"GET /explained", "GET /tested"}, Status: "404", Reason: "never"},
		{Operations: []string{"GET /explained", "GET /tested", "GET /gone"}, Reread: true, Reason: "fixed"},
		{Operations: []string{"GET /tested"}, Status: "404", ByChance: true, Reason: "seldom"},
	}, 1)
	want := []string{"404 from GET /bare", "of GET /bare change", `/tested under "never"`, `/tested under "fixed"`, `/gone under "fixed"`, "2 declared statuses"}
	if !slices.EqualFunc(problems, want, strings.Contains) {
		t.Errorf("got %q, want lines with %q", problems, want)
	}
}
