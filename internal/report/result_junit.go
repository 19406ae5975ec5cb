package report

import (
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"github.com/ocsnap/ocsnap/internal/conform/runfile"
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
		Cases []junitCase `xml:"testcase"`
	}
	junitCounts struct {
		Tests    int `xml:"tests,attr"`
		Failures int `xml:"failures,attr"`
		Errors   int `xml:"errors,attr"`
		Skipped  int `xml:"skipped,attr"`
	}
	junitCase struct {
		Name    string        `xml:"name,attr"`
		Class   string        `xml:"classname,attr"`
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

// ResultJUnit writes junit.xml. A tolerated case passes, with its mismatches
// as output.
func ResultJUnit(w io.Writer, r Result) error {
	var cases []junitCase
	for _, stage := range r.stages() {
		var lines []string
		for _, f := range stage.Findings {
			lines = append(lines, f.Subject+": "+f.Message)
		}
		c := junitCase{Name: stage.Name, Class: "gate", Failure: newJUnitMessage(lines...)}
		if stage.Error != "" {
			c.Error = newJUnitMessage(stage.Error)
		}
		cases = append(cases, c)
	}
	if r.Run != nil {
		cases = append(cases, runCases(r.Run)...)
	}
	all := junitSuites{Name: "ocsnap"}
	for _, g := range groupBy(cases, func(c junitCase) string { return c.Class }) {
		suite := junitSuite{Name: g.Name, Cases: g.Items}
		for _, c := range g.Items {
			suite.add(c)
			all.add(c)
		}
		all.Suites = append(all.Suites, suite)
	}
	data, err := xml.MarshalIndent(all, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, data)
	return err
}

func runCases(run *runfile.Run) []junitCase {
	var cases []junitCase
	if run.GateUnrecorded() {
		cases = append(cases, junitCase{Name: "stages", Class: "gate", Skipped: newJUnitMessage(gateUnrecorded)})
	}
	if run.Verdict() == runfile.Error {
		cases = append(cases, junitCase{Name: "run", Class: "conformance", Error: newJUnitMessage(newRunView(run).Headline())})
	}
	for _, c := range run.Cases {
		out := junitCase{Name: plain.Line(c.ID), Class: "conformance." + plain.Line(family(c.ID)), Time: fmt.Sprintf("%.3f", c.Seconds)}
		var failures []string
		for _, m := range c.Mismatches {
			if m.Tolerance != nil {
				out.Output += plain.Text(fmt.Sprintf("tolerated: %s (%s)\n", m.Message, m.Tolerance.Reason))
				continue
			}
			failures = append(failures, m.Message)
			if m.Exchange != nil {
				failures = append(failures, m.Exchange.Curl)
			}
		}
		for _, t := range c.Stale {
			failures = append(failures, "stale tolerance: "+t.Mismatch, retireAdvice)
		}
		switch c.Outcome {
		case runfile.Fail:
			out.Failure = newJUnitMessage(append(failures, "claim: "+c.Claim)...)
		case runfile.Error:
			out.Error = newJUnitMessage(c.Reason)
		case runfile.Skipped:
			out.Skipped = newJUnitMessage(c.Reason)
		}
		cases = append(cases, out)
	}
	return cases
}

func newJUnitMessage(lines ...string) *junitMessage {
	if len(lines) == 0 {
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
	case c.Skipped != nil:
		n.Skipped++
	}
}
