package sourcewatch

import (
	"maps"
	"strings"
	"testing"
)

const (
	entry   = "dist/promise/service.js"
	spawner = "dist/chunks/a-ve4aws36.js"
)

func bundle() revision {
	return revision{
		entry: `import {
  spawn
} from "../chunks/a-ve4aws36.js";
import {
  format
} from "../chunks/a-frbwqjmf.js";
import"../chunks/a-qav6mfdz.js";
import { list } from "./session-messages.js";
function start(command) {
  return spawn(command);
}
function ensure() {
  return start(["serve", "--service"]);
}
function describe() {
  return format(list);
}
`,
		spawner:                     "import {\n  timing\n} from \"./a-xgnj2w4v.js\";\nfunction spawn() {\n  return detached(timing);\n}\n" + numbered("spawn", 9),
		"dist/chunks/a-xgnj2w4v.js": "var timing = 5;\n",
		"dist/chunks/a-frbwqjmf.js": "function format() {\n  return 1;\n}\n",
		"dist/chunks/a-qav6mfdz.js": "",
	}
}

// rebuilt gives every chunk another name, after making the edits.
func rebuilt(r revision, edits ...string) revision {
	edit, rename := strings.NewReplacer(edits...), strings.NewReplacer("a-ve4aws36", "b-8bbb028w", "a-", "b-")
	next := revision{}
	for path, text := range r {
		next[rename.Replace(path)] = rename.Replace(edit.Replace(text))
	}
	return next
}

func TestOnlyTheNamesOfChunksAreMechanical(t *testing.T) {
	const spawnImport = "import {\n  spawn\n} from \"../chunks/a-ve4aws36.js\";\n"
	for name, c := range map[string]struct {
		edits      []string
		mechanical bool
		shows      string
	}{
		"renamed":                          {nil, true, ""},
		"imports reordered":                {[]string{spawnImport, "", `import"`, spawnImport + `import"`}, true, ""},
		"a chunk that no anchor uses":      {[]string{"return 1", "return 2"}, true, ""},
		"a chunk that an anchor uses":      {[]string{"detached(", "attached("}, false, "+  return attached(timing);"},
		"a chunk behind that one":          {[]string{"timing = 5", "timing = 6"}, false, "+var timing = 6;"},
		"an edit beside the names":         {[]string{"format(list)", "format()"}, false, "+  return format();"},
		"another name imported":            {[]string{"  format\n", "  format as f\n"}, false, "+  format as f"},
		"an import dropped":                {[]string{"import\"../chunks/a-qav6mfdz.js\";\n", ""}, false, "-import\""},
		"a word of eight letters":          {[]string{"session-messages", "session-requests"}, false, "session-requests"},
		"an import that leads elsewhere":   {[]string{"../chunks/a-ve4aws36", "../chunks/a-xgnj2w4v"}, false, "+var timing = 5;"},
		"an import that leads to no chunk": {[]string{"../chunks/a-ve4aws36", "../chunks/a-00000000"}, false, "-function spawn"},
	} {
		t.Run(name, func(t *testing.T) {
			old := bundle()
			got, err := Compare(t.Context(), old, rebuilt(old, c.edits...), []Source{watch(old, entry, `"--service"`)})
			if err != nil {
				t.Fatal(err)
			}
			if o := got[0]; o.Status != Changed || o.Mechanical != c.mechanical || !strings.Contains(o.Diff, c.shows) {
				t.Errorf("%s; mechanical: %t\n%s", o, o.Mechanical, o.Diff)
			}
		})
	}
}

func TestAnEditToAWatchedChunkIsToldOnce(t *testing.T) {
	old := bundle()
	sources := []Source{watch(old, entry, `"--service"`), watch(old, spawner, "function spawn")}
	for want, edits := range map[bool][]string{true: nil, false: {"detached(", "attached("}} {
		got, err := Compare(t.Context(), old, rebuilt(old, edits...), sources)
		if err != nil {
			t.Fatal(err)
		}
		if !got[0].Mechanical || got[1].Status != Moved || got[1].Mechanical != want {
			t.Errorf("after the edits %q: %s; %s", edits, got[0], got[1])
		}
	}
}

func TestWhatIsNeverMechanical(t *testing.T) {
	old := bundle()
	old["dist/lazy.js"] = "anchor;\nimport(\"./chunks/a-frbwqjmf.js\");\n"
	pinnedElsewhere := watch(old, entry, `"--service"`)
	pinnedElsewhere.SHA256 = digest(nil)
	moved := maps.Clone(old)
	moved["dist/promise/daemon.js"] = moved[entry]
	delete(moved, entry)
	for name, c := range map[string]struct {
		new    revision
		source Source
	}{
		"a pin that is not the old file's": {rebuilt(old), pinnedElsewhere},
		"a move by hand":                   {moved, watch(old, entry, `"--service"`)},
		"an edit behind import()":          {rebuilt(old, "return 1", "return 2"), watch(old, "dist/lazy.js", "anchor")},
	} {
		got, err := Compare(t.Context(), old, c.new, []Source{c.source})
		if err != nil || got[0].Status == Unchanged || got[0].Mechanical {
			t.Errorf("%s: %+v, %v", name, got, err)
		}
	}
}
