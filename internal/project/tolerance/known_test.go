package tolerance_test

import (
	"testing"

	"github.com/ocsnap/ocsnap/internal/project/tolerance"
)

func key(mismatch string) tolerance.Key { return tolerance.Key{Case: "a", Mismatch: mismatch} }

var known = tolerance.Known{
	Tolerances: []tolerance.Tolerance{
		row("first", "1.18.29", "2.1.2"), row("second", "1.18.29"), row("third", "2.1.2"), row("worded anew", "2.1.2"),
	},
	History: tolerance.History{
		Retired: []tolerance.Retired{
			{Key: key("a guess"), Why: "wrong"},
			{Key: key("worded"), Why: "clearer", Now: "worded again"},
			{Key: key("worded again"), Why: "clearer", Now: "worded anew"},
		},
		Editions: [][]tolerance.Added{
			{{Key: key("second")}, {Key: key("a guess")}},
			{{Key: key("third")}, {Key: key("first"), Servers: []string{"1.18.29"}}},
		},
	},
}

func TestUpdate(t *testing.T) {
	for _, test := range []struct {
		name    string
		edition int
		stored  tolerance.Set
		want    string
	}{
		{"an old file gets what later editions added", 0, setOf(row("own", "1.18.29", "2.1.2")), "own 1.18.29,2.1.2; second 1.18.29; third 2.1.2; first 1.18.29"},
		{"what an edition had stays deleted", 2, setOf(row("own", "1.18.29")), "own 1.18.29; first 1.18.29"},
		{"a current file gets nothing", 3, setOf(row("own", "1.18.29", "2.1.2")), "own 1.18.29,2.1.2"},
		{"nor does a newer ocsnap's", 9, setOf(row("own", "2.1.2")), "own 2.1.2"},
		{"nor an empty one", 0, setOf(), ""},
		{"a project's own release follows its nearest", 0, setOf(row("own", "2.1.4")), "own 2.1.4; third 2.1.4"},
		{"nothing comes twice", 0, setOf(row("third", "2.1.2")), "third 2.1.2"},
		{"a retired one goes, and its release stays", 0, setOf(row("a guess", "2.1.2")), "third 2.1.2"},
		{"a reworded one follows", 3, setOf(row("worded", "2.1.2", "2.1.4"), row("worded anew", "2.1.4")), "worded anew 2.1.2; worded anew 2.1.4"},
	} {
		test.stored.Edition = test.edition
		got := known.Update(test.stored)
		if outline(got.Tolerances) != test.want || got.Edition != max(test.edition, 3) {
			t.Errorf("%s: got edition %d with %q, want %q", test.name, got.Edition, outline(got.Tolerances), test.want)
		}
		if again := known.Update(got); outline(again.Tolerances) != test.want || len(again.Retired)+len(again.Supplied) > 0 {
			t.Errorf("%s: a second update gives %+v", test.name, again)
		}
	}
}
