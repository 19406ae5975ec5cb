package suite

import (
	_ "embed"
	"encoding/json"
	"path"
	"slices"
	"sync"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/project/caseid"
)

// The operations that each written case concerns, by runtime. The tests of the
// whole suite derive them from what the cases really call; see suitetest/concerns.go.
var (
	//go:embed concerns/1.x.json
	concernsOnV1 []byte
	//go:embed concerns/2.x.json
	concernsOnV2 []byte
)

var recordedConcerns = sync.OnceValue(func() map[string][]string {
	all := map[string][]string{}
	for _, data := range [][]byte{concernsOnV1, concernsOnV2} {
		var table map[string][]string
		if err := json.Unmarshal(data, &table); err != nil {
			panic(err)
		}
		for id, operations := range table {
			all[id] = append(all[id], operations...)
		}
	}
	return all
})

// withConcerns gives each case its concern. One that no test has seen run is
// cross-cutting, unless it is slow: that one concerns what its neighbours do.
func withConcerns(cases []runner.Case) []runner.Case {
	recorded := recordedConcerns()
	for i, c := range cases {
		operations := recorded[c.ID]
		switch {
		case c.Subject != "":
			operations = []string{c.Subject}
		case c.Slow:
			operations = ofFolder(recorded, path.Dir(c.ID))
		}
		cases[i].Concern = &runner.Concern{Operations: operations, Process: isProcessDetail(c.ID)}
	}
	return cases
}

// isProcessDetail tells the cases of the command line, but for those of how
// a server starts and stops. They are a sixth of the suite's work.
func isProcessDetail(id string) bool {
	return (caseid.Matches("standalone", id) || caseid.Matches("service", id)) &&
		!slices.Contains([]string{"standalone/readiness", "standalone/stdin"}, id)
}

// ofFolder returns nothing if one of the folder's cases is cross-cutting.
func ofFolder(recorded map[string][]string, folder string) (all []string) {
	for id, operations := range recorded {
		if !caseid.Matches(folder, id) {
			continue
		}
		if len(operations) == 0 {
			return nil
		}
		all = append(all, operations...)
	}
	return set(all)
}

func set(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }

// Concerns returns the operations of a document that the cases matching some
// patterns concern. It returns none if a pattern matches no case, or a
// cross-cutting one.
func Concerns(doc *contract.Document, patterns []string) (all []string) {
	spec := api.Of(doc)
	cases := Cases(spec, DefaultSeed)
	for _, pattern := range patterns {
		matched := false
		for _, c := range cases {
			if !caseid.Matches(pattern, c.ID) {
				continue
			}
			if len(c.Concern.Operations) == 0 {
				return nil
			}
			matched, all = true, append(all, c.Concern.In(spec)...)
		}
		if !matched {
			return nil
		}
	}
	return set(all)
}
