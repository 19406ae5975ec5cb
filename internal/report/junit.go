package report

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/project/checks"
	"github.com/ocsnap/ocsnap/internal/terminal/plain"
)

type (
	junitSuites struct {
		XMLName xml.Name `xml:"testsuites"`
		Name    string   `xml:"name,attr"`
		junitCounts
		Suites []junitSuite `xml:"testsuite"`
	}
	junitSuite struct {
		Name string `xml:"name,attr"`
		junitCounts
		Skipped int         `xml:"skipped,attr"` // JUnit's schemas have it only here
		Cases   []junitCase `xml:"testcase"`
	}
	junitCounts struct {
		Tests    int `xml:"tests,attr"`
		Failures int `xml:"failures,attr"`
		Errors   int `xml:"errors,attr"`
	}
	junitCase struct {
		Name    string        `xml:"name,attr"`
		Class   string        `xml:"classname,attr"`
		File    string        `xml:"file,attr,omitempty"`
		Line    int           `xml:"line,attr,omitempty"`
		Time    string        `xml:"time,attr,omitempty"`
		Failure *junitMessage `xml:"failure"`
		Error   *junitMessage `xml:"error"`
		Skipped *junitMessage `xml:"skipped"`
		Output  string        `xml:"system-out,omitempty"`
	}
	junitMessage struct {
		Message string `xml:"message,attr"`
		Text    string `xml:",chardata"`
	}
)

// JUnit writes a test case for each stage and each conformance case, or for each finding of a diff.
func (r Report) JUnit(w io.Writer) error {
	all := junitSuites{Name: "ocsnap"}
	for _, g := range groupBy(r.tests, func(c junitCase) string { return c.Class }) {
		suite := junitSuite{Name: g.Name, Cases: g.Items, Skipped: len(where(g.Items, func(c junitCase) bool { return c.Skipped != nil }))}
		for i, c := range g.Items {
			if c.File != "" {
				suite.Cases[i].File = filepath.ToSlash(r.place(problem{File: c.File}))
			}
			suite.add(c)
			all.add(c)
		}
		all.Suites = append(all.Suites, suite)
	}
	data, err := xml.MarshalIndent(all, "", "  ")
	if err != nil {
		return err
	}
	_, err = io.WriteString(w, plain.Output(xml.Header+string(data)+"\n"))
	return err
}

func (p proof) tests() []junitCase {
	tests := each(p.stages, func(stage checks.Stage) junitCase {
		findings := each(stage.Findings, checks.Finding.String)
		return junitCase{Name: stage.Name, Class: "gate", Failure: newJUnitMessage(findings...), Error: newJUnitMessage(stage.Error)}
	})
	if p.run == nil {
		return tests
	}
	if p.run.GateUnrecorded() {
		tests = append(tests, junitCase{Name: "stages", Class: "gate", Skipped: newJUnitMessage(gateUnrecorded)})
	}
	if p.run.Scope != nil {
		tests = append(tests, junitCase{Name: "scope", Class: "conformance", Skipped: newJUnitMessage(leftOut(p.run.Scope))})
	}
	if p.run.BorrowedFrom != nil {
		tests = append(tests, junitCase{Name: "own event schemas", Class: "conformance", Skipped: newJUnitMessage(p.run.borrowing())})
	}
	if p.run.StandIn != nil {
		tests = append(tests, junitCase{Name: "own server", Class: "conformance", Skipped: newJUnitMessage(standInWords(p.run.Run))})
	}
	if p.run.Verdict() == runfile.Error {
		tests = append(tests, junitCase{Name: "run", Class: "conformance", Error: newJUnitMessage(p.run.headline())})
	}
	return append(tests, each(p.run.Cases, caseTest)...)
}

// caseTest passes a tolerated case, with its mismatches as output.
func caseTest(c runfile.Case) junitCase {
	test := junitCase{Name: plain.Line(c.ID), Class: "conformance." + plain.Line(family(c.ID)), Time: fmt.Sprintf("%.3f", c.Seconds)}
	lines := failures(c)
	for _, m := range c.Mismatches {
		if m.Tolerance != nil {
			test.Output += plain.Text(fmt.Sprintf("tolerated: %s (%s)\n", m.Message, m.Tolerance.Reason))
		} else if more := withLog(m.Reproduce, m.Exchange); more != "" {
			lines = appendNew(lines, more)
		}
	}
	if len(c.Stale) > 0 {
		lines = append(lines, retireAdvice)
	}
	switch c.Outcome {
	case runfile.Fail:
		test.Failure = newJUnitMessage(append(lines, "claim: "+c.Claim)...)
	case runfile.Error:
		test.Error = newJUnitMessage(cmp.Or(c.Reason, "error"))
	case runfile.Skipped:
		test.Skipped = newJUnitMessage(cmp.Or(c.Reason, "skipped"))
	}
	return test
}

func newJUnitMessage(lines ...string) *junitMessage {
	if strings.Join(lines, "") == "" {
		return nil
	}
	first, _, _ := strings.Cut(lines[0], "\n")
	return &junitMessage{plain.Line(first), plain.Text(strings.Join(lines, "\n"))}
}

func (n *junitCounts) add(c junitCase) {
	n.Tests++
	switch {
	case c.Failure != nil:
		n.Failures++
	case c.Error != nil:
		n.Errors++
	}
}
