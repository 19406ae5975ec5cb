package main

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/ocsnap/ocsnap/internal/userfile/limit"
)

// wantQuickRefusal holds a command to exit 2 with each of the words, having
// allocated less than budget bytes. The tests that call it are not parallel.
func wantQuickRefusal(t *testing.T, budget int, args []string, words ...string) {
	t.Helper()
	var stderr bytes.Buffer
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	code := run(t.Context(), args, io.Discard, &stderr)
	runtime.ReadMemStats(&after)
	for _, word := range words {
		if code != exitBadInput || !strings.Contains(stderr.String(), word) {
			t.Errorf("%q: exit %d and %.300q, want exit 2 and %q", args, code, stderr.String(), word)
		}
	}
	if spent := int(after.TotalAlloc - before.TotalAlloc); spent > budget {
		t.Errorf("%q allocated %d MiB before it refused", args, spent>>20)
	}
}

// writeSparse makes a file past every limit that takes no room on the disk.
func writeSparse(t *testing.T, path string) {
	t.Helper()
	if err := os.WriteFile(path, nil, 0o644); err != nil {
		t.Fatal(err)
	}
	if err := os.Truncate(path, int64(limit.Project.Bytes)+1); err != nil {
		t.Fatal(err)
	}
}

func TestAHugeFileIsRefusedUnread(t *testing.T) {
	huge := filepath.Join(t.TempDir(), "huge.json")
	writeSparse(t, huge)
	for _, args := range [][]string{
		{"diff", huge, huge},
		{"report", huge},
		{"tolerances", "--file", huge},
		{"tolerances", "draft", huge},
		{"mock-model", "--script", huge},
		{"serve", "--server", "2.1.2", "--config", huge},
		{"conform", "--spec", huge},
		{"export", "--spec", huge},
		{"conform", "--tolerances", huge},
	} {
		wantQuickRefusal(t, 64<<20, args, "huge.json", "larger than the limit")
	}
}

func TestAHugeFileInAProjectIsRefusedUnread(t *testing.T) {
	for name, commands := range map[string][]string{
		"openapi.json": {"verify", "inventory"}, "receipt.json": {"verify", "conform"}, "SNAPSHOT.md": {"verify"},
		"recipe.json": {"verify", "patch list"}, "recipe/package-lock.json": {"verify"}, "patches/x.patch": {"verify", "patch list"},
		"curation.json": {"verify", "inventory"}, "source-watch.json": {"verify", "watch list"}, "tolerances.json": {"verify", "tolerances"},
		"corrections.json": {"verify", "export"},
	} {
		dir := t.TempDir()
		if err := os.CopyFS(filepath.Join(dir, "spec"), os.DirFS("../../spec")); err != nil {
			t.Fatal(err)
		}
		writeSparse(t, filepath.Join(dir, "spec", name))
		for _, command := range commands {
			wantQuickRefusal(t, 64<<20, append([]string{"-C", dir}, strings.Fields(command)...), filepath.Base(name), "larger than the limit")
		}
	}
}

func TestTooManyValuesAreRefusedUnparsed(t *testing.T) {
	path := filepath.Join(t.TempDir(), "wide")
	for _, c := range []struct {
		of                limit.Limit
		start, entry, end string
		args              []string
	}{
		{limit.Document, `{"openapi":"3.1.0","paths":{},"x-a":[`, "0,", "0]}", []string{"diff", path, path}},
		{limit.Document, "openapi: 3.1.0\npaths: {}\nx-a:\n", "-\n", "", []string{"diff", path, path}},
		{limit.Run, `{"format":"ocsnap/run","formatVersion":1,"cases":[`, "{},", "{}]}", []string{"report", path}},
		{limit.Edited, `{"tolerances":[`, "{},", "]}", []string{"tolerances", "--file", path}},
		{limit.Edited, `{"rules":[`, "{},", "]}", []string{"mock-model", "--script", path}},
		{limit.Edited, `{"a":[`, "0,", "", []string{"serve", "--server", "2.1.2", "--config", path}},
	} {
		text := c.start + strings.Repeat(c.entry, c.of.Values) + c.end
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		wantQuickRefusal(t, 32<<20+4*len(text), c.args, path, "more values than the limit", c.of.Of)
	}
}

func TestARunOfTooManyRowsIsNotRendered(t *testing.T) {
	path := filepath.Join(t.TempDir(), "run.json")
	text := `{"format":"ocsnap/run","formatVersion":1,"events":[` + strings.Repeat("{},", 100_000) + "{}]}"
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	wantQuickRefusal(t, 128<<20, []string{"report", path}, path, "than the limit of 100000")
}
