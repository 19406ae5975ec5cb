package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/terminal/plain"
)

const (
	// Beyond these, the terminal gets less than run.json has.
	runTextFailures = 40
	runTextSteps    = 8
	runTextWidth    = 200
)

// RunText writes what went wrong in a run, and its counts.
func RunText(w io.Writer, run *runfile.Run) error { return writeRunText(w, run, false) }

// RunTextVerbose also lists every other case, and whole transcripts.
func RunTextVerbose(w io.Writer, run *runfile.Run) error { return writeRunText(w, run, true) }

type runText struct {
	strings.Builder
	verbose bool
}

func (t *runText) line(indent int, format string, args ...any) {
	t.WriteString(strings.Repeat(" ", indent) + plain.Line(fmt.Sprintf(format, args...)) + "\n")
}

func writeRunText(w io.Writer, run *runfile.Run, verbose bool) error {
	t := &runText{verbose: verbose}
	t.line(0, "opencode %s against %s (seal: %s)", run.Server.Version, run.Document.Name, run.Seal)
	if run.Baseline != "" {
		t.line(0, "judged against %s, the nearest recorded release; any mismatch that fails is new", run.Baseline)
	}
	t.badCases(run)
	t.line(0, "")
	t.quietCases(run)
	for _, fixed := range run.Fixed {
		t.line(0, "fixed     %s: %s", fixed.Case, fixed.Mismatch)
	}
	if len(run.Retired)+len(run.Supplied) > 0 {
		t.line(0, "note      the tolerances are from an earlier ocsnap (%d retired, %d supplied); 'ocsnap tolerances prune' updates them", len(run.Retired), len(run.Supplied))
	}
	if run.Aborted != "" {
		t.WriteString("\nThe run could not decide: " + plain.Text(run.Aborted) + "\n")
	}
	t.counts(run)
	_, err := io.WriteString(w, t.String())
	return err
}

// quietCases lists the cases that need no action: all of them if verbose, and
// otherwise only the tolerances that a client author must not miss.
func (t *runText) quietCases(run *runfile.Run) {
	for _, c := range run.Cases {
		if c.Outcome == runfile.Fail || c.Outcome == runfile.Error {
			continue
		}
		switch {
		case t.verbose && c.Outcome == runfile.Skipped:
			t.line(0, "%-9s %s: %s", c.Outcome, c.ID, c.Reason)
		case t.verbose:
			t.line(0, "%-9s %s (%.2fs)", c.Outcome, c.ID, c.Seconds)
			t.mismatches(c)
			t.transcript(c.Transcript)
		default:
			for _, m := range c.Mismatches {
				if m.Tolerance != nil && m.Tolerance.Prominent {
					t.line(0, "beware    %s: %s", c.ID, m.Tolerance.Reason)
					break
				}
			}
		}
	}
}

func (t *runText) badCases(run *runfile.Run) {
	shown, reasons := 0, map[string]int{}
	for _, c := range run.Cases {
		if c.Outcome != runfile.Fail && c.Outcome != runfile.Error {
			continue
		}
		// When a server dies, every later case has the same error and nothing else to say.
		if reasons[c.Reason]++; !t.verbose && c.Outcome == runfile.Error && reasons[c.Reason] > 3 {
			continue
		}
		if shown++; shown > runTextFailures && !t.verbose {
			t.line(0, "%-5s %s: %s", strings.ToUpper(string(c.Outcome)), c.ID, firstProblem(c))
			continue
		}
		t.line(0, "")
		t.line(0, "%-5s %s", strings.ToUpper(string(c.Outcome)), c.ID)
		t.line(2, "claim: %s", c.Claim)
		if c.Reason != "" {
			t.WriteString("  error: " + strings.ReplaceAll(plain.Text(c.Reason), "\n", "\n    ") + "\n")
		}
		t.mismatches(c)
		for _, stale := range c.Stale {
			t.line(2, "stale tolerance for %s: %s", stale.Case, stale.Mismatch)
			t.line(4, "it no longer occurs on %s; remove it, or run 'ocsnap tolerances prune'", run.Server.Version)
		}
		t.transcript(c.Transcript)
	}
}

func firstProblem(c runfile.Case) string {
	for _, m := range c.Mismatches {
		if m.Tolerance == nil {
			return m.Message
		}
	}
	if len(c.Stale) > 0 {
		return "stale tolerance: " + c.Stale[0].Mismatch
	}
	return c.Reason
}

func (t *runText) mismatches(c runfile.Case) {
	lastCurl := ""
	for _, m := range c.Mismatches {
		if m.Tolerance != nil {
			t.line(2, "tolerated: %s", m.Message)
			continue
		}
		t.line(2, "mismatch: %s", m.Message)
		for detail := range strings.Lines(m.Detail) {
			t.line(4, "%s", t.fit(strings.TrimRight(detail, "\n")))
		}
		if m.Exchange != nil && m.Exchange.Curl != lastCurl {
			lastCurl = m.Exchange.Curl
			t.line(4, "%s", lastCurl)
		}
	}
}

func (t *runText) transcript(steps []runfile.Step) {
	if len(steps) == 0 {
		return
	}
	if !t.verbose && len(steps) > runTextSteps {
		t.line(2, "transcript, last %d of %d steps:", runTextSteps, len(steps))
		steps = steps[len(steps)-runTextSteps:]
	} else {
		t.line(2, "transcript:")
	}
	for _, step := range steps {
		if step.Exchange != nil {
			t.exchange(step.Exchange)
		}
		for note := range strings.Lines(step.Note) {
			t.line(4, "# %s", t.fit(strings.TrimRight(note, "\n")))
		}
	}
}

func (t *runText) exchange(x *runfile.Exchange) {
	t.line(4, "> %s", t.fit(x.Request.Method+" "+x.Request.URL+t.body(x.Request.Body)))
	if x.Response != nil {
		t.line(4, "< %d%s", x.Response.Status, t.fit(t.body(x.Response.Body)))
	}
	frames := x.Frames
	if !t.verbose {
		frames = frames[max(0, len(frames)-runTextSteps):]
	}
	for _, frame := range frames {
		arrow, kind := "<", string(frame.Kind)
		if frame.Sent {
			arrow = ">"
		}
		if frame.Kind == runfile.CloseFrame {
			kind = fmt.Sprint(kind, " ", frame.Code)
		}
		t.line(6, "%s %s%s", arrow, kind, t.fit(t.body(&frame.Data)))
	}
	if x.Error != "" {
		t.line(4, "! %s", x.Error)
	}
}

func (t *runText) body(b *runfile.Body) string {
	switch {
	case b == nil || b.Text == "":
		return ""
	case b.Base64:
		return " base64:" + b.Text
	}
	return " " + b.Text
}

func (t *runText) fit(s string) string {
	width := runTextWidth
	if t.verbose {
		width *= 10
	}
	if runes := []rune(s); len(runes) > width {
		return string(runes[:width]) + "…"
	}
	return s
}

func (t *runText) counts(run *runfile.Run) {
	s := run.Count()
	if !strings.HasSuffix(t.String(), "\n\n") {
		t.line(0, "")
	}
	t.line(0, "cases:       %d pass, %d tolerated, %d fail, %d error, %d skipped", s.Pass, s.Tolerated, s.Fail, s.Error, s.Skipped)
	t.line(0, "operations:  %d of %d succeeded", s.OperationsSucceeded, s.Operations)
	if s.EventTypes == 0 {
		t.line(0, "event types: %d seen and unchecked, since the document has no payload schema", s.EventTypesSeen)
	} else {
		t.line(0, "event types: %d of %d validated, %d unchecked", s.EventTypesValidated, s.EventTypes, s.EventTypesUnchecked)
	}
	if len(run.Refused) > 0 {
		t.line(0, "refused:     the server tried to reach %s", strings.Join(run.Refused, ", "))
	}
	if run.Gate != nil {
		t.line(0, "")
		_ = VerdictText(t, *run.Gate) // a strings.Builder takes everything
	} else if run.GateUnrecorded() {
		t.line(0, "gate:        %s", gateUnrecorded)
	}
	verdict := string(outcome(run))
	if s.Skipped == len(run.Cases) && run.Aborted == "" {
		verdict += ", since every case was skipped; -v says why"
	}
	t.line(0, "result:      %s (%.1fs)", verdict, run.Seconds)
}
