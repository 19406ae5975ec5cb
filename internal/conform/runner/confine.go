package runner

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"github.com/ocsnap/ocsnap/internal/conform/scenario"
	"github.com/ocsnap/ocsnap/internal/userfile/limit"
)

// trustVariable lets a case with a Reach run where no seal can be confined.
const trustVariable = "OCSNAP_TRUST_CASES"

var confinedProfile = &Profile{Name: "confined", confined: true}

func confine(cases []Case) {
	for i := range cases {
		if cases[i].Reach != "" {
			cases[i].Profile = confinedProfile
		}
	}
}

// requireConfinement makes an error, not a skip, so that no gate is green for
// the sake of a weak machine.
func (t *T) requireConfinement() {
	if t.c.Reach != "" && !t.site.seal.Isolation().Files && os.Getenv(trustVariable) != "1" {
		t.giveUp(fmt.Sprintf("%s, and this machine grants no seal that hides your files (see 'ocsnap doctor'); "+
			"if you trust the case like a script of your own, set %s=1", t.c.Reach, trustVariable))
	}
}

// WriteWithin is WriteFile for a path from a case file, which a link that the
// case has made must not lead out of the seal.
func (t *T) WriteWithin(name, content string) {
	t.Must(t.site.writeWithin(t.resolve(name), content))
	t.note(scenario.Step{Kind: scenario.Write, Path: t.resolve(name), Content: content})
}

// ReadWithin is the ReadFile that goes with WriteWithin.
func (t *T) ReadWithin(name string) (content string, exists bool) {
	t.noteUse(scenario.ReadFiles)
	file, err := t.site.openWithin(t.resolve(name), os.O_RDONLY, 0)
	if errors.Is(err, os.ErrNotExist) {
		return "", false
	}
	t.Must(err)
	defer func() { _ = file.Close() }()
	data, err := limit.Message.Read(file)
	t.Must(err)
	return string(data), true
}

func (g *grounds) writeWithin(path, content string) error {
	file, err := g.openWithin(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, modeOf(content))
	if err != nil {
		return err
	}
	_, err = file.WriteString(content)
	return errors.Join(err, file.Close())
}

// openWithin starts at the seal's root, the one folder that a confined process cannot replace.
func (g *grounds) openWithin(path string, flag int, mode os.FileMode) (*os.File, error) {
	root, err := os.OpenRoot(g.root)
	if err != nil {
		return nil, err
	}
	defer func() { _ = root.Close() }()
	name, err := filepath.Rel(g.root, path)
	if err == nil && flag&os.O_CREATE != 0 {
		err = root.MkdirAll(filepath.Dir(name), 0o755)
	}
	if err != nil {
		return nil, err
	}
	return root.OpenFile(name, flag|syscall.O_NONBLOCK, mode) // a pipe would wait for its other end
}
