package scene

import (
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/conform/fixture"
	"github.com/ocsnap/ocsnap/internal/conform/inputs"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
)

// Takes reports whether the document gives an operation an input.
func Takes(t *runner.T, operation, name string) bool {
	op := t.Spec().Find(operation)
	return op != nil && slices.ContainsFunc(inputs.Of(op), func(in inputs.Input) bool { return in.Name == name })
}

// OtherDir returns a Location that is not the case's and that other cases open
// anyway. It is no repository, and its files must be left alone.
func OtherDir(t *runner.T) string { return whateverItsConfig(t, Workshop) }

// OtherRepository is OtherDir for a case that needs a repository.
func OtherRepository(t *runner.T) string { return whateverItsConfig(t, fixture.Stocked) }

func whateverItsConfig(t *runner.T, shared *runner.Location) string {
	l := *shared
	l.ConfigOptional = true
	return t.NewDir(l)
}

// Elsewhere aims a request at OtherDir.
func Elsewhere(t *runner.T) runner.Option { return runner.In(OtherDir(t)) }

// Placed returns written cases with a Location, which a case file cannot share.
func Placed(l *runner.Location, cases []runner.Case) []runner.Case {
	cases = slices.Clone(cases)
	for i := range cases {
		cases[i].Location = l
	}
	return cases
}

// Surrounded returns a text of one line with five others on each side.
func Surrounded(line string) string { return "1\n2\n3\n4\n5\n" + line + "\n6\n7\n8\n9\n10\n" }

// Unchanged returns the lines of context in the patches of a diff.
func Unchanged(t *runner.T, diff string, opts ...runner.Option) string {
	var lines []string
	for _, file := range runner.Data[[]struct{ Patch string }](t, diff, opts...) {
		for line := range strings.Lines(file.Patch) {
			if strings.HasPrefix(line, " ") {
				lines = append(lines, strings.TrimSpace(line))
			}
		}
	}
	return strings.Join(lines, " ")
}

// OwnMessageID returns an id for one message that a case names itself. It has the
// shape of the server's ids, so that a mismatch masks it.
func (s *Session) OwnMessageID() string { return "msg_" + strings.TrimPrefix(s.ID, "ses_") }
