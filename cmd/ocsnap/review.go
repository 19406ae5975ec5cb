package main

import (
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/ocsnap/ocsnap/internal/report"
)

func (a *app) reviewCommand() *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:   "review [CANDIDATE]",
		Short: "Show what accepting a candidate would change",
		Long: `Show what accepting a candidate would change, what must be acknowledged, and the apply line that does it.

CANDIDATE is an id, the start of one, or a release; the default is the one prepared last.

Markdown fits the body of a pull request, and says what it had to leave out. HTML is one file with
everything. Text has colour on a terminal, unless NO_COLOR is set.`,
		Example: `  ocsnap review
  ocsnap review --format html > review.html
  ocsnap review 2.1.4 --format markdown`,
		Annotations: formats("markdown", "html"),
		Args:        cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			candidate, err := a.intactCandidate(args)
			if err != nil {
				return err
			}
			review, err := a.project().Review(cmd.Context(), candidate)
			if err != nil {
				return err
			}
			switch a.format {
			case "markdown":
				return report.ReviewMarkdown(a.stdout, review)
			case "html":
				return report.ReviewHTML(a.stdout, review)
			default:
				return show(a, review, report.TextOptions{All: all, Colour: a.colour()}.Review)
			}
		},
	}
	cmd.Flags().BoolVar(&all, "all", false, "in text, also show harmless changes and whole lists")
	return cmd
}

func (a *app) colour() bool {
	out, ok := a.stdout.(*os.File)
	return ok && term.IsTerminal(int(out.Fd())) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
}
