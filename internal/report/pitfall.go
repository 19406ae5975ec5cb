package report

import "github.com/ocsnap/ocsnap/internal/conform/runfile"

// pitfalls lists the advice of the claims that held.
func (v *runView) pitfalls() parts {
	held := where(v.Cases, func(c runfile.Case) bool {
		return c.Advice != "" && (c.Outcome == runfile.Pass || c.Outcome == runfile.Tolerated)
	})
	list := each(held, func(c runfile.Case) item {
		return item{Title: c.Claim, Open: true, Body: parts{prose{"What to do: " + c.Advice, "tolerated"}, facts{names("cases", c.ID)}}}
	})
	return when(len(list) > 0, section{ID: "pitfalls", Title: "As documented, but easy to get wrong", Body: parts{items(list)}})
}
