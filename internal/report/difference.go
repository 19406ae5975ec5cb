package report

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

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
	Claim      string // of the first case
	Mismatches []string
	Detail     string
	Cases      []string
	Operations []string
	Exchange   *recorded.Exchange
	// Rule and Line are those of the first mismatch.
	Rule string
	Line int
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
	x := cmp.Or(d.Exchange, new(recorded.Exchange))
	it.Body = parts{
		when(advice != "", prose{"What to do: " + advice, it.Tone}),
		facts{words("claim", d.Claim), words("seen", few(d.Mismatches, 5)...), words("detail", d.Detail), words("basis", d.Basis)},
		in(^html, facts{names("cases", d.Cases...)}),
		in(html, serverLog(x)), when(d.fails(), in(^html, serverLog(x))),
		when(x.Curl != "", in(html, lead("Reproduce it:")), code{"sh", x.Curl}),
		in(html,
			when(d.Exchange != nil, fold{Title: "The request and its answer", Body: parts{exchange{x}}}),
			fold{Title: counted(len(d.Cases), "case") + ", and how to run one", Body: parts{
				code{"sh", "ocsnap conform --run '" + strings.ReplaceAll(d.Cases[0], "'", `'\''`) + "'"}, facts{names("cases", d.Cases...)},
			}}),
	}
	return it
}

const retireAdvice = "The server no longer does this. Remove the tolerance or this server version from it, or run `ocsnap tolerances prune RUN.json`."

func differences(run *runfile.Run) []*difference {
	var all []*difference
	byID := map[string]*difference{}
	add := func(c runfile.Case, kind differenceKind, title, advice string, m runfile.Mismatch) {
		id := fmt.Sprintf("%.5x", sha256.Sum256([]byte(kindStates[kind].Label+title)))
		d := byID[id]
		if d == nil {
			d = &difference{ID: id, Kind: kind, Title: title, Advice: advice, Claim: c.Claim, Detail: m.Detail, Rule: string(m.Rule)}
			if m.Tolerance != nil {
				d.Basis = m.Tolerance.Basis
			}
			byID[id], all = d, append(all, d)
		}
		d.Cases, d.Mismatches = appendNew(d.Cases, c.ID), appendNew(d.Mismatches, m.Message)
		d.Exchange = cmp.Or(d.Exchange, m.Exchange)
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

// atFault returns a mismatch's operation. The first release saved only that of the last request.
func atFault(m runfile.Mismatch) string {
	if m.Rule == "" && m.Exchange != nil {
		return m.Exchange.Operation
	}
	return m.Operation
}

func appendNew(list []string, item string) []string {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}
