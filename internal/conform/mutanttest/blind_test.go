package mutanttest

import (
	"flag"
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"text/tabwriter"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/suite"
	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/testrig/testenv"
)

const targetShare = 0.9

var (
	seed      = flag.Uint64("seed", 1, "which sample of mutants to draw")
	size      = flag.Int("size", 120, "how many mutants to draw, evenly over the kinds; 0 only lists the population")
	onlyKind  = flag.String("kind", "", "draw only mutants of this kind")
	named     = flag.String("mutant", "", "try the mutant of this name, or else all whose names match this regular expression")
	recording = flag.String("recording", "", "keep the honest run in this `FILE`; delete it when a case has changed")
	hurry     = flag.Bool("hurry", false, "give up on a mutant after 18 cases, which can only lower the share")
)

// unproxied holds the case whose request Go's own server refuses, before any proxy sees it.
var unproxied = []string{"protocol/broken-escape"}

func newBench(t testing.TB) Bench {
	o, err := suite.Complete(runner.Options{Seed: suite.DefaultSeed, Skip: unproxied}, suite.Sources{})
	if err != nil {
		t.Fatal(err)
	}
	return Bench{TB: t, Options: o, Spec: api.Of(o.Document.Document)}
}

// BenchmarkBlind fails unless the default suite catches nine in ten of a sample of mutants of 2.1.2:
//
//	go test ./internal/conform/mutanttest -run '^$' -bench Blind -benchtime 1x -timeout 2h -v -seed 1
func BenchmarkBlind(b *testing.B) {
	testenv.Live(b)
	bench := newBench(b)
	for b.Loop() {
		r, err := bench.Record(*recording)
		if err != nil {
			b.Fatal(err)
		}
		for id, why := range r.Red {
			b.Errorf("without a fault, %s: %s", id, why)
		}
		population, idle := Population(bench.Spec, r)
		b.Logf("%d mutants. %d more are left out, since the document gives their events no data to empty: %v", len(population), len(idle), idle)
		if *size == 0 {
			for _, m := range population {
				b.Logf("%s (weight %.2f, touches %d cases)", m, m.weight, len(r.touchedBy(m)))
			}
			for _, kind := range Kinds {
				touching, untouching := r.divide(population, kind)
				b.Logf("%s: %.1f%% are never triggered", kind, 100*weigh(untouching)/(weigh(touching)+weigh(untouching)))
			}
			continue
		}
		summarise(b, population, tryAll(b, bench, r, chosen(b, r, population)))
	}
}

func chosen(b *testing.B, r *Recording, population []Mutant) []Mutant {
	some, each := slices.Clone(population), *size/len(Kinds)
	if *onlyKind != "" {
		some, each = slices.DeleteFunc(some, func(m Mutant) bool { return m.Kind != *onlyKind }), *size
	}
	switch i := slices.IndexFunc(some, func(m Mutant) bool { return m.String() == *named }); {
	case i >= 0:
		some = some[i : i+1]
	case *named != "":
		pattern, err := regexp.Compile(*named)
		if err != nil {
			b.Fatal(err)
		}
		some = slices.DeleteFunc(some, func(m Mutant) bool { return !pattern.MatchString(m.String()) })
	default:
		some = r.Sample(some, *seed, each)
	}
	if len(some) == 0 {
		b.Fatalf("the flags choose no mutant; the kinds are %v, and -size 0 lists all", Kinds)
	}
	return some
}

type tried struct {
	Mutant
	fate Fate
	how  string
}

func tryAll(b *testing.B, bench Bench, r *Recording, sample []Mutant) []tried {
	all, slots := make([]tried, len(sample)), make(chan struct{}, runtime.GOMAXPROCS(0))
	var wg sync.WaitGroup
	for i, m := range sample {
		slots <- struct{}{}
		wg.Go(func() {
			defer func() { <-slots }()
			fate, how, err := bench.Try(r, m, *hurry)
			if err != nil {
				fate, how = Derailed, err.Error()
			}
			all[i] = tried{m, fate, how}
			b.Logf("%s: %s: %.200s", m, fate, how)
		})
	}
	wg.Wait()
	return all
}

func summarise(b *testing.B, population []Mutant, all []tried) {
	var out strings.Builder
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "kind\tpopulation\ttried\t%s\t%s\t%s\t%s\n", Caught, Survived, Untouched, Derailed)
	caught, untouched := 0, 0
	for _, kind := range Kinds {
		fates, total := map[Fate]int{}, 0
		for _, t := range all {
			if t.Kind == kind {
				fates[t.fate]++
				total++
			}
		}
		caught, untouched = caught+fates[Caught], untouched+fates[Untouched]
		others := slices.DeleteFunc(slices.Clone(population), func(m Mutant) bool { return m.Kind != kind })
		fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%d\t%d\t%d\n", kind, len(others), total, fates[Caught], fates[Survived], fates[Untouched], fates[Derailed])
	}
	_ = table.Flush()
	for _, t := range all {
		if t.fate != Caught {
			fmt.Fprintf(&out, "%s: %s\n", t.fate, t.Mutant)
		}
	}
	share := float64(caught) / float64(len(all))
	b.Logf("caught %d of %d (%.1f%%); %d of the others were never triggered\n%s", caught, len(all), 100*share, untouched, &out)
	b.ReportMetric(share, "share-caught")
	if share < targetShare {
		b.Errorf("the target is %.0f%%", 100*targetShare)
	}
}
