package repotest

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ocsnap/ocsnap/internal/testrig/testenv"
)

func pages(t *testing.T) []string {
	paths, _ := filepath.Glob(root + "/docs/*.md")
	if len(paths) == 0 {
		t.Fatal("no pages")
	}
	names := []string{"README.md"}
	for _, path := range paths {
		names = append(names, "docs/"+filepath.Base(path))
	}
	return names
}

var (
	shellBlock = regexp.MustCompile("(?ms)^```sh\n(.*?)^```")
	exitNote   = regexp.MustCompile(` +# exits (\d)$`)
	runsSuite  = regexp.MustCompile(`^(ocsnap|go run \S+) (gate|conform|propose)\b`)
)

// scriptOf makes one script of a page's sh blocks, in which each line must end
// with the exit code that the page gives, or 0.
func scriptOf(page string) string {
	var script strings.Builder
	for _, block := range shellBlock.FindAllStringSubmatch(page, -1) {
		for line := range strings.Lines(block[1]) {
			line = strings.TrimSpace(line)
			want := "0"
			if note := exitNote.FindStringSubmatch(line); note != nil {
				line, want = strings.TrimSuffix(line, note[0]), note[1]
			}
			if runsSuite.MatchString(line) && !strings.Contains(line, "--run") {
				line += " --run document/well-formed" // the whole suite has tests of its own
			}
			switch {
			case strings.HasPrefix(line, "go test "), strings.HasPrefix(line, "go install "):
				continue // this test is run by the one, and has done the other
			case strings.HasPrefix(line, "go "):
				line = `(cd "$REPO" && ` + line + ")"
			case strings.HasPrefix(line, "ocsnap init "):
				script.WriteString("cd \"$(mktemp -d \"$SCRATCH/XXXXXX\")\"\n")
			}
			fmt.Fprintf(&script, "%s\nended $? %s %q\n", line, want, strings.ReplaceAll(line, "$", ""))
		}
	}
	return script.String()
}

const ended = `ended() { [ "$1" = "$2" ] || { echo "exit $1, want $2: $3"; kill $pid; exit 1; }; }` + "\n"

// A page starts in a copy of this project, and moves to an empty folder at each init.
func TestCommandsInTheDocs(t *testing.T) {
	testenv.Live(t)
	bash, bin := testenv.Program(t, "bash"), install(t)
	repo, _ := filepath.Abs(root)
	for _, name := range pages(t) {
		script := scriptOf(read(t, name))
		if script == "" {
			continue
		}
		t.Run(filepath.Base(name), func(t *testing.T) {
			t.Parallel()
			for _, program := range []string{"jq", "curl"} {
				if strings.Contains(script, program+" ") {
					testenv.Program(t, program)
				}
			}
			dir := t.TempDir()
			if err := os.CopyFS(filepath.Join(dir, "spec"), os.DirFS(root+"/spec")); err != nil {
				t.Fatal(err)
			}
			env := []string{"PATH=" + bin + string(os.PathListSeparator) + os.Getenv("PATH"), "REPO=" + repo, "SCRATCH=" + t.TempDir(), "GITHUB_OUTPUT="}
			if out, code := command(t, dir, env, bash, "-c", ended+script); code != 0 {
				t.Error(out[max(0, len(out)-3000):])
			}
		})
	}
}

func TestAPageWithAWrongCommandFails(t *testing.T) {
	bash := testenv.Program(t, "bash")
	for block, want := range map[string]int{"true\nfalse  # exits 1\n": 0, "false\ntrue\n": 1, "true  # exits 1\n": 1} {
		if _, code := command(t, t.TempDir(), nil, bash, "-c", ended+scriptOf("```sh\n"+block+"```")); code != want {
			t.Errorf("%q: exit %d", block, code)
		}
	}
}

var (
	link      = regexp.MustCompile(`\]\(([^):#\s]*)(?:#([^)]+))?\)`)
	heading   = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInSlug = regexp.MustCompile(`[^\w-]`)
)

func TestLinksLeadSomewhere(t *testing.T) {
	for _, name := range pages(t) {
		for _, match := range link.FindAllStringSubmatch(read(t, name), -1) {
			target := name
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(name), match[1])
			}
			if _, err := os.Stat(filepath.Join(root, target)); err != nil {
				t.Errorf("%s: %v", name, err)
			} else if match[2] != "" && !slices.ContainsFunc(heading.FindAllStringSubmatch(read(t, target), -1), func(h []string) bool {
				return notInSlug.ReplaceAllString(strings.ReplaceAll(strings.ToLower(h[1]), " ", "-"), "") == match[2]
			}) {
				t.Errorf("%s: %s has no heading #%s", name, target, match[2])
			}
		}
	}
}

func TestTheGuideShowsCodeThatRuns(t *testing.T) {
	flat := func(s string) string { return strings.Join(strings.Fields(s), " ") }
	source := flat(read(t, "conformance/example_test.go") + read(t, "internal/conform/cases/session/life.go"))
	blocks := regexp.MustCompile("(?ms)^```go\n(.*?)^```").FindAllStringSubmatch(read(t, "docs/writing-cases.md"), -1)
	if len(blocks) == 0 {
		t.Fatal("the guide has no code")
	}
	for _, block := range blocks {
		if !strings.Contains(source, flat(block[1])) {
			t.Errorf("this is not in the source:\n%s", block[1])
		}
	}
}
