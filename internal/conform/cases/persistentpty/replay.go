package persistentpty

import (
	"net/http"
	"strconv"
	"strings"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
)

func from(cursor int) runner.Option { return runner.Query("cursor", strconv.Itoa(cursor)) }

func attachSequence(t *runner.T) {
	term := printed(t, 7, `echo hello; read -r line; printf '%s \377\000' "$line"; exec cat`)
	a := awaitReplay(t, dial(t, term, runner.Query("attachment_id", "mine")))
	t.Equal("the attachment id", a.attached.AttachmentID, "mine")
	t.Equal("the default role", a.attached.Role, "controller")
	t.Equal("the terminal in attached", a.attached.Info.ID, term.ID)
	t.Equal("the replay bounds", a.attached.Replay, bounds{End: 7})
	a.expect("hello\r\n")
	a.SendText("live\n")
	a.expect("live \xff\x00")
	other := awaitReplay(t, dial(t, term, asObserver, runner.Query("attachment_id", "yours")))
	t.Equal("another attachment's id", other.attached.AttachmentID, "yours")
	t.Shows(connectOp, "attachment_id")
}

func replayCursor(t *runner.T) {
	const line = "é€😀\r\n" // 11 bytes
	term := saying(t, "é€😀")
	t.Equal("the replay without a cursor", attach(t, term, asObserver).replay, line)
	for _, cursor := range []int{0, 2, 3, len(line)} {
		a := attach(t, term, asObserver, from(cursor))
		t.Equal("the replay from "+strconv.Itoa(cursor), []byte(a.replay), []byte(line[cursor:]))
		t.Equal("its bounds", a.attached.Replay, bounds{Requested: cursor, Available: cursor, End: len(line)})
	}
	for _, cursor := range []string{"-1", "abc"} {
		t.Refused(http.StatusBadRequest, connectOp, runner.Path(term.ID), runner.Query("cursor", cursor))
	}
	expectUnavailable(t, "an attachment past the end", dial(t, term, asObserver, from(999)))
	t.Shows(connectOp, "cursor")
}

func replayAnchors(t *runner.T) {
	term := saying(t, "before")
	a := attach(t, term)
	tail := get(t, term).Output.Tail
	t.Equal("info.output.tail beside endOffset", tail, a.end)
	a.expect("before\r\n")
	a.SendText("between\n")
	a.expect("between\r\n")
	t.Equal("the replay from endOffset", attach(t, term, asObserver, from(a.end)).replay, "between\r\n")

	resumed := attach(t, term, asObserver, from(get(t, term).Output.Tail))
	t.Equal("the replay from the tail", resumed.replay, "")
	a.SendText("after\n")
	resumed.expect("after\r\n")
}

func replayTrimmed(t *runner.T) {
	const retained, length = 2 << 20, 2_200_000
	term := printed(t, length, "printf '%0"+strconv.Itoa(length-3)+"d' 0; printf end; exec cat")
	head := get(t, term).Output.Head
	t.Equal("the bytes retained", length-head, retained)
	a := attach(t, term, asObserver)
	t.Equal("the replay bounds", a.attached.Replay, bounds{Available: head, End: length, Truncated: true})
	t.True(strings.HasSuffix(a.replay, "0end"), "the replay is not the end of the output")
}
