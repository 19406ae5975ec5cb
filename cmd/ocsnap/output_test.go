package main

import (
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

// hostile would act on a terminal, a page or a CI runner if it were not kept text.
const hostile = "canary\n::error::owned\n  ::stop-commands::x ##[error]owned ##vso[task.complete]\x1b[2J\u009b\u202e\r::error::owned"

var acts = regexp.MustCompile(`(?m)^\s*::|##[a-z]*\[|[\x1b\x{9b}\x{202e}\r]`)

// hostileProject is this repository's spec and some files beside it, with
// hostile text wherever a user, a document or a server can put text.
func hostileProject(t *testing.T) string {
	dir := t.TempDir()
	if err := os.CopyFS(filepath.Join(dir, "spec"), os.DirFS("../../spec")); err != nil {
		t.Fatal(err)
	}
	quoted, _ := json.Marshal(hostile)
	x := strings.Trim(string(quoted), `"`)
	write := func(name, text string) {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(strings.ReplaceAll(text, "<X>", x)), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	for name, key := range map[string]string{
		"curation.json": "reason", "tolerances.json": "reason", "source-watch.json": "text",
		"patches/001-sse-payloads.json": "retirement", "receipt.json": "releaseTag",
	} {
		data, err := os.ReadFile(filepath.Join(dir, "spec", name))
		if err != nil {
			t.Fatal(err)
		}
		write("spec/"+name, strings.ReplaceAll(string(data), `"`+key+`": "`, `"`+key+`": "<X>`))
	}
	const document = `{"openapi":"3.1.0","info":{"title":"<X>","version":"1"},"paths":{"/<X>":{"get":{"operationId":"<X>","responses":{"200":{
		"description":"","content":{"application/json":{"schema":{"type":"object","required":["<X>"],"properties":{"<X>":{"type":"string"}}}}}}}}}}}`
	write("old.json", document)
	write("new.json", strings.Replace(document, `"string"`, `"integer"`, 1))
	write("broken.json", strings.Replace(document, `"type":"string"`, `"$ref":"#/<X>"`, 1))
	write("run.json", `{"format":"ocsnap/run","formatVersion":1,"server":{"version":"<X>"},"document":{"name":"<X>"},"seal":"<X>","aborted":"<X>",
		"gate":{"outcome":"fail","snapshot":"<X>","stages":[{"name":"<X>","outcome":"fail","findings":[{"subject":"<X>","message":"<X>"}]}]},
		"cases":[{"id":"<X>","claim":"<X>","outcome":"fail","reason":"<X>","mismatches":[{"message":"<X>","detail":"<X>","exchange":{"curl":"<X>"}}]}],
		"operations":[{"id":"<X>","method":"<X>","path":"<X>","transport":"<X>","declared":["<X>"]}],"events":[{"type":"<X>","seen":1}]}`)
	return dir
}

func TestTextStaysTextInEveryCommand(t *testing.T) {
	dir := hostileProject(t)
	t.Setenv("GITHUB_STEP_SUMMARY", filepath.Join(dir, "out", "summary.md"))
	check := func(args ...string) {
		t.Helper()
		var out strings.Builder
		run(t.Context(), append([]string{"-C", dir}, args...), &out, &out)
		// Our own annotations are the one kind of command that is meant.
		text := regexp.MustCompile(`(?m)^::(error|warning) file=`).ReplaceAllString(out.String(), "")
		if found := acts.FindString(text); found != "" || !strings.Contains(text, "canary") {
			t.Errorf("%q: %q got through, or the text was not shown:\n%.600q", args, found, text)
		}
	}
	for line, formats := range map[string]string{
		"diff old.json new.json":               "text json markdown sarif",
		"diff old.json broken.json":            "text",
		"inventory --spec old.json":            "text json",
		"inventory -v --spec old.json":         "text",
		"pins":                                 "json",
		"patch list":                           "text json",
		"receipt":                              "text json",
		"receipt attest":                       "text",
		"report run.json --out out":            "text json markdown html junit sarif",
		"report run.json run.json --out out/m": "text json markdown html",
		"tolerances":                           "text json",
		"tolerances draft run.json --file drafts.json": "text",
		"verify":     "text json",
		"watch list": "text json",
	} {
		for format := range strings.FieldsSeq(formats) {
			check(append(strings.Fields(line), "--format", format)...)
		}
	}
	check("report", "run.json", "--format", "github")

	var walk func(*cobra.Command)
	walk = func(cmd *cobra.Command) {
		check(append(strings.Fields(cmd.CommandPath())[1:], "--"+hostile)...)
		for _, sub := range cmd.Commands() {
			walk(sub)
		}
	}
	walk((&app{}).root())

	err := filepath.WalkDir(filepath.Join(dir, "out"), func(path string, entry fs.DirEntry, err error) error {
		if data, _ := os.ReadFile(path); acts.Match(data) {
			t.Errorf("%s holds %q", entry.Name(), acts.Find(data))
		}
		return err
	})
	if err != nil {
		t.Error(err)
	}
}

func TestJSONKeepsTheValueOfTextThatIsSpelledOut(t *testing.T) {
	var out strings.Builder
	run(t.Context(), []string{"-C", hostileProject(t), "report", "run.json", "--format", "json"}, &out, io.Discard)
	var got struct{ Seal string }
	if err := json.Unmarshal([]byte(out.String()), &got); err != nil || got.Seal != hostile {
		t.Errorf("got %q, %v", got.Seal, err)
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errors.New("no space left on device") }

func TestAFailedWriteToStdoutIsNoSuccess(t *testing.T) {
	dir := hostileProject(t)
	for _, line := range []string{"--help", "--version", "diff --rules", "verify", "report run.json --fixtures fixtures", "report run.json --format github"} {
		var complaint strings.Builder
		code := run(t.Context(), append(strings.Fields(line), "-C", dir), fullDisk{}, &complaint)
		if code != exitUndecided || !strings.Contains(complaint.String(), "no space left") {
			t.Errorf("%s: exit %d, %q", line, code, complaint.String())
		}
	}
}
