package report

import (
	"bytes"
	"encoding/xml"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	goldhtml "github.com/yuin/goldmark/renderer/html"
)

var element = regexp.MustCompile(`<[a-z][a-z0-9]*`)

// elements returns the HTML elements that GitHub's markdown makes of a text.
func elements(t *testing.T, markdown string) []string {
	t.Helper()
	var out bytes.Buffer
	md := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(goldhtml.WithUnsafe()))
	if err := md.Convert([]byte(markdown), &out); err != nil {
		t.Fatal(err)
	}
	return element.FindAllString(out.String(), -1)
}

func TestForeignTextMakesNoMarkdown(t *testing.T) {
	for name, page := range map[string]func(x string) string{
		"result": func(x string) string { return render(t, Of(sampleResult(x)).Markdown) },
		"review": func(x string) string { return render(t, Of(sampleReview(x)).Markdown) },
		"matrix": func(x string) string { return render(t, Of(sampleMatrix(x)).Markdown) },
	} {
		if got, want := elements(t, page(hostile)), elements(t, page(" harmless\nlines")); !slices.Equal(got, want) {
			t.Errorf("%s: foreign text changed the elements\n got %v\nwant %v", name, got, want)
		}
	}
	for _, text := range []string{"- item", "1. item", "+ item", "---", "# head", "> quote", "    code", "a@example.invalid", "~~x~~"} {
		if got := elements(t, mdText(text)); !slices.Equal(got, []string{"<p"}) {
			t.Errorf("%q became %v", text, got)
		}
	}
}

func TestForeignTextDoesNotDriveTheTerminal(t *testing.T) {
	for name, text := range map[string]string{
		"run":    render(t, verbose(Of(sampleRun(hostile))).Text),
		"gate":   render(t, Of(*sampleResult(hostile).Gate).Text),
		"review": render(t, verbose(Of(sampleReview(hostile))).Text),
		"matrix": render(t, Of(sampleMatrix(hostile)).Text),
	} {
		if strings.ContainsAny(text, "\x1b\x00\r\u202e") || !strings.Contains(text, `\u001b[2J`) {
			t.Errorf("%s: a control character got through, or was not shown:\n%q", name, text)
		}
	}
}

func TestForeignTextMakesNoAnnotation(t *testing.T) {
	annotations := func(x string) []string {
		text := render(t, inFolder(Of(sampleResult(x))).Annotations)
		return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' })
	}
	got, want := annotations(hostile), annotations("")
	if len(got) != len(want) {
		t.Fatalf("%d lines, want %d:\n%s", len(got), len(want), strings.Join(got, "\n"))
	}
	command := regexp.MustCompile(`^::error file=sdk/spec/[^:,]+,title=[^:,]+::`)
	for _, line := range got {
		if !command.MatchString(line) {
			t.Errorf("not one plain command: %s", line)
		}
	}
}

func TestForeignTextMakesNoXML(t *testing.T) {
	var suites junitSuites
	text := render(t, Of(sampleResult(hostile)).JUnit)
	if err := xml.Unmarshal([]byte(text), &suites); err != nil {
		t.Fatal(err)
	}
	if want := (junitCounts{Tests: 10, Failures: 3, Errors: 1}); suites.junitCounts != want {
		t.Errorf("got %+v, want %+v", suites.junitCounts, want)
	}
	if skipped := regexp.MustCompile(`<(\w+) [^>]*skipped="1"`).FindAllStringSubmatch(text, -1); len(skipped) != 1 || skipped[0][1] != "testsuite" {
		t.Errorf("the skipped case is counted in %v", skipped)
	}
}
