package report

import (
	"io"
	"testing"

	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/traffic/recorded"
)

func TestEveryFormatSaysWhoseEventSchemasWereBorrowed(t *testing.T) {
	run := sampleRun("")
	run.Server.Version, run.BorrowedFrom = "2.2.5", []string{"2.1.4", "2.3.0"}
	run.Events = []recorded.Event{
		{Type: "a.kept", Seen: 1, Borrowed: 1, Lender: "2.3.0"}, {Type: "a.new", Seen: 1, Unchecked: 1}, {Type: "a.seen", Seen: 1, Invalid: 1, Lender: "2.3.0"},
	}
	r, matrix := Of(run), Of(NewMatrix([]*runfile.Run{sampleRun(""), run}, nil))
	for _, write := range []func(io.Writer) error{r.Text, r.Markdown, r.HTML, r.JUnit, r.SARIF, matrix.Markdown, matrix.HTML} {
		wantInOrder(t, render(t, write), "borrowed from 2.1.4 and 2.3.0")
	}
	wantInOrder(t, render(t, r.Text), "0 validated, 1 borrowed from 2.1.4 and 2.3.0, 1 unchecked")
	if got, want := newRunView(run).EventTally.String(), "1 borrowed, 1 invalid, 1 unchecked"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
