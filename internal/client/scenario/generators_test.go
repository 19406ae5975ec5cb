package scenario

import (
	"encoding/json"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/document/naming"
)

const generatorsPage = "../../../docs/generators.md"

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// installOcsnap puts the program on the path, or skips a test that was not asked for.
func installOcsnap(t *testing.T) {
	if !*runExamples {
		t.Skip("needs -examples, since it installs generators and takes minutes")
	}
	bin := t.TempDir()
	t.Setenv("GOBIN", bin)
	t.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	runScript(t, "../../..", "go install ./cmd/ocsnap")
}

// runScript runs a script, each line of which must succeed, and returns its stdout.
func runScript(t *testing.T, dir, script string) string {
	t.Helper()
	var stderr strings.Builder
	sh := exec.CommandContext(t.Context(), "sh", "-ec", script)
	sh.Dir, sh.Stderr = dir, &stderr
	out, err := sh.Output()
	if err != nil {
		t.Fatalf("%s\n%v\n%s%s", script, err, out, &stderr)
	}
	return string(out)
}

func checkTurn(t *testing.T, dir string, e example) {
	const files = `(cd "$OCSNAP_DIRECTORY" && mkdir -p a/b && printf top > note.txt && printf "{ }" > "a/b/é 1%.json")`
	out := runScript(t, dir, `ocsnap client --out report -- sh -c '`+files+` && `+e.turn+` note.txt "a/b/é 1%.json"'`)
	if want := e.prints + "user: Hello\nassistant: ok\nnote.txt: top\na/b/é 1%.json: { }\n"; !strings.HasPrefix(out, want) {
		t.Errorf("got\n%s\nwant\n%s", out, want)
	}
	var result struct {
		Outcome  string
		Findings []json.RawMessage
	}
	if err := json.Unmarshal([]byte(read(t, dir+"/report/client.json")), &result); err != nil || result.Outcome != "pass" || len(result.Findings) > 0 {
		t.Errorf("%v\n%s", err, out)
	}
}

// checkSkips holds the operations that ogen left out to the list in the docs.
func checkSkips(t *testing.T, dir string) {
	doc, err := contract.Load(dir + "/openapi.json")
	if err != nil {
		t.Fatal(err)
	}
	var skipped, listed []string
	generated := strings.ToLower(read(t, dir+"/generated/oas_operations_gen.go"))
	for _, op := range api.Of(doc).Operations() {
		if !strings.Contains(generated, `"`+strings.ToLower(naming.Type(op.ID))+`"`) {
			skipped = append(skipped, op.ID)
		}
	}
	for _, row := range regexp.MustCompile("(?m)^\\| `([\\w.]+)` \\|").FindAllStringSubmatch(read(t, generatorsPage), -1) {
		listed = append(listed, row[1])
	}
	if slices.Sort(skipped); !slices.Equal(skipped, listed) {
		t.Errorf("ogen skips %q, and the docs list %q", skipped, listed)
	}
}

func TestFiveCommands(t *testing.T) {
	script := regexp.MustCompile("(?s)```text\n(.*?)```").FindStringSubmatch(read(t, generatorsPage))[1]
	if commands := regexp.MustCompile(`(?s) <<'END'.*?\nEND`).ReplaceAllString(script, ""); strings.Count(commands, "\n") != 5 {
		t.Errorf("these are not five commands:\n%s", commands)
	}
	installOcsnap(t)
	if out := runScript(t, t.TempDir(), script); !strings.Contains(out, "The model says OK\n") || !strings.Contains(out, "The client passes") {
		t.Error(out)
	}
}
