package project

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ocsnap/ocsnap/internal/badinput"
)

var (
	before = Files{Document: []byte("old"), Receipt: []byte("old"), "patches/gone": []byte("old"), Tolerances: []byte("kept")}
	change = Edit{Write: Files{Document: []byte("new"), Receipt: []byte("new"), "recipe/added": []byte("new")}, Remove: []string{"patches/gone"}}
	after  = Files{Document: []byte("new"), Receipt: []byte("new"), "recipe/added": []byte("new"), Tolerances: []byte("kept")}
)

// TestMain doubles as a process that is killed before its Nth step.
func TestMain(m *testing.M) {
	steps, err := strconv.Atoi(os.Getenv("PROJECT_DIE_AT"))
	if err != nil {
		os.Exit(m.Run())
	}
	beforeStep = func() {
		if steps--; steps < 0 {
			self, _ := os.FindProcess(os.Getpid())
			_ = self.Kill()
			select {}
		}
	}
	if err := update(Dir(os.Getenv("PROJECT_DIR")), change); err != nil {
		panic(err)
	}
}

func update(d Dir, edit Edit) error {
	return d.Update(context.Background(), func(Files) (Edit, error) { return edit, nil })
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func oldProject(t *testing.T) Dir {
	t.Helper()
	d := Dir(t.TempDir())
	check(t, WriteFolder(d.spec(), before))
	return d
}

// onDisk returns every file under spec, journals included.
func onDisk(t *testing.T, d Dir) Files {
	t.Helper()
	got := Files{}
	check(t, fs.WalkDir(os.DirFS(d.spec()), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			got[name], err = os.ReadFile(d.path("", name))
		}
		return err
	}))
	return got
}

// killedAtEveryStep calls then with each state that a killed update can leave.
func killedAtEveryStep(t *testing.T, then func(Dir)) {
	t.Helper()
	for step := 0; ; step++ {
		d := oldProject(t)
		child := exec.Command(os.Args[0])
		child.Env = append(os.Environ(), "PROJECT_DIR="+string(d), "PROJECT_DIE_AT="+strconv.Itoa(step))
		if child.Run() == nil {
			if diff := cmp.Diff(after, onDisk(t, d)); diff != "" {
				t.Fatalf("left alone (-want +got):\n%s", diff)
			}
			return
		}
		if step > 20 {
			t.Fatal("the update never ends well")
		}
		then(d)
	}
}

// outcome reads a project, and names what that left. A refusal must touch
// nothing, and end once its advice is followed.
func outcome(t *testing.T, d Dir, whole map[string]Files) string {
	t.Helper()
	found := onDisk(t, d)
	read, err := d.Read(t.Context())
	if err != nil {
		if !badinput.Is(err) || !strings.Contains(err.Error(), "are in spec/.ocsnap-committed") || !cmp.Equal(found, onDisk(t, d)) {
			t.Fatalf("%v; files (-before +after):\n%s", err, cmp.Diff(found, onDisk(t, d)))
		}
		check(t, os.RemoveAll(d.path(committedName, "")))
		_, err = d.Read(t.Context())
		check(t, err)
		return "stopped"
	}
	for name, files := range whole {
		if cmp.Equal(files, read) && cmp.Equal(files, onDisk(t, d)) {
			return name
		}
	}
	return fmt.Sprintf("torn: %s", onDisk(t, d))
}

func with(files Files, name, content string) Files {
	files = maps.Clone(files)
	files[name] = []byte(content)
	return files
}

func TestKilledAtEveryStep(t *testing.T) {
	// As git reset --hard and git clean do, this leaves the ignored journal.
	reset := func(d Dir) error {
		return errors.Join(WriteFolder(d.spec(), before), os.RemoveAll(d.path("", RecipeFolder)))
	}
	edit := func(d Dir, name string) error { return WriteFolder(d.spec(), Files{name: []byte("mine")}) }
	for name, tt := range map[string]struct {
		then     func(Dir) error
		old, new Files
		want     map[string]int
	}{
		"nothing": {func(Dir) error { return nil }, before, after, map[string]int{"old": 6, "new": 4}},
		"a reset": {reset, before, after, map[string]int{"old": 10}},
		"a reset and an edit": {
			func(d Dir) error { return errors.Join(reset(d), edit(d, Receipt)) },
			with(before, Receipt, "mine"), nil, map[string]int{"old": 5, "stopped": 5},
		},
		"an edit of a file that it replaces": {
			func(d Dir) error { return edit(d, Receipt) },
			with(before, Receipt, "mine"), nil, map[string]int{"old": 5, "stopped": 5},
		},
		"an edit of another file": {
			func(d Dir) error { return edit(d, Tolerances) },
			with(before, Tolerances, "mine"), with(after, Tolerances, "mine"), map[string]int{"old": 6, "new": 4},
		},
		"one file put back": {
			func(d Dir) error { return WriteFolder(d.spec(), Files{Document: before[Document]}) },
			before, after, map[string]int{"old": 7, "stopped": 3},
		},
	} {
		t.Run(name, func(t *testing.T) {
			got := map[string]int{}
			killedAtEveryStep(t, func(d Dir) {
				check(t, tt.then(d))
				got[outcome(t, d, map[string]Files{"old": tt.old, "new": tt.new})]++
			})
			if diff := cmp.Diff(tt.want, got); diff != "" {
				t.Errorf("outcomes (-want +got):\n%s", diff)
			}
		})
	}
}

// The first release's apply wrote no journal beside the waiting files.
func TestWithoutAJournalFilesAreOnlyAdded(t *testing.T) {
	for name, want := range map[string]string{Receipt: "stopped", Curation: "added"} {
		d := oldProject(t)
		check(t, WriteFolder(d.path(committedName, ""), Files{name: []byte("new")}))
		if got := outcome(t, d, map[string]Files{"added": with(before, Curation, "new")}); got != want {
			t.Errorf("%s: %s, want %s", name, got, want)
		}
	}
}

func TestFailureBeforeTheCommitChangesNothing(t *testing.T) {
	for name, edit := range map[string]Edit{
		"not ready":           {Write: change.Write, Ready: func() error { return errors.New("refused") }},
		"a folder in the way": {Write: Files{Document: nil, PatchesFolder: nil}},
		"a path outside":      {Write: Files{Document: nil, "z/../../x": nil}},
	} {
		d := oldProject(t)
		if err := update(d, edit); err == nil || !cmp.Equal(before, onDisk(t, d)) {
			t.Errorf("%s: %v, leaving %s", name, err, onDisk(t, d))
		}
	}
}

func TestAnUpdateKeepsWhatAnEditorSavedMeanwhile(t *testing.T) {
	d := oldProject(t)
	err := d.Update(t.Context(), func(Files) (Edit, error) { return change, WriteFolder(d.spec(), Files{Receipt: []byte("mine")}) })
	if !badinput.Is(err) || !strings.Contains(err.Error(), "spec/receipt.json changed") || !cmp.Equal(with(before, Receipt, "mine"), onDisk(t, d)) {
		t.Errorf("%v, leaving %s", err, onDisk(t, d))
	}
}

func TestAReaderWaitsForAWriter(t *testing.T) {
	d := oldProject(t)
	check(t, d.Update(t.Context(), func(Files) (Edit, error) {
		ctx, cancel := context.WithTimeout(t.Context(), 4*lockPoll)
		defer cancel()
		if _, err := d.Read(ctx); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("read during an update: %v", err)
		}
		return Edit{}, nil
	}))
}
