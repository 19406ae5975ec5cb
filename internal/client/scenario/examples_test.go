package scenario

import (
	"bytes"
	"cmp"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ocsnap/ocsnap/internal/client"
	"github.com/ocsnap/ocsnap/spec"
)

var runExamples = flag.Bool("examples", false, "install the adapters in examples/ with npm, and score their clients")

// examples has the start of what is said of each client, where that is more than a pass.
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
		"file/wildcard":       "fail: asks for GET /api/fs/read/*",
		"file/escaping":       "fail: asks for GET /api/fs/read/*",
		"file/binary":         "fail: asks for GET /api/fs/read/*",
	},
	"both": {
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

func TestExamples(t *testing.T) {
	for _, name := range []string{"opencode-client", "hey-api"} {
		t.Run(name, func(t *testing.T) {
			dir := copyExample(t, name)
			if !*runExamples {
				t.Skip("needs -examples, since it installs from npm and takes a minute")
			}
			for _, args := range [][]string{{"ci", "--ignore-scripts"}, {"run", "--if-present", "generate"}} {
				npm := exec.CommandContext(t.Context(), "npm", args...)
				npm.Dir = dir
				if out, err := npm.CombinedOutput(); err != nil {
					t.Fatalf("npm %s: %v\n%s", args, err, out)
				}
			}
			score, err := Run(t.Context(), Options{Adapter: client.Command{Args: []string{"node", "adapter.js"}, Dir: dir}, Timeout: 15 * time.Second})
			if err != nil {
				t.Fatal(err)
			}
			for _, e := range score.Scenarios {
				got, want := string(e.Outcome)+": "+e.Observed, cmp.Or(examples[name][e.ID], examples["both"][e.ID], "pass")
				if !strings.HasPrefix(got, want) {
					t.Errorf("%s: %s\nwant %s\n%s", e.ID, got, want, e.Log)
				}
			}
		})
	}
}

// copyExample lays an example out as in the repository, without what was installed there.
func copyExample(t *testing.T, name string) string {
	root := t.TempDir()
	files := map[string][]byte{"spec/openapi.json": spec.Document()}
	paths, _ := filepath.Glob("../../../examples/" + name + "/*.js*")
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		files["examples/"+name+"/"+filepath.Base(path)] = text
	}
	if lock := files["examples/"+name+"/package-lock.json"]; lock == nil || bytes.Contains(lock, []byte(`"resolved"`)) {
		t.Error("it needs a lockfile, made with --omit-lockfile-registry-resolved")
	}
	for path, text := range files {
		path = filepath.Join(root, path)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, text, 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	return filepath.Join(root, "examples", name)
}
