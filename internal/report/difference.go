package report

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/conform/reproduce"
	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/traffic/recorded"
)

// A difference is one way in which the server departs from its document or
// from a claim, with every case that met it.
type difference struct {
	// ID depends only on the title, so a link to it works in later reports.
	ID   string
	Kind differenceKind
	// Title is a tolerance's reason, or else the mismatch itself.
	Title      string
	Basis      string
	Advice     string
	Mismatches []string
	Detail     string
	Cases      []string
	Operations []string
	// Shown is the mismatch that a reader can best see for themselves, and Claim is of its case.
	Shown runfile.Mismatch
	Claim string
	// Rule and Line are those of the first mismatch.
	Rule string
	Line int

	run *runfile.Run
}

// The kinds, in the order in which reports show them.
type differenceKind int

const (
	unexplained differenceKind = iota
	retired                    // a tolerance whose mismatch no longer occurs
	prominent
	known
)

var kindStates = [...]state{{"new", "fail"}, {"stale tolerance", "fail"}, {"important", "alert"}, {"known", "tolerated"}}

// fails reports whether the difference fails the run.
func (d *difference) fails() bool { return d.Kind <= retired }

func (d *difference) item() item {
	it := item{ID: anchor("difference", d.ID), state: kindStates[d.Kind], Title: d.Title, Open: d.Kind == prominent}
	if d.Kind == known {
		it.Label = family(d.Cases[0]) // most are known, so their area says more
	}
	if len(d.Cases) > 1 {
		it.Aside = counted(len(d.Cases), "case")
	}
	advice := d.Advice
	if d.Kind == unexplained {
		advice = "No tolerance explains this yet. Until one does, do not rely on the document here."
	}
	x := cmp.Or(d.Shown.Exchange, new(recorded.Exchange))
	it.Body = parts{
		when(advice != "", prose{"What to do: " + advice, it.Tone}),
		facts{words("claim", d.Claim), words("seen", few(d.Mismatches, 5)...), words("detail", d.Detail), words("basis", d.Basis)},
		in(^html, facts{names("cases", d.Cases...)}),
		in(html, serverLog(x)), when(d.fails(), in(^html, serverLog(x))),
		when(d.Shown.Reproduce != "", in(html, lead("Reproduce it:")), code{"sh", d.Shown.Reproduce}),
		in(html,
			when(d.Kind != retired, d.forUpstream()),
			when(d.Shown.Exchange != nil, fold{Title: "The request and its answer", Body: parts{exchange{x}}}),
			fold{Title: counted(len(d.Cases), "case"), Body: parts{facts{names("cases", d.Cases...)}}}),
	}
	return it
}

// forUpstream is for opencode's maintainers, who have no ocsnap.
func (d *difference) forUpstream() parts {
	m := d.Shown
	return parts{
		when(m.Script != "", fold{Title: "A curl script that shows it", Unsearched: true, Body: parts{code{"sh", m.Script}}}),
		fold{Title: "Text for an issue", Unsearched: true, Body: parts{
			when(m.NoScript != "", prose{"There is no curl script: " + m.NoScript + ".", "quiet"}),
			code{"markdown", reproduce.Issue(d.run, d.Claim, m)},
		}},
	}
}

// evidence ranks mismatches by what a reader can do with them.
func evidence(m runfile.Mismatch) (rank int) {
	for _, has := range []bool{m.Script != "", m.Reproduce != "", m.Exchange != nil, m.Message != ""} {
		if rank *= 2; has {
			rank++
		}
	}
	return rank
}

const retireAdvice = "The server no longer does this. Remove the tolerance or this server version from it, or run `ocsnap tolerances prune RUN.json`."

func differences(run *runfile.Run) []*difference {
	var all []*difference
	byID := map[string]*difference{}
	add := func(c runfile.Case, kind differenceKind, title, advice string, m runfile.Mismatch) {
		id := fmt.Sprintf("%.5x", sha256.Sum256([]byte(kindStates[kind].Label+title)))
		d := byID[id]
		if d == nil {
			d = &difference{ID: id, Kind: kind, Title: title, Advice: advice, Detail: m.Detail, Rule: string(m.Rule), run: run}
			if m.Tolerance != nil {
				d.Basis = m.Tolerance.Basis
			}
			byID[id], all = d, append(all, d)
		}
		d.Cases, d.Mismatches = appendNew(d.Cases, c.ID), appendNew(d.Mismatches, m.Message)
		if evidence(m) > evidence(d.Shown) {
			d.Shown, d.Claim = m, c.Claim
		}
		d.Line, d.Operations = cmp.Or(d.Line, m.Line), appendNew(d.Operations, atFault(m))
	}
	for _, c := range run.Cases {
		for _, m := range c.Mismatches {
			switch t := m.Tolerance; {
			case t == nil:
				add(c, unexplained, m.Message, "", m)
			case t.Prominent:
				add(c, prominent, t.Reason, t.Advice, m)
			default:
				add(c, known, t.Reason, t.Advice, m)
			}
		}
		for i, t := range c.Stale {
			m := runfile.Mismatch{Message: t.Mismatch, Rule: "stale-tolerance"}
			if i < len(c.StaleLines) {
				m.Line = c.StaleLines[i]
			}
			add(c, retired, t.Mismatch, retireAdvice, m)
		}
	}
	slices.SortStableFunc(all, func(a, b *difference) int { return cmp.Compare(a.Kind, b.Kind) })
	return all
}

// atFault returns a mismatch's operation. The first release saved only that of
// the last request, which is at fault if the line or the case is about it.
func atFault(m runfile.Mismatch) string {
	x := m.Exchange
	if m.Rule == "" && x != nil && (strings.HasPrefix(m.Message, x.Operation+": ") || family(x.Case) == "derived" || family(x.Case) == "stream") {
		return x.Operation
	}
	return m.Operation
}

func appendNew(list []string, item string) []string {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}
