package restore_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ocsnap/ocsnap/internal/generate/restore"
)

type files = map[string]string

func treeOf(t *testing.T, content files) *os.Root {
	t.Helper()
	tree, err := os.OpenRoot(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = tree.Close() })
	for name, text := range content {
		if err := errors.Join(tree.MkdirAll(filepath.Dir(name), 0o755), tree.WriteFile(name, []byte(text), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	return tree
}

func contentOf(t *testing.T, tree *os.Root) files {
	t.Helper()
	content := files{}
	err := fs.WalkDir(tree.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := tree.ReadFile(name)
		content[name] = string(text)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func edit(name, hunks string) string {
	return "diff --git a/" + name + " b/" + name + "\n--- a/" + name + "\n+++ b/" + name + "\n" + hunks
}

func creation(name, mode string) string {
	return "diff --git a/" + name + " b/" + name + "\nnew file mode " + mode + "\n--- /dev/null\n+++ b/" + name + "\n@@ -0,0 +1 @@\n+new\n"
}

func apply(t *testing.T, tree *os.Root, patch string) error {
	t.Helper()
	diff, err := restore.ParseDiff([]byte(patch))
	if err != nil {
		t.Fatal(err)
	}
	return diff.Apply(tree)
}

const (
	hunk     = "@@ -1,3 +1,3 @@\n a\n-100\n+200\n b\n"
	deletion = "diff --git a/f b/f\ndeleted file mode 100644\n--- a/f\n+++ /dev/null\n@@ -1 +0,0 @@\n-a\n"
	renaming = "diff --git a/f b/g\nsimilarity index 100%\nrename from f\nrename to g\n"
)

func TestApplyIsExact(t *testing.T) {
	for name, c := range map[string]struct {
		patch         string
		before, after files
		conflict      string
	}{
		"in place":              {patch: edit("f", hunk), before: files{"f": "a\n100\nb\n"}, after: files{"f": "a\n200\nb\n"}},
		"moved":                 {patch: edit("f", hunk), before: files{"f": "x\na\n100\nb\ny\n"}, after: files{"f": "x\na\n200\nb\ny\n"}},
		"in place and repeated": {patch: edit("f", hunk), before: files{"f": "a\n100\nb\na\n100\nb\n"}, after: files{"f": "a\n200\nb\na\n100\nb\n"}},
		"moved and repeated":    {patch: edit("f", hunk), before: files{"f": "x\na\n100\nb\na\n100\nb\n"}, conflict: "matches in 2 other places"},
		"another value":         {patch: edit("f", hunk), before: files{"f": "a\n150\nb\n"}, conflict: "matches nowhere"},
		"other context":         {patch: edit("f", hunk), before: files{"f": "a\n100\nc\n"}, conflict: "matches nowhere"},
		"other spacing":         {patch: edit("f", hunk), before: files{"f": "a \n100\nb\n"}, conflict: "matches nowhere"},
		"other line endings":    {patch: edit("f", hunk), before: files{"f": "a\r\n100\r\nb\r\n"}, conflict: "matches nowhere"},
		"no file":               {patch: edit("f", hunk), conflict: "no such file"},
		"a folder":              {patch: edit("f", hunk), before: files{"f/g": ""}, conflict: "not a regular file"},
		"no context":            {patch: edit("f", "@@ -1,0 +2 @@\n+x\n"), before: files{"f": "a\nb\n"}, conflict: "no context"},
		"the second hunk follows the first": {
			patch:  edit("f", hunk+"@@ -4 +4 @@\n-c\n+d\n"),
			before: files{"f": "x\na\n100\nb\nc\nc\n"}, after: files{"f": "x\na\n200\nb\nd\nc\n"},
		},
		"no final line feed": {
			patch: edit("f", "@@ -1 +1 @@\n-a\n+b\n\\ No newline at end of file\n"), before: files{"f": "a\n"}, after: files{"f": "b"},
		},
		"no line feed before more text": {
			patch: edit("f", "@@ -1 +1 @@\n-a\n+b\n\\ No newline at end of file\n"), before: files{"f": "a\nc\n"}, conflict: "matches nowhere",
		},
		"create":           {patch: creation("d/f", "100644"), after: files{"d/f": "new\n"}},
		"create existing":  {patch: creation("f", "100644"), before: files{"f": ""}, conflict: "it exists"},
		"delete":           {patch: deletion, before: files{"f": "a\n"}, after: files{}},
		"delete changed":   {patch: deletion, before: files{"f": "a\nb\n"}, conflict: "holds more"},
		"rename":           {patch: renaming, before: files{"f": "a\n"}, after: files{"g": "a\n"}},
		"rename onto file": {patch: renaming, before: files{"f": "a\n", "g": ""}, conflict: "it exists"},
	} {
		t.Run(name, func(t *testing.T) {
			tree := treeOf(t, c.before)
			err := apply(t, tree, c.patch)
			if c.conflict != "" {
				if _, ok := errors.AsType[*restore.Conflict](err); !ok || !strings.Contains(err.Error(), c.conflict) {
					t.Errorf("got %v, want a conflict with %q", err, c.conflict)
				}
			} else if diff := cmp.Diff(c.after, contentOf(t, tree)); err != nil || diff != "" {
				t.Errorf("%v (-want +got):\n%s", err, diff)
			}
		})
	}
}

func TestParseDiffRefuses(t *testing.T) {
	for patch, want := range map[string]string{
		edit("../f", hunk):                                  "outside the tree",
		edit("d/../../f", hunk):                             "outside the tree",
		edit("C:/f", hunk):                                  "outside the tree",
		creation(".git/config", "100644"):                   "in .git",
		creation("d/.GIT/hooks", "100644"):                  "in .git",
		creation("f", "120000"):                             "is a link",
		creation("f", "160000"):                             "submodule",
		"diff --git a/f b/g\nrename from f\nrename to /g\n": "outside the tree",
		"diff --git a/f b/g\ncopy from ../f\ncopy to g\n":   "outside the tree",
		"diff --git a/f b/f\nindex 1..2 100644\nBinary files a/f and b/f differ\n": "binary",
		"--- a/f\n+++ b/f\n" + hunk:        "header",
		edit("f", "@@ -1,3 +1,3 @@\n a\n"): "line ",
		"only prose\n":                     "changes no file",
	} {
		if _, err := restore.ParseDiff([]byte(patch)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q, for:\n%s", err, want, patch)
		}
	}
}

func TestTouchesNamesBothSidesOfARename(t *testing.T) {
	diff, err := restore.ParseDiff([]byte(edit("z", hunk) + renaming + creation("a", "100644")))
	if got := strings.Join(diff.Touches(), " "); err != nil || got != "a f g z" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestApplyLeavesLinkedFilesAlone(t *testing.T) {
	original := files{"f": "a\n100\nb\n"}
	outside, tree := treeOf(t, original), treeOf(t, nil)
	if err := errors.Join(os.Link(filepath.Join(outside.Name(), "f"), filepath.Join(tree.Name(), "hard")), tree.Symlink(outside.Name(), "soft")); err != nil {
		t.Skip("this file system has no links:", err)
	}
	if err := apply(t, tree, edit("hard", hunk)); err != nil {
		t.Error(err)
	}
	for _, patch := range []string{edit("soft/f", hunk), creation("soft/g", "100644")} {
		if err := apply(t, tree, patch); err == nil || !strings.Contains(err.Error(), "soft is a symbolic link") {
			t.Errorf("got %v", err)
		}
	}
	if diff := cmp.Diff(original, contentOf(t, outside)); diff != "" {
		t.Error(diff)
	}
}
