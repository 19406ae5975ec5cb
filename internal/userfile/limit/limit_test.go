package limit

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/ocsnap/ocsnap/internal/badinput"
)

var small = Limit{Of: "a test", Bytes: 1 << 20, Values: 5}

func wantRefusal(t *testing.T, err error, want string) {
	t.Helper()
	if !badinput.Is(err) || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want bad input with %q", err, want)
	}
}

func TestReadsUpToTheLimitAndNoFurther(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "f")
	if _, err := small.ReadFile(path); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("missing file: %v", err)
	}
	for _, size := range []int{0, 1, 512, 513, 1024, small.Bytes, small.Bytes + 1} {
		text := strings.Repeat("1234567", size/7+1)[:size]
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		for name, read := range map[string]func() ([]byte, error){
			"read " + path + ": ": func() ([]byte, error) { return small.ReadFile(path) },
			"read f: ":            func() ([]byte, error) { return small.ReadFS(os.DirFS(dir), "f") },
			"":                    func() ([]byte, error) { return small.Read(iotest.HalfReader(strings.NewReader(text))) },
		} {
			if got, err := read(); size > small.Bytes {
				wantRefusal(t, err, name+"larger than the limit of 1 MiB for a test")
			} else if err != nil || string(got) != text {
				t.Errorf("%sgot %d of %d bytes, %v", name, len(got), size, err)
			}
		}
	}
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { return len(p), nil }

func TestAStreamIsRefusedOrFailsButIsNeverCut(t *testing.T) {
	_, err := small.Read(endless{})
	wantRefusal(t, err, "larger than the limit")
	broken := io.MultiReader(strings.NewReader("half"), iotest.ErrReader(io.ErrUnexpectedEOF))
	if _, err := small.Read(broken); !errors.Is(err, io.ErrUnexpectedEOF) || badinput.Is(err) {
		t.Errorf("a broken stream gave %v", err)
	}
}

func TestFilesShareALimit(t *testing.T) {
	left := small.After(small.Bytes-4, 1).After(1, 2)
	if err := left.CheckJSON([]byte("[1]")); err != nil {
		t.Error(err)
	}
	wantRefusal(t, left.Check(4, 0), "limit of 1 MiB")
	wantRefusal(t, left.Check(0, 3), "limit of 5 for a test")
}

func TestCountsValues(t *testing.T) {
	for text, want := range map[string]int{
		``: 0, `1`: 1, `[]`: 1, `[{}, [], 0]`: 4, `{"a": {"b": null}, "c": [true,],}`: 5,
		`["a,[\",{", "\\", 1]`: 4, "[ // a, \"b\n1 /* , \" */, 2]": 3, `["cut`: 2, `[/* cut`: 1,
	} {
		if got, _ := CountJSON([]byte(text)); got != want {
			t.Errorf("%s has %d values, want %d", text, got, want)
		}
	}
	wantRefusal(t, small.CheckJSON([]byte(`[1,2,3,4,5]`)), "more values than the limit of 5")
	wantRefusal(t, Edited.CheckJSON([]byte(strings.Repeat("[", Depth+1))), "limit of 500 levels")

	if got := CountYAML([]byte("a-b: [c]\nd:\n- http://e\n")); got != 4 {
		t.Errorf("the YAML has %d values, want 4", got)
	}
	for _, entry := range []string{"-\n", "-\u2028", "a:\n", "? a\n", "[],", "#\n\n", "---\n"} {
		if got := CountYAML([]byte(strings.Repeat(entry, 6))); got < 6 {
			t.Errorf("six times %q count as %d", entry, got)
		}
	}
}
