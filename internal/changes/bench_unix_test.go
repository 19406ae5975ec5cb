//go:build unix

package changes

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/ocsnap/ocsnap/internal/testrig/testdocs"
	"github.com/ocsnap/ocsnap/internal/testrig/testenv"
)

// The targets: ocsnap's share of what oasdiff takes, and the cost of documents
// ten times the size.
const (
	maxCPUShare    = 0.2
	maxMemoryShare = 0.6
	maxTenfoldCost = 12
)

var benchPair = [2]string{"npm-2.1.4-restored", "npm-2.3.0-restored"}

// BenchmarkBesideOasdiff needs go install github.com/oasdiff/oasdiff@v1.39.0.
func BenchmarkBesideOasdiff(b *testing.B) {
	oasdiff := testenv.Program(b, "oasdiff")
	if version, _ := exec.Command(oasdiff, "--version").Output(); !strings.Contains(string(version), "1.39.0") {
		testenv.Missing(b, "oasdiff 1.39.0")
	}
	files := writePair(b, func(data []byte) []byte { return data })
	costs := alternate(b,
		[]string{buildCommand(b), "diff", files[0], files[1], "--format", "json"},
		[]string{oasdiff, "breaking", files[0], files[1], "--format", "json"})
	ours, theirs := costs[0], costs[1]
	b.ReportMetric(theirs.seconds*1000, "oasdiff-cpu-ms")
	b.ReportMetric(theirs.megabytes, "oasdiff-peak-MB")
	hold(b, ours, theirs, maxCPUShare, maxMemoryShare)
}

func BenchmarkTenfold(b *testing.B) {
	command := buildCommand(b)
	small := writePair(b, func(data []byte) []byte { return multiplied(b, data, 1) })
	large := writePair(b, func(data []byte) []byte { return multiplied(b, data, 10) })
	costs := alternate(b,
		[]string{command, "diff", large[0], large[1], "--format", "json"},
		[]string{command, "diff", small[0], small[1], "--format", "json"})
	hold(b, costs[0], costs[1], maxTenfoldCost, maxTenfoldCost)
}

// BenchmarkCompare is for profiles: loading and comparing, in this process.
func BenchmarkCompare(b *testing.B) {
	old, new := string(testdocs.Read(b, benchPair[0])), string(testdocs.Read(b, benchPair[1]))
	b.ReportAllocs()
	for b.Loop() {
		if _, err := Compare(parse(b, old), parse(b, new)); err != nil {
			b.Fatal(err)
		}
	}
}

type cost struct{ seconds, megabytes float64 }

func hold(b *testing.B, got, base cost, maxCPU, maxMemory float64) {
	cpu, memory := got.seconds/base.seconds, got.megabytes/base.megabytes
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(got.seconds*1000, "cpu-ms")
	b.ReportMetric(got.megabytes, "peak-MB")
	b.ReportMetric(cpu, "cpu-ratio")
	b.ReportMetric(memory, "peak-ratio")
	if cpu > maxCPU || memory > maxMemory {
		b.Errorf("%.2f of the CPU time and %.2f of the peak memory; the targets are %v and %v", cpu, memory, maxCPU, maxMemory)
	}
}

// alternate runs two commands in turn, at least five times, and gives the medians.
func alternate(b *testing.B, commands ...[]string) (medians [2]cost) {
	var seconds, megabytes [2][]float64
	round := func() {
		for i, command := range commands {
			c := measure(b, command)
			seconds[i], megabytes[i] = append(seconds[i], c.seconds), append(megabytes[i], c.megabytes)
		}
	}
	for b.Loop() {
		round()
	}
	for len(seconds[0]) < 5 {
		round()
	}
	median := func(all []float64) float64 { return slices.Sorted(slices.Values(all))[len(all)/2] }
	for i := range medians {
		medians[i] = cost{median(seconds[i]), median(megabytes[i])}
	}
	return medians
}

const measureVariable = "OCSNAP_TEST_MEASURE"

// measure goes through a fresh copy of this program, because a child's peak
// memory starts from its parent's.
func measure(b *testing.B, command []string) (c cost) {
	between := exec.Command(os.Args[0], command...)
	between.Env = append(os.Environ(), measureVariable+"=1")
	out, err := between.CombinedOutput()
	if _, scanErr := fmt.Sscan(string(out), &c.seconds, &c.megabytes); err != nil || scanErr != nil {
		b.Fatalf("%s: %v\n%s", command, errors.Join(err, scanErr), out)
	}
	return c
}

func init() {
	if os.Getenv(measureVariable) == "" {
		return
	}
	cmd := exec.Command(os.Args[1], os.Args[2:]...)
	cmd.Stderr = os.Stderr
	if err := cmd.Run(); err != nil && cmd.ProcessState.ExitCode() != 1 {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	peak := float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1024
	if runtime.GOOS == "darwin" {
		peak /= 1024
	}
	fmt.Fprintln(os.Stdout, (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds(), peak)
	os.Exit(0)
}

func buildCommand(b *testing.B) string {
	path := filepath.Join(b.TempDir(), "ocsnap")
	if out, err := exec.Command("go", "build", "-o", path, "../../cmd/ocsnap").CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	return path
}

func writePair(b *testing.B, edit func([]byte) []byte) (files [2]string) {
	for i, name := range benchPair {
		files[i] = filepath.Join(b.TempDir(), name+".json")
		if err := os.WriteFile(files[i], edit(testdocs.Read(b, name)), 0o644); err != nil {
			b.Fatal(err)
		}
	}
	return files
}

// multiplied returns n copies of a document in one. Each has its own routes,
// components and property names, so that interning cannot fold them.
func multiplied(b *testing.B, data []byte, n int) []byte {
	paths, schemas := object{}, object{}
	var d draft
	for i := range n {
		prefix := fmt.Sprint("v", i)
		d = readDraft(b, data)
		d.renameComponents(func(name string) string { return prefix + name })
		eachObject(d, func(o object) { prefixNames(o, prefix) })
		maps.Copy(schemas, d.at("/components/schemas"))
		for path, item := range d.at("/paths") {
			paths["/"+prefix+path] = item
		}
	}
	d["paths"], d.at("/components")["schemas"] = paths, schemas
	return []byte(encode(d))
}

func prefixNames(o object, prefix string) {
	if id, ok := o["operationId"].(string); ok {
		o["operationId"] = prefix + id
	}
	properties, ok := o["properties"].(object)
	if !ok {
		return
	}
	for _, name := range slices.Collect(maps.Keys(properties)) {
		move(properties, name, prefix+name)
	}
	required, _ := o["required"].([]any)
	for i, name := range required {
		required[i] = prefix + name.(string)
	}
}
