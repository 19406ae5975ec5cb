package pty

import (
	"strconv"
	"strings"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
)

func from(cursor int) runner.Option { return runner.Query("cursor", strconv.Itoa(cursor)) }

func cursorOmitted(t *runner.T) {
	p := saying(t, "hello")
	connect(t, p).expectReplay("without a cursor", "hello\r\n", 7)
	for _, cursor := range []string{"", "0", "abc", "-2", "1.5"} {
		connect(t, p, runner.Query("cursor", cursor)).expectReplay("from "+strconv.Quote(cursor), "hello\r\n", 7)
	}
}

func cursorLiveOnly(t *runner.T) {
	c := connect(t, saying(t, "hello"), from(-1))
	c.expectReplay("from -1", "", 7)
	c.SendText("live\n")
	c.expect("live\r\n")
}

func cursorResume(t *runner.T) {
	p := saying(t, "hello")
	connect(t, p, from(3)).expectReplay("from 3", "lo\r\n", 7)
	connect(t, p, from(7)).expectReplay("from the end", "", 7)
	connect(t, p, from(999)).expectReplay("from past the end", "", 7)
	t.Shows(connectOp, "cursor")
}

// The line has 9 bytes, 3 characters and 4 code units.
func cursorUnits(t *runner.T) {
	p := saying(t, "é€😀")
	connect(t, p).expectReplay("of it all", "é€😀\r\n", 6)
	connect(t, p, from(2)).expectReplay("from 2", "😀\r\n", 6)
	connect(t, p, from(3)).expectReplay("from inside a surrogate pair", "\uFFFD\r\n", 6)
}

// The process prints what a client that ignores opcodes takes for a cursor frame.
func cursorFrame(t *runner.T) {
	p := start(t, `echo ready; read -r line; printf '\000{"cursor":1}'; read -r line`)
	c := connect(t, p)
	c.expect("ready\r\n")
	c.SendText("\n")
	c.expect("\x00" + `{"cursor":1}`)
	later := connect(t, p)
	later.expect("ready\r\n\x00" + `{"cursor":1}`)
	c.SendText("\n")
	c.expectClose(1000)
	later.expectClose(1000)
}

func cursorTrimmed(t *runner.T) {
	const retained, frameLimit, printed = 2 << 20, 64 << 10, 2_200_000
	p := start(t, "printf '%0"+strconv.Itoa(printed-3)+"d' 0; printf end; exec cat")
	t.Eventually("all output is there", func() bool {
		c := connect(t, p, from(-1))
		c.Drop()
		return c.cursor >= printed
	})
	c := connect(t, p, from(1))
	t.Equal("the cursor frame", c.cursor, printed)
	t.Equal("the length of the replay", units(c.unread), retained)
	t.True(strings.HasSuffix(c.unread, "0end"), "the replay is not the end of the output")
	for _, frame := range c.replay {
		t.True(units(frame) <= frameLimit, "a replay frame is longer than 64 Ki code units")
	}
}

func reconnect(t *runner.T) {
	p := saying(t, "hello")
	first := connect(t, p)
	first.expect("hello\r\n")
	first.SendText("seen 😀\n")
	first.expect("seen 😀\r\n")
	reached := first.cursor + units("seen 😀\r\n")
	first.Drop()

	other := connect(t, p, from(-1))
	other.SendText("missed\n")
	other.expect("missed\r\n")
	other.Close(1000)

	second := connect(t, p, from(reached))
	second.expectReplay("after the reconnect", "missed\r\n", reached+units("missed\r\n"))
	t.Equal("the PTY afterwards", get(t, p), p)
}
