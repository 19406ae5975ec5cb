package persistentpty

import (
	"encoding/binary"
	"net/http"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
)

// The types of framed input.
const (
	viewportFrame = 0
	inputFrame    = 1
)

// frame lays out framed input: [type][cols][rows][data], big-endian.
func frame(kind byte, viewport size, data string) []byte {
	header := binary.BigEndian.AppendUint16([]byte{kind}, uint16(viewport.Cols))
	return append(binary.BigEndian.AppendUint16(header, uint16(viewport.Rows)), data...)
}

// measuring returns a terminal that answers each line with it and its size.
func measuring(t *runner.T) info {
	return printed(t, 1, `printf '>'; while read -r line; do echo "$line $(stty size)"; done`)
}

func framedInput(t *runner.T) {
	term := measuring(t)
	a, watching := attach(t, term, framing), attach(t, term, asObserver)
	t.Equal("inputProtocol", a.attached.InputProtocol, 1)
	small, large := size{Cols: 40, Rows: 10}, size{Cols: 300, Rows: 50}
	a.SendBinary(frame(inputFrame, small, "one\n"))
	a.expect(">one 10 40\r\n")
	t.Equal("the controller's resized", a.await("resized").size, small)
	t.Equal("the observer's resized", watching.await("resized").size, small)

	a.SendBinary(frame(viewportFrame, large, ""))
	t.Equal("resized after a viewport frame", a.await("resized").size, large)

	a.SendBinary([]byte{inputFrame, 0, 40})
	a.SendBinary(frame(9, small, "unknown type\n"))
	a.SendBinary(frame(inputFrame, size{}, "no size\n"))
	a.SendBinary(frame(inputFrame, large, "two\n"))
	a.expect("two 50 300\r\n")
	t.Equal("the size afterwards", get(t, term).Size, large)
	t.Equal("inputProtocol by default", watching.attached.InputProtocol, 0)
	t.Shows(connectOp, "input_protocol")
}

type resizeBody struct {
	AttachmentID string `json:"attachmentID,omitempty"`
	Size         size   `json:"size"`
}

func (a *attachment) resize(to size) control {
	body := resizeBody{AttachmentID: a.attached.AttachmentID, Size: to}
	resized := runner.Data[info](a.t, updateOp, runner.Path(a.attached.Info.ID), runner.JSON(body))
	a.t.Equal("the size in the answer", resized.Size, to)
	return a.await("resized")
}

func resize(t *runner.T) {
	term := measuring(t)
	a := attach(t, term, framing)
	wanted := size{Cols: 73, Rows: 20}
	t.Call(http.StatusServiceUnavailable, updateOp, runner.Path(term.ID), runner.JSON(resizeBody{AttachmentID: "other", Size: wanted}))
	t.Equal("the size after a refusal", get(t, term).Size, term.Size)
	t.Equal("resized", a.resize(wanted).size, wanted)
	a.SendBinary(frame(inputFrame, wanted, "now\n"))
	a.expect(">now 20 73\r\n")
	wanted = size{Cols: 74, Rows: 21}
	t.Equal("resized again", a.resize(wanted).size, wanted)
	t.Shows(updateOp, "attachmentID", "size")
}

func generation(t *runner.T) {
	term := saying(t, "ready")
	a := attach(t, term)
	a.resize(size{Cols: 50, Rows: 10})
	a.resize(size{Cols: 60, Rows: 10})
	later := attach(t, term, asObserver)
	t.True(later.attached.Generation == a.attached.Generation, "a resize changes the generation")
	taker := attach(t, term, takingOver)
	t.True(taker.attached.Generation > a.attached.Generation, "a change of controller leaves the generation as it was")
}

func observer(t *runner.T) {
	term := saying(t, "ready")
	controller, watching := attach(t, term), attach(t, term, asObserver)
	t.Equal("the role", watching.attached.Role, "observer")
	controller.resize(size{Cols: 50, Rows: 10})
	controller.SendText("typed\n")
	controller.expect("ready\r\ntyped\r\n")
	watching.expect("ready\r\ntyped\r\n")
	t.Shows(connectOp, "role")
}

func observerInput(t *runner.T) {
	term := printed(t, 1, `printf '>'; while read -r line; do eval "$line"; done`)
	controller, watching := attach(t, term), attach(t, term, asObserver)
	t.Equal("the role", watching.attached.Role, "observer")
	watching.SendText("echo ran $((6*7))\n")
	controller.awaitController(watching)
	controller.expect(">ran 42\r\n")
	watching.expect(">ran 42\r\n")
}

func secondController(t *runner.T) {
	term := saying(t, "ready")
	first := attach(t, term)
	expectUnavailable(t, "a second controller", dial(t, term, runner.Query("role", "controller")))
	first.SendText("still mine\n")
	first.expect("ready\r\nstill mine\r\n")
}

func takeover(t *runner.T) {
	term := saying(t, "ready")
	first := attach(t, term)
	first.awaitController(first)
	second := attach(t, term, takingOver)
	t.Equal("the role", second.attached.Role, "controller")
	first.awaitController(second)
	deposed := resizeBody{AttachmentID: first.attached.AttachmentID, Size: size{Cols: 50, Rows: 10}}
	t.Call(http.StatusServiceUnavailable, updateOp, runner.Path(term.ID), runner.JSON(deposed))
	second.SendText("taken\n")
	first.expect("ready\r\ntaken\r\n")
	second.Close(1000)
	first.awaitController(first)
	first.resize(deposed.Size)
	t.Shows(connectOp, "takeover")
}

func sameID(t *runner.T) {
	term := saying(t, "ready")
	id := runner.Query("attachment_id", "twice")
	older := awaitReplay(t, dial(t, term, id))
	newer := awaitReplay(t, dial(t, term, id))
	t.Equal("the older socket's close code", older.AwaitClose().Code, 1000)
	newer.SendText("newer\n")
	newer.expect("ready\r\nnewer\r\n")
}
