package changes

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var shortReference = regexp.MustCompile(`@(\w+)`)

// A writtenCase is one paragraph of a file in testdata/schemas:
//
//	# what it shows
//	old: a schema, or a map of components with one named Root
//	new: the same
//	request: the findings when a client sends it, as summarise has them
//	response: the findings when a server does
//	says: text that some message or hint has
//	proved at: the pointer of every witness
//	sent: the serialised form of some witness
//
// A schema is written in YAML's flow style, and "@X" is a reference to X.
type writtenCase struct {
	name   string
	fields map[string]string
}

func readCases(t *testing.T, folder string) []writtenCase {
	files, err := filepath.Glob(filepath.Join("testdata", folder, "*.txt"))
	if err != nil || len(files) == 0 {
		t.Fatalf("no cases in %s: %v", folder, err)
	}
	var cases []writtenCase
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		text := strings.NewReplacer("\r", "", "\n  ", " ").Replace(string(data))
		text = shortReference.ReplaceAllString(text, `{$$ref: "#/components/schemas/$1"}`)
		for paragraph := range strings.SplitSeq(strings.TrimSpace(text), "\n\n") {
			title, rest, _ := strings.Cut(paragraph, "\n")
			c := writtenCase{strings.TrimPrefix(title, "# "), map[string]string{}}
			for line := range strings.Lines(rest) {
				key, value, _ := strings.Cut(line, ":")
				c.fields[key] = strings.TrimSpace(value)
			}
			cases = append(cases, c)
		}
	}
	return cases
}

func (c writtenCase) check(t *testing.T, field string, report Report) {
	t.Helper()
	var want []string
	if c.fields[field] != "none" {
		want = slices.Sorted(strings.SplitSeq(c.fields[field], ", "))
	}
	if diff := cmp.Diff(want, summarise(report)); diff != "" {
		t.Errorf("%s (-want +got):\n%s%s", field, diff, encode(report))
	}
	if sent := c.fields["sent"]; sent != "" && !slices.ContainsFunc(report.Findings, func(f Finding) bool { return f.Serialised != nil && *f.Serialised == sent }) {
		t.Errorf("%s: no witness is sent as %q in %s", field, sent, encode(report))
	}
	if at := c.fields["proved at"]; at != "" && slices.ContainsFunc(report.Findings, func(f Finding) bool { return f.AllowedBy != "" && f.NewPointer != at }) {
		t.Errorf("%s: a witness is not of %s in %s", field, at, encode(report))
	}
	says := c.fields["says"]
	if says != "" && !slices.ContainsFunc(report.Findings, func(f Finding) bool { return strings.Contains(f.Message+"; "+f.Hint, says) }) {
		t.Errorf("%s: nothing says %q in %s", field, says, encode(report))
	}
}

func (c writtenCase) compareAs(t *testing.T, dir direction) Report {
	t.Helper()
	docs := each(two[string]{c.fields["old"], c.fields["new"]}, func(components string) string {
		if !strings.HasPrefix(components, "{Root:") {
			components = "{Root: " + components + "}"
		}
		return "# YAML\n" + strings.ReplaceAll(using(dir, components), "\t", " ")
	})
	return compare(t, parse(t, docs[was]), parse(t, docs[now]))
}

func TestSchemas(t *testing.T) {
	for _, c := range readCases(t, "schemas") {
		t.Run(c.name, func(t *testing.T) {
			for _, dir := range []direction{request, response} {
				c.check(t, dir.String(), c.compareAs(t, dir))
			}
		})
	}
}

// A case in testdata/operations has, as old and new, the top-level members of
// a document or else the members of the operation GET /a/{id}. Its findings
// are under "want".
func (c writtenCase) compareDocuments(t *testing.T) Report {
	t.Helper()
	docs := each(two[string]{c.fields["old"], c.fields["new"]}, func(members string) string {
		if !strings.Contains(members, "paths:") {
			members = `paths: {"/a/{id}": {get: {operationId: a, ` + members + `}}}`
		}
		if !strings.HasPrefix(members, "openapi:") {
			members = `openapi: "3.1.0", ` + members
		}
		return "# YAML\n{info: {title: t, version: '1'}, " + members + "}"
	})
	return compare(t, parse(t, docs[was]), parse(t, docs[now]))
}

func TestOperations(t *testing.T) {
	for _, c := range readCases(t, "operations") {
		t.Run(c.name, func(t *testing.T) { c.check(t, "want", c.compareDocuments(t)) })
	}
}

func TestEveryRuleHasACase(t *testing.T) {
	var expected []string
	for _, c := range append(readCases(t, "schemas"), readCases(t, "operations")...) {
		expected = append(expected, strings.Fields(c.fields["request"]+" "+c.fields["response"]+" "+c.fields["want"])...)
	}
	for _, rule := range Rules() {
		if !slices.Contains(expected, rule.ID) {
			t.Errorf("no case has a finding of %s", rule.ID)
		}
	}
}
