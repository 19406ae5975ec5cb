package suite_test

import (
	"bytes"
	"cmp"
	"flag"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sergi/go-diff/diffmatchpatch"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/suite"
	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/project/correction"
	"github.com/ocsnap/ocsnap/internal/project/export"
	"github.com/ocsnap/ocsnap/internal/testrig/overlaytest"
	"github.com/ocsnap/ocsnap/internal/testrig/testdocs"
	"github.com/ocsnap/ocsnap/internal/traffic"
	"github.com/ocsnap/ocsnap/internal/traffic/recorded"
)

var exportLive = flag.Bool("export-live", false, "run the whole suite against the exports of 2.1.2 and 2.2.5")

// exportSources names the test document of each release.
var exportSources = map[string]string{
	"2.1.2": "npm-2.1.2-restored", "2.1.4": "npm-2.1.4-restored", "2.2.5": "served-2.2.5", "1.18.29": "served-1.18.29",
}

// exported is a release's export in each of its forms.
type exported struct {
	*export.Export
	source, document []byte
	model            *api.Model
}

var exports = map[string]exported{}

// exportOf must not be called by a parallel test.
func exportOf(t *testing.T, version string) exported {
	t.Helper()
	if _, made := exports[version]; !made {
		exports[version] = makeExport(t, suite.Sources{}, version, false)
	}
	return exports[version]
}

func makeExport(t *testing.T, from suite.Sources, version string, selected bool) exported {
	t.Helper()
	source := testdocs.Read(t, exportSources[version])
	from.Spec = filepath.Join(t.TempDir(), "source.json")
	check(t, os.WriteFile(from.Spec, source, 0o644))
	made, err := from.Export(t.Context(), version, selected)
	check(t, err)
	document, err := made.Document()
	check(t, err)
	return exported{made, source, document, modelOf(t, document)}
}

func modelOf(t *testing.T, document []byte) *api.Model {
	t.Helper()
	doc, err := contract.Parse("document", document)
	check(t, err)
	return api.Of(doc)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (e exported) requireOverlay(t *testing.T) {
	t.Helper()
	actions, err := e.Overlay()
	check(t, err)
	if bytes.Contains(actions, []byte("(respelling consequence)")) {
		t.Errorf("an action for %s has no reason of its own", e.Server)
	}
	if diff := overlaytest.Diff(t, e.source, actions, e.document); diff != "" {
		t.Errorf("the Overlay of %s does not give the export:\n%.3000s", e.Server, diff)
	}
}

func TestTheOverlayGivesTheExport(t *testing.T) {
	for _, version := range []string{"2.1.2", "2.2.5"} {
		exportOf(t, version).requireOverlay(t)
	}
}

func TestASelectedExportIsPartOfTheWhole(t *testing.T) {
	dir := t.TempDir()
	check(t, os.Mkdir(filepath.Join(dir, "spec"), 0o755))
	check(t, os.WriteFile(filepath.Join(dir, "spec", "curation.json"), []byte(`{"selected":["fs.read","session.create","event.subscribe"]}`), 0o644))
	from, err := suite.In(t.Context(), dir)
	check(t, err)
	part, whole := makeExport(t, from, "2.1.2", true), exportOf(t, "2.1.2")
	part.requireOverlay(t)
	if got := len(part.model.Operations()); got != 3 || part.model.Find("GET /api/fs/read/*") == nil {
		t.Errorf("it has %d operations: %v", got, part.model.Operations())
	}
	schemas := part.model.Document.At("/components/schemas")
	if reached := len(part.model.Components()); reached != schemas.Len() {
		t.Errorf("it has %d schemas, and reaches %d", schemas.Len(), reached)
	}
	for name, schema := range schemas.Members() {
		got, _ := schema.MarshalJSON()
		if want, _ := whole.model.Document.At(schema.Pointer()).MarshalJSON(); !bytes.Equal(got, want) {
			t.Errorf("%s is not as in the whole export", name)
		}
	}
}

func changedLines(old, new []byte) (n int) {
	differ := diffmatchpatch.New()
	differ.DiffTimeout = 0
	a, b, _ := differ.DiffLinesToRunes(string(old), string(new))
	for _, d := range differ.DiffMainRunes(a, b, false) {
		if d.Type != diffmatchpatch.DiffEqual {
			n += len([]rune(d.Text))
		}
	}
	return n
}

func TestAnExportChangesOnlyWithItsSource(t *testing.T) {
	old, next := exportOf(t, "2.1.2"), exportOf(t, "2.1.4")
	if again := makeExport(t, suite.Sources{}, "2.1.2", false); !bytes.Equal(again.document, old.document) {
		t.Error("two exports of one input differ")
	}
	ofSources, ofExports := changedLines(old.source, next.source), changedLines(old.document, next.document)
	t.Logf("2.1.2 to 2.1.4 changes %d lines of the snapshot, and %d of the export", ofSources, ofExports)
	if ofExports == 0 || ofExports > ofSources*3/2 || next.Baseline != "2.1.2" {
		t.Errorf("%d lines changed, against %d of the snapshot; carried from %q", ofExports, ofSources, next.Baseline)
	}
}

func TestEveryBuiltinCorrectionHasItsEvidenceAndApplies(t *testing.T) {
	data, err := os.ReadFile("corrections.json")
	check(t, err)
	corrections, err := correction.Builtin(data)
	check(t, err)
	var edits []export.Edit
	for _, version := range []string{"2.1.2", "2.2.5", "1.18.29"} {
		edits = append(edits, exportOf(t, version).Edits...)
	}
	for _, c := range corrections {
		for _, cited := range c.Evidence {
			held := func(e correction.Evidence) bool {
				return e.Case == cited.Case && e.Tolerance == cited.Tolerance && cmp.Or(cited.Mismatch, e.Mismatch) == e.Mismatch
			}
			if !slices.ContainsFunc(edits, func(e export.Edit) bool { return e.Rule == c.ID && slices.ContainsFunc(e.Evidence, held) }) {
				t.Errorf("on no recorded release does %s apply by its %s", c.ID, cited)
			}
		}
	}
}

func TestEveryBuiltinToleranceIsCorrectedOrAdvised(t *testing.T) {
	known, err := suite.Known()
	check(t, err)
	for _, version := range []string{"2.1.2", "2.2.5"} {
		e := exportOf(t, version)
		for _, tolerated := range known.Set().Baseline(version, "2.x").Tolerances {
			corrected := slices.ContainsFunc(e.Edits, func(edit export.Edit) bool {
				return edit.Kind == export.Correction && slices.ContainsFunc(edit.Evidence, func(e correction.Evidence) bool { return e.Cites(tolerated) })
			})
			descriptions := e.model.Document.At("/info/description").Text()
			for _, op := range e.model.Operations() {
				descriptions += op.Node.Get("description").Text()
			}
			if !corrected && !strings.Contains(descriptions, strings.TrimSpace(tolerated.Reason+" "+tolerated.Advice)) {
				t.Errorf("the export of %s has nothing of %s: %s", version, tolerated.Case, tolerated.Mismatch)
			}
		}
	}
}

func TestWhatAnExportSays(t *testing.T) {
	const read, location = "/paths/~1api~1fs~1read~1{path}/get", "/paths/~1api~1location/get"
	for _, c := range []struct{ version, pointer, want string }{
		{"2.1.2", "/components/securitySchemes/basicAuth/scheme", `"basic"`},
		{"2.1.2", location + "/security", `[{"basicAuth":[]}]`},
		{"2.1.2", "/paths/~1auth~1connect~1{code}/get/security", `[]`},
		{"2.1.2", "/paths/~1api~1event/get/responses/200/content/text~1event-stream/schema", `{"$ref":"#/components/schemas/V2Event"}`},
		{"2.1.2", "/paths/~1api~1pty~1{ptyID}~1connect-token/post/parameters/1/required", `true`},
		{"2.1.2", read + "/parameters/2/name", `"path"`},
		{"2.1.2", read + "/responses/200/content/*~1*/schema/format", `"binary"`},
		{"2.1.2", location + "/responses/5XX/x-ocsnap-fault", `true`},
		{"2.1.2", location + "/responses/500", ``},
		{"2.1.2", "/info/license/identifier", `"MIT"`},
		{"2.2.5", "/paths/~1api~1experimental~1client-mcp/get/parameters/0/style", `"deepObject"`},
		{"1.18.29", "/paths/~1agent/get/security", `[{"basicAuth":[]}]`},
		{"1.18.29", read + "/operationId", `"v2.fs.read"`},
	} {
		var got []byte
		if node := exportOf(t, c.version).model.Document.At(c.pointer); node != nil {
			got, _ = node.MarshalJSON()
		}
		if string(got) != c.want {
			t.Errorf("%s has %s at %s, want %s", c.version, got, c.pointer, c.want)
		}
	}
	doc := exportOf(t, "2.1.2").model.Document
	if refused, err := doc.Validate(location+"/parameters/0/schema", []byte(`{"directory":null}`)); err != nil || len(refused) == 0 {
		t.Errorf("a null directory is allowed: %v", err)
	}
	for name, allowed := range map[string]bool{"form.created.Form.Fields": true, "Form.Fields": false} {
		if refused, err := doc.Validate("/components/schemas/"+name, []byte(`[{"key":"n","type":"number","minimum":null}]`)); err != nil || allowed != (len(refused) == 0) {
			t.Errorf("a null minimum in %s: %v %v", name, refused, err)
		}
	}
}

func TestAnswersAreJudgedByAnExport(t *testing.T) {
	for _, c := range []struct {
		version, path   string
		status          int
		mediaType, body string
		want            traffic.Rule
	}{
		{"2.1.2", "/api/fs/read/a/b.json", 200, "application/json", `{"a"`, ""},
		{"2.1.2", "/api/session/ses_1", 404, "", "", ""},
		{"2.1.2", "/api/session/ses_1", 404, "text/html", "<p>", traffic.RuleMediaType},
		{"2.1.2", "/api/session/ses_1", 404, "application/json", "{}", traffic.RuleSchema},
		{"2.1.2", "/api/location", 500, "", "", traffic.RuleFault},
		{"2.1.2", "/api/info", 500, "", "", traffic.RuleUndeclared},
		{"1.18.29", "/vcs", 200, "application/json", `{"branch":null}`, ""},
		{"1.18.29", "/vcs", 200, "application/json", `{"branch":1}`, traffic.RuleSchema},
	} {
		trace, _ := checkerOf(exportOf(t, c.version).model).Trace(traffic.Sent{Method: http.MethodGet, URI: c.path})
		found := trace.Answered(traffic.Answer{Status: c.status, Header: http.Header{"Content-Type": {c.mediaType}}, Body: []byte(c.body)})
		if got := append(found, traffic.Finding{})[0].Rule; got != c.want {
			t.Errorf("%+v: got %v", c, found)
		}
	}
}

func checkerOf(model *api.Model) *traffic.Checker {
	return traffic.NewChecker(model, &traffic.Redactor{})
}

// aboutTheDocument holds for what a true document leaves no room for.
func aboutTheDocument(rule traffic.Rule) bool {
	return slices.Contains([]traffic.Rule{
		traffic.RuleUndeclared, traffic.RuleRequired, traffic.RuleMediaType, traffic.RuleSchema, traffic.RuleErrorShape, traffic.RuleUnchecked,
	}, rule)
}

// rejudge returns what a document finds wrong with the answers and events that a run kept.
func rejudge(model *api.Model, run *runfile.Run) (found []traffic.Finding) {
	checker := checkerOf(model)
	var exchanges []recorded.Exchange
	for _, op := range run.Operations {
		exchanges = append(exchanges, op.Examples...)
	}
	for _, c := range run.Cases {
		for _, m := range c.Mismatches {
			if m.Exchange != nil {
				exchanges = append(exchanges, *m.Exchange)
			}
		}
	}
	for _, x := range exchanges {
		op := model.Find(x.Operation)
		if op == nil || x.Response == nil || x.Response.Status == http.StatusSwitchingProtocols || x.Response.Body != nil && x.Response.Body.Truncated {
			continue
		}
		answer := traffic.Answer{Status: x.Response.Status, Header: http.Header{}, Body: []byte(x.Response.Body.Content())}
		for _, h := range x.Response.Headers {
			answer.Header.Add(h.Name, h.Value)
		}
		trace, _ := checker.Trace(traffic.Sent{Method: op.Method, URI: op.Fill(slices.Repeat([]string{"~"}, len(op.Slots())))})
		found = append(found, trace.Answered(answer)...)
		for _, frame := range x.Frames {
			if frame.Kind == recorded.EventFrame && frame.Event == "" && !frame.Data.Truncated {
				found = append(found, rejudgeEvent(trace, frame.Data.Content())...)
			}
		}
	}
	for _, event := range run.Events {
		if event.Sample != "" && event.Type != "log.synced" {
			trace, _ := checker.Trace(traffic.Sent{Method: http.MethodGet, URI: "/api/event"})
			found = append(found, rejudgeEvent(trace, event.Sample)...)
		}
	}
	return slices.DeleteFunc(found, func(f traffic.Finding) bool { return !aboutTheDocument(f.Rule) })
}

func rejudgeEvent(trace *traffic.Trace, data string) []traffic.Finding {
	_, found, _ := trace.Events(strings.NewReader("data: " + data + "\n\n")).Next()
	return found
}

// requireExportAgrees stands in for a second whole run, which -export-live makes.
func requireExportAgrees(t *testing.T, run *runfile.Run) {
	t.Helper()
	e := makeExport(t, suite.Sources{}, run.Server.Version, false)
	if found := rejudge(modelOf(t, e.source), run); len(found) < 10 {
		t.Errorf("against the snapshot, judging again finds only %v", found)
	}
	for _, f := range rejudge(e.model, run) {
		t.Errorf("against the export: %s: %s", f.Operation, f.Message())
	}
}

func TestTheServerKeepsItsExport(t *testing.T) {
	if !*exportLive {
		t.Skip("costs two whole runs; give -export-live")
	}
	for _, version := range []string{"2.1.2", "2.2.5"} {
		t.Run(version, func(t *testing.T) {
			e, path := exportOf(t, version), filepath.Join(t.TempDir(), "export.json")
			check(t, os.WriteFile(path, e.document, 0o644))
			o, err := suite.Complete(runner.Options{Server: version, Seed: suite.DefaultSeed}, suite.Sources{Spec: path, Tolerances: suite.None})
			check(t, err)
			run, err := runner.Run(t.Context(), o)
			check(t, err)
			for _, c := range run.Cases {
				lacking, isLacking := strings.CutPrefix(c.Reason, "the document has no ")
				if c.Outcome == runfile.Error || isLacking && modelOf(t, e.source).Find(lacking) != nil {
					t.Errorf("%s: %s: %s", c.ID, c.Outcome, c.Reason)
				}
				for _, m := range c.Mismatches {
					if aboutTheDocument(m.Rule) || strings.Contains(m.Message, "not declared") {
						t.Errorf("%s: %s", c.ID, m.Message)
					}
				}
			}
		})
	}
}
