package report

import (
	"strings"

	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/traffic/recorded"
)

// logLinesShown is how much of an entry a short report has: the error, and where it was raised.
const logLinesShown = 3

// logOf returns what the server logged of an exchange, under a heading. All is
// empty unless it answered with a 5xx, or not at all.
func logOf(x *recorded.Exchange) (heading string, entries []string) {
	switch {
	case x == nil || x.Log == nil:
		return "", nil
	case len(x.Log.Entries) == 0:
		return "The server logged nothing about this request.", nil
	case x.Log.Tie == "time":
		return "The server logged this while the request was open, perhaps about another:", x.Log.Entries
	}
	return "The server logged this about the request:", x.Log.Entries
}

func serverLog(x *recorded.Exchange) parts {
	heading, entries := logOf(x)
	brief := each(entries, func(entry string) string {
		lines := strings.Split(entry, "\n")
		return strings.Join(lines[:min(len(lines), logLinesShown)], "\n")
	})
	return parts{when(heading != "", lead(heading)), when(len(entries) > 0,
		in(shortText, code{Text: strings.Join(brief, "\n")}), in(^shortText, code{Text: strings.Join(entries, "\n")}))}
}

// withLog adds the log to a text for CI.
func withLog(text string, x *recorded.Exchange) string {
	heading, entries := logOf(x)
	return strings.TrimSpace(strings.Join(append([]string{text, heading}, entries...), "\n"))
}

// lastFailed finds the request behind an error, which has no mismatch to hold it.
func lastFailed(steps []runfile.Step) (x *recorded.Exchange) {
	for _, s := range steps {
		if s.Exchange != nil && s.Exchange.Log != nil && (x == nil || len(s.Exchange.Log.Entries) > 0) {
			x = s.Exchange
		}
	}
	return x
}

// failureLogs is for the gate's text, which shows no exchange.
func (v *runView) failureLogs() items {
	const shown = 5
	logged := where(v.Differences, func(d *difference) bool { return d.fails() && d.Shown.Exchange != nil && d.Shown.Exchange.Log != nil })
	return each(logged[:min(len(logged), shown)], func(d *difference) item {
		return item{Title: d.Cases[0] + ": " + d.Title, Open: true, Body: serverLog(d.Shown.Exchange)}
	})
}
