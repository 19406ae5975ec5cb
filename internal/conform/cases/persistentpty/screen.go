package persistentpty

import (
	"net/http"
	"strings"

	"github.com/hinshun/vt10x"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
)

type position struct {
	X int `json:"x"`
	Y int `json:"y"`
}

type snapshot struct {
	Info       info     `json:"info"`
	Text       string   `json:"text"`
	Checkpoint []byte   `json:"checkpoint"`
	Cursor     position `json:"cursor"`
}

// painting erases, overwrites and moves, so that its screen is not its output.
const painting = "erased\033[2J\033[Hplain \033[31mred\033[0m é\033[3;5Hwrong\033[3;5Hmoved\033[5;3H"

func checkpoint(t *runner.T) {
	const screen = "plain red é\n\n    moved"
	cursor := position{X: 2, Y: 4}
	term := printed(t, len(painting), "printf '%s' '"+painting+"'; exec cat")
	shot := runner.Data[snapshot](t, "GET "+terminalPath+"/snapshot", runner.Path(term.ID))
	t.Equal("the snapshot's text", trimmed(shot.Text), screen)
	t.Equal("the snapshot's cursor", shot.Cursor, cursor)

	repaints := func(what string, viewport size, checkpoint []byte) {
		if viewport.Cols < 10 || viewport.Rows < 5 || viewport.Cols > 1000 || viewport.Rows > 1000 {
			t.Fatalf("%s is for a screen of another size", what)
		}
		emulator := vt10x.New(vt10x.WithSize(viewport.Cols, viewport.Rows))
		_, err := emulator.Write(checkpoint)
		t.Must(err)
		t.Equal("the screen from "+what, trimmed(emulator.String()), trimmed(shot.Text))
		t.Equal("the cursor from "+what, position{emulator.Cursor().X, emulator.Cursor().Y}, shot.Cursor)
		plain, red := emulator.Cell(0, 0).FG, emulator.Cell(len("plain "), 0).FG
		t.Equal("the colours from "+what, []vt10x.Color{plain, red}, []vt10x.Color{vt10x.DefaultFG, vt10x.Red})
	}
	repaints("the snapshot's checkpoint", shot.Info.Size, shot.Checkpoint)
	resized := attach(t, term).resize(size{Cols: 40, Rows: 24})
	repaints("resized's checkpoint", resized.size, resized.Checkpoint)
}

// trimmed drops the blanks at the end of each row and of the screen.
func trimmed(screen string) string {
	rows := strings.Split(screen, "\n")
	for i, row := range rows {
		rows[i] = strings.TrimRight(row, " ")
	}
	return strings.TrimRight(strings.Join(rows, "\n"), "\n")
}

const readOp = "GET " + sessionPath + "/read"

type reading struct {
	PtyID  string `json:"ptyID"`
	Screen struct {
		Text   string   `json:"text"`
		Cursor position `json:"cursor"`
	} `json:"screen"`
}

func read(t *runner.T) {
	session := newSession(t)
	current := func(opts ...runner.Option) *reading {
		return runner.Data[*reading](t, readOp, append(opts, runner.Path(session))...)
	}
	body := script("printf '1\n2\n3\n4\n5\n6\n'; exec cat")
	body.Size = &size{Cols: 20, Rows: 4}
	first, second := create(t, session, body), create(t, session, body)
	attach(t, first, asObserver).expect("1\r\n2\r\n3\r\n4\r\n5\r\n6\r\n")
	t.True(current() == nil, "there is a current terminal before any was controlled")

	for _, term := range []info{second, first} {
		attach(t, term)
		t.Eventually("the terminal last controlled is the current one", func() bool {
			now := current()
			return now != nil && now.PtyID == term.ID
		})
	}
	for lines, want := range map[string]string{"2": "6\n", "4": "4\n5\n6\n", "100": "1\n2\n3\n4\n5\n6\n"} {
		if now := current(runner.Query("lines", lines)); t.True(now != nil, "the current terminal has gone") {
			t.Equal("the last "+lines+" rows", now.Screen.Text, want)
			t.Equal("the cursor", now.Screen.Cursor, position{Y: 3})
		}
	}
	for _, lines := range []string{"0", "65536"} {
		t.Call(http.StatusBadRequest, readOp, runner.Path(session), runner.Query("lines", lines), runner.Invalid())
	}
	t.True(runner.Data[*reading](t, readOp, runner.Path(newSession(t))) == nil, "another session has this one's current terminal")
	t.Shows(readOp, "sessionID", "lines")
}
