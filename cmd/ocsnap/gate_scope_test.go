package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/conform/suitetest"
	"github.com/ocsnap/ocsnap/internal/testrig/testenv"
)

// The whole gate and that of a client of ten operations take turns, as whole processes.
func BenchmarkScopedGate(b *testing.B) {
	const target = 0.4
	testenv.Live(b)
	doc, err := contract.Load("../../spec/openapi.json")
	if err != nil {
		b.Fatal(err)
	}
	ocsnap := func(dir string, args ...string) []byte {
		out, err := exec.Command("ocsnap", append([]string{"-C", dir}, args...)...).Output()
		if err != nil {
			b.Fatalf("ocsnap %s: %v\n%s", args[0], err, out)
		}
		return out
	}
	whole, scoped := b.TempDir(), b.TempDir()
	for _, dir := range []string{whole, scoped} {
		if err := os.CopyFS(filepath.Join(dir, "spec"), os.DirFS("../../spec")); err != nil {
			b.Fatal(err)
		}
	}
	ocsnap(scoped, append([]string{"inventory", "decline", "--reason", "not used"}, suitetest.AllBut(doc, suitetest.SmallClient)...)...)
	ocsnap(whole, "gate", "--run", "identity/info") // fills the cache

	seconds := map[string]float64{}
	for b.Loop() {
		for _, dir := range []string{whole, scoped} {
			started := time.Now()
			out := ocsnap(dir, "gate", "--format", "json")
			took := time.Since(started).Seconds()
			seconds[dir] += took
			var result struct{ Conformance runfile.Summary }
			if err := json.Unmarshal(out, &result); err != nil {
				b.Fatal(err)
			}
			n := result.Conformance
			b.Logf("%.1f s: %d cases ran, %d were left out", took, n.Pass+n.Tolerated, n.LeftOut)
		}
	}
	ratio := seconds[scoped] / seconds[whole]
	b.ReportMetric(seconds[whole]/float64(b.N), "whole-s")
	b.ReportMetric(seconds[scoped]/float64(b.N), "scoped-s")
	b.ReportMetric(ratio, "ratio")
	if ratio > target {
		b.Errorf("the scoped gate took %.2f of the whole one's time, want at most %.1f", ratio, target)
	}
}
