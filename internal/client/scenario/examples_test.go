package scenario

import (
	"cmp"
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ocsnap/ocsnap/internal/client"
)

var runExamples = flag.Bool("examples", false, "build the clients in examples/ and docs/generators.md, run them and score them")

// examples has the start of what is said of each client, by scenario or family, where that is more than a pass.
var examples = map[string]map[string]string{
	"opencode-client": {
		"stream/overflow-cut": "reported: reports an error: Transport",
		"stream/end-in-frame": "reported: reports an error: MalformedResponse",
		"stream/reset":        "reported: reports an error: Transport",
		"stream/unauthorized": "pass: reports an error: UnauthorizedError",
		"answer/web-page":     "pass: reports an error: UnsupportedContentType",
		"error/404-empty":     "pass: reports an error: UnsupportedContentType",
	},
	"hey-api": {
		"stream/split-crlf":   `fail: delivers "{`,
		"stream/overflow-cut": "reported: reconnects",
		"stream/end-in-frame": "reported: ends silently",
		"stream/reset":        "reported: reconnects",
		"stream/unauthorized": "fail: keeps asking",
		"stream/web-page":     "fail: ends silently",
		"answer/web-page":     `fail: returns "<!doctype html>`,
		"error/404-empty":     "pass: reports an error: {}",
	},
	"oapi-codegen": {
		"stream":              "unsupported",
		"unknown/event-type":  "unsupported",
		"unknown/event-field": "unsupported",
		"answer/web-page":     "fail: returns null as a success",
		"error/404-empty":     "fail: returns null as a success",
		"error/500-empty":     "fail: returns null as a success",
		"error/415-text":      "fail: returns null as a success",
	},
	"all": {
		"stream/clean-end":         "reported: ends silently",
		"stream/failure-frame":     `fail: delivers [{"_tag":"Die"`,
		"unknown/event-type":       "pass: passes it on",
		"unknown/variant":          "reported: returns a result",
		"unknown/enum-value":       "reported: returns a result",
		"answer/missing-fields":    "reported: returns a result",
		"ticket/header-by-default": "reported: reports an error: ForbiddenError",
		"paging/walk":              "unsupported",
		"paging/filter":            "unsupported",
		"ticket/connect":           "unsupported",
		"ticket/spent":             "unsupported",
	},
}

// An example is a folder of examples/, with the commands that docs/ gives for it.
type example struct{ name, build, adapter, turn, prints string }

const (
	npmBuild = "npm ci --ignore-scripts && npm run --if-present generate"
	goBuild  = "go generate && go mod tidy -diff && go build -o bin/ ./..."
)

func TestExamples(t *testing.T) {
	for _, e := range []example{
		{name: "opencode-client", build: npmBuild, adapter: "node adapter.js"},
		{name: "hey-api", build: npmBuild, adapter: "node adapter.js", turn: "node turn.js", prints: "delta: ok\n"},
		{name: "oapi-codegen", build: goBuild, adapter: "bin/adapter", turn: "bin/turn", prints: "delta: ok\n"},
		{name: "ogen", build: goBuild, turn: "bin/turn"},
	} {
		t.Run(e.name, func(t *testing.T) {
			dir := copyExample(t, e.name)
			installOcsnap(t)
			runScript(t, dir, e.build)
			if e.adapter != "" {
				checkScore(t, dir, e)
			}
			if e.turn != "" {
				checkTurn(t, dir, e)
			}
			if e.name == "ogen" {
				checkSkips(t, dir)
			}
		})
	}
}

func checkScore(t *testing.T, dir string, e example) {
	score, err := Run(t.Context(), Options{Adapter: client.Command{Args: strings.Fields(e.adapter), Dir: dir}, Timeout: 15 * time.Second})
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range score.Scenarios {
		family, _, _ := strings.Cut(s.ID, "/")
		want := cmp.Or(examples[e.name][s.ID], examples[e.name][family], examples["all"][s.ID], "pass")
		if got := string(s.Outcome) + ": " + s.Observed; !strings.HasPrefix(got, want) {
			t.Errorf("%s: %s\nwant %s\n%s", s.ID, got, want, s.Log)
		}
	}
}

// copyExample copies an example, without what was installed or generated there.
func copyExample(t *testing.T, name string) string {
	source, dir := os.DirFS("../../../examples/"+name), t.TempDir()
	ignored := strings.Fields(read(t, "../../../examples/.gitignore"))
	err := fs.WalkDir(source, ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || !entry.IsDir() && slices.Contains(ignored, path):
			return err
		case slices.Contains(ignored, path+"/"):
			return fs.SkipDir
		case entry.IsDir():
			return os.MkdirAll(filepath.Join(dir, path), 0o755)
		}
		text, err := fs.ReadFile(source, path)
		return cmp.Or(err, os.WriteFile(filepath.Join(dir, path), text, 0o644))
	})
	if err != nil {
		t.Fatal(err)
	}
	if _, err := fs.Stat(source, "go.sum"); err != nil && strings.Contains(read(t, dir+"/package-lock.json"), `"resolved"`) {
		t.Error("its lockfile must be made with --omit-lockfile-registry-resolved")
	}
	return dir
}
