package main

import (
	"bytes"
	"cmp"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/sandbox/launcher"
	"github.com/ocsnap/ocsnap/internal/sandbox/seal"
	"github.com/ocsnap/ocsnap/internal/testrig/testenv"
	"github.com/ocsnap/ocsnap/internal/traffic"
	"github.com/ocsnap/ocsnap/internal/traffic/recorded"
	"github.com/ocsnap/ocsnap/spec"
)

var reproduceAll = flag.String("reproduce", "", "run every command and script of the `RUN.json` that conform saved, and not a sample")

// conformIn runs conform in a folder, whatever its verdict, and returns where the run is.
func conformIn(t *testing.T, dir string, args ...string) (*runfile.Run, string) {
	t.Helper()
	testenv.Live(t)
	saved := filepath.Join(t.TempDir(), "run.json")
	out, _ := exec.CommandContext(t.Context(), "ocsnap", append([]string{"-C", dir, "conform", "--out", filepath.Dir(saved)}, args...)...).CombinedOutput()
	run, err := runfile.Read(saved)
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return run, saved
}

// fromEmptyFolder returns what a printed command prints.
func fromEmptyFolder(t *testing.T, command string) string {
	cmd := exec.CommandContext(t.Context(), testenv.Program(t, "sh"), "-c", command)
	cmd.Dir = t.TempDir()
	out, _ := cmd.CombinedOutput()
	return string(out)
}

func TestReproductionsShowTheirDifference(t *testing.T) {
	var run *runfile.Run
	if *reproduceAll == "" {
		run, _ = conformIn(t, t.TempDir(), "--run", "pty/environment,plugin/tool/ask-rule,files/read/not-modified")
	} else if saved, err := runfile.Read(*reproduceAll); err != nil {
		t.Fatal(err)
	} else {
		run = saved
	}
	each := func(t *testing.T, check func(t *testing.T, id string, m runfile.Mismatch)) {
		for _, c := range run.Cases {
			for _, m := range c.Mismatches {
				t.Run(c.ID, func(t *testing.T) { check(t, c.ID, m) })
			}
		}
	}
	t.Run("commands", func(t *testing.T) {
		printed := map[string]string{}
		each(t, func(t *testing.T, _ string, m runfile.Mismatch) {
			if printed[m.Reproduce] == "" {
				printed[m.Reproduce] = fromEmptyFolder(t, m.Reproduce)
			}
			if !strings.Contains(printed[m.Reproduce], m.Message) {
				t.Errorf("%q does not print %q:\n%s", m.Reproduce, m.Message, printed[m.Reproduce])
			}
		})
	})
	t.Run("scripts", func(t *testing.T) {
		sh := plainServer(t, run.Server.Version)
		each(t, func(t *testing.T, id string, m runfile.Mismatch) {
			if m.Script == "" && *reproduceAll != "" {
				t.Skip(m.NoScript)
			}
			out := sh(t, m.Script)
			t.Log(out)
			if _, actual, _ := strings.Cut(out, "\nactual:\n"); !strings.Contains(out, "\nexpected: ") || !evidence(t, id, m).MatchString(actual) {
				t.Errorf("%s\n%s\nprints no %s", m.NoScript, m.Script, evidence(t, id, m))
			}
		})
	})
}

// plainServer starts a server without a model or any configuration, and returns what runs scripts beside it.
func plainServer(t *testing.T, version string) func(*testing.T, string) string {
	sh := testenv.Program(t, "sh")
	testenv.Program(t, "curl")
	testenv.Program(t, "jq")
	program, err := launcher.Resolve(t.Context(), version)
	if err != nil {
		t.Fatal(err)
	}
	s, err := seal.Open(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	server, err := launcher.Start(t.Context(), s, launcher.Options{Program: program, ProjectConfig: true})
	if err != nil {
		t.Fatal(err)
	}
	return func(t *testing.T, script string) string {
		result, err := s.Run(t.Context(), seal.Command{Path: sh, Args: []string{"-c", script}, Dir: s.Root(), Env: map[string]string{
			"PATH": os.Getenv("PATH"), "OPENCODE_URL": server.URL, "OPENCODE_PASSWORD": server.Password,
		}})
		if err != nil {
			t.Fatal(err)
		}
		return string(result.Stdout) + string(result.Stderr)
	}
}

// endsWithAnAnswer matches a history whose last message ends in a list or an object, as no idle marker does.
const endsWithAnAnswer = `^status 200 .*\n.*"type":"assistant".*[}\]]\}\],"cursor"`

// claimEvidence is, by case, what shows that a claim does not hold.
var claimEvidence = map[string]string{
	"auth/declared":                                `^status 401 `,
	"auth/query-token":                             `^status 200 .*\n\{"version"`,
	"compaction/context":                           `^status 200 .*\n\{"data":\[\{"type":"compaction"`,
	"document/describes-events":                    `"text/event-stream":.*"data":\{"\$ref":"[^"]*Encoded"`,
	"document/well-formed":                         `\n\{"name":"location","in":"query","schema":.*"required":false\}\n`,
	"client-mcp/location":                          `"parameters":\[\{"name":"location","in":"query","schema":.*\]\},"required":false\},\{"name":"name"`,
	"artifact/view/path-declared":                  `"parameters":\[\{"name":"artifactID","in":"path"`,
	"derived/wrong-type/experimental.session.list": `^status 200 `,
	"v1/tui/commands":                              `"command":"session.list"`,
	"files/read/path-parameter":                    `"parameters":\[\{"name":"location","in":"query"`,
	"form/question/cancelled":                      endsWithAnAnswer,
	"permission/turn/rejected":                     endsWithAnAnswer,
	"persistent-pty/session/removed":               `^status 200 .*\n.*"status":"running"`,
	"plugin/tool/ask-rule":                         `"type":"session.tool.success".*plugin read of note.txt`,
	"protocol/directory-header":                    `^status 404 .*\n.*"directory":"/ocsnap-absent-folder"`,
	"protocol/event-line":                          `^events1:\ndata: \{`,
	"pty/environment":                              `(\\n|\n")password`,
	"location/project/icon-url":                    `^status 200 .*\n\[\{"id":([^i]|i[^c]|ic[^o]|ico[^n])*$`,
	"location/targeting/null-directory":            `^status 404 .*\n.*"directory":"null"`,
	"pty/upgrade/mint-header":                      `^status 403 `,
	"persistent-pty/upgrade/mint-header":           `^status 403 `,
	"pty/missing-folder":                           `\n"/[^"\n]*\\r\\n"`,
}

// evidence matches what a script must print of the server's answer.
func evidence(t *testing.T, id string, m runfile.Mismatch) *regexp.Regexp {
	if tag := regexp.MustCompile(`the tag (.*) is declared twice`).FindStringSubmatch(m.Message); tag != nil {
		return regexp.MustCompile(fmt.Sprintf(`(?s)"name":"%s".*"name":"%[1]s"`, regexp.QuoteMeta(tag[1])))
	}
	if m.Rule == "claim" || m.In == traffic.InEvent {
		if claimEvidence[id] == "" {
			if *reproduceAll == "" {
				t.Fatal("the sample has a claim that claimEvidence lacks")
			}
			t.Skip("claimEvidence does not say what shows it")
		}
		return regexp.MustCompile(claimEvidence[id])
	}
	res := m.Exchange.Response
	body := `[^(]`
	if res.Body == nil {
		body = `\(empty body\)`
	} else if strings.Contains(m.Message, "got null") || strings.Contains(m.Message, "required but missing") {
		body = `(.*\n)*null\n`
	}
	return regexp.MustCompile(fmt.Sprintf(`^status %d %s\n%s`, res.Status, regexp.QuoteMeta(recorded.Value(res.Headers, "Content-Type")), body))
}

// The document is a file with an awkward name, and the mismatch is one that takes another case to raise.
func TestCommandNamesTheDocumentAndTheCasesThatItTakes(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "it's $HOME")
	changed := bytes.ReplaceAll(spec.Document(), []byte("session.renamed"), []byte("session.retitled"))
	if err := cmp.Or(os.Mkdir(dir, 0o755), os.WriteFile(filepath.Join(dir, "a b.json"), changed, 0o644)); err != nil {
		t.Fatal(err)
	}
	run, _ := conformIn(t, dir, "--spec", "a b.json", "--run", "session/rename")
	frames := run.Cases[len(run.Cases)-1]
	if frames.ID != "stream/frames" {
		t.Fatalf("the last case is %s", frames.ID)
	}
	m := frames.Mismatches[0]
	if out := fromEmptyFolder(t, m.Reproduce); !strings.Contains(out, m.Message) || m.Script != "" || m.NoScript == "" {
		t.Errorf("%+v:\n%s", m, out)
	}
}
