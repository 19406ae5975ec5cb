package report

import (
	"fmt"
	"io"

	"github.com/ocsnap/ocsnap/internal/gate"
	"github.com/ocsnap/ocsnap/internal/project/checks"
	"github.com/ocsnap/ocsnap/internal/project/snapshot"
	"github.com/ocsnap/ocsnap/internal/terminal/plain"
)

// WriteProposal writes a pull request's title.txt and body.md into dir, and
// for a candidate also review.html and the gate's reports.
func WriteProposal(dir string, p gate.Proposal) error {
	files := Result{}.folder()
	for name := range files {
		files[name] = nil
	}
	if files["review.html"] = nil; p.Review != nil {
		files = Result{Gate: &p.Gate.Verdict, Run: p.Gate.Run}.folder()
		files["review.html"] = of(*p.Review, ReviewHTML)
	}
	files["body.md"] = proposalOutline(p).writeMarkdown
	files["title.txt"] = func(w io.Writer) error {
		_, err := fmt.Fprintln(w, plain.Line(p.Title))
		return err
	}
	return files.write(dir)
}

func proposalOutline(p gate.Proposal) outline {
	if p.Review == nil {
		return outline{
			Title: p.Title, Verdict: "Refused: there is no candidate. Deal with what follows, then prepare again.",
			Apply: p.Prepare, Sections: []section{refusalSection(p.Refusals)},
		}
	}
	o := newOutline(*p.Review)
	o.Apply = p.Prepare + "\n" + o.Apply
	o.Notes = append(o.Notes, "Nothing has been accepted. To accept it, run the commands above on this branch, and commit spec.")
	for _, stage := range p.Gate.Stages {
		if stage.Outcome != checks.Pass {
			o.Notes = append(o.Notes, fmt.Sprintf("The gate's %s stage: %s. %s", stage.Name, stage.Summary, stage.Error))
		}
	}
	return o
}

// ProposalText writes what was proposed.
func ProposalText(w io.Writer, p gate.Proposal) error {
	if _, err := fmt.Fprintln(w, plain.Line(p.Title)); err != nil || !p.Proposed {
		return err
	}
	if p.Gate == nil {
		return ChangeText(w, snapshot.Change{Status: snapshot.Refused, Refusals: p.Refusals})
	}
	return GateText(w, *p.Gate)
}
