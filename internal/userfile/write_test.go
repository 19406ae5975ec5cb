package userfile

import (
	"os"
	"path/filepath"
	"testing"
)

func TestASetOfFilesIsWrittenWholeOrNotAtAll(t *testing.T) {
	dir := t.TempDir()
	at := func(name string) string { return filepath.Join(dir, name) }
	state := func() (s string) {
		entries, _ := os.ReadDir(dir)
		for _, e := range entries {
			data, _ := os.ReadFile(at(e.Name()))
			s += e.Name() + "=" + string(data) + " "
		}
		return s
	}
	if err := WriteAll(map[string][]byte{at("a"): []byte("1"), at("b"): []byte("1")}); err != nil {
		t.Fatal(err)
	}
	if err := os.Mkdir(at("folder"), 0o755); err != nil {
		t.Fatal(err)
	}
	for _, unwritable := range []string{at("folder"), at("missing/c")} {
		err := WriteAll(map[string][]byte{at("a"): []byte("2"), at("b"): nil, unwritable: []byte("2")})
		if got := state(); err == nil || got != "a=1 b=1 folder= " {
			t.Errorf("%s: left %q, %v", unwritable, got, err)
		}
	}
	err := WriteAll(map[string][]byte{at("a"): []byte("2"), at("b"): nil, at("never"): nil})
	if got := state(); err != nil || got != "a=2 folder= " {
		t.Errorf("left %q, %v", got, err)
	}
}
